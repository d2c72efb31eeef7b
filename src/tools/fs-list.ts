import * as z from 'zod';
import { visibleLine } from '../base/visible.ts';
import type { Listed } from '../files/listing.ts';
import { defineTool } from '../gate/define-tool.ts';
import { askList } from '../messages/changes.ts';
import * as say from '../messages/files.ts';
import { decide } from '../policy/decide.ts';
import { mayList, mayRead } from '../policy/visibility.ts';
import { canRead, lookAt, ReplyLines } from '../steps/reading.ts';

export const fsList = defineTool({
  name: 'fs_list',
  readOnly: true,
  offeredTo: canRead,
  description: () => 'Lists a folder; folders end in "/". What you may not read is left out.',
  schema: {
    path: z.string().optional().describe('The default is the project root.'),
    depth: z.int().min(1).optional().describe('How many levels. The default is 1.'),
  },

  prepare({ path = '.', depth = 1 }, context) {
    const { auth, workspace } = context;
    const visible = ({ path, type }: Listed) => {
      if (type === 'symlink')
        return decide(auth, [{ kind: 'list', place: workspace.resolve(`./${path}`) }]).verdict !== 'deny';
      return type === 'folder'
        ? mayList(auth, path, workspace.isOwn(path))
        : mayRead(auth, path, workspace.isOwn(path));
    };
    return lookAt(context, { kind: 'list', path, ask: askList }, { depth, visible });
  },

  perform({ plan }, { workspace, language }) {
    if (!plan.isFolder) throw workspace.stat(plan.path) ? say.notFolder(plan.label) : say.notFound(plan.label);
    const reply = new ReplyLines();
    let withholds = false;
    const visible = (item: Listed) => {
      const isShown = plan.visible(item);
      // Every repository has a `.git`, so its absence misleads nobody.
      withholds ||= !isShown && !/(^|\/)\.git$/.test(item.path);
      return isShown;
    };
    try {
      for (const { path, type } of workspace.list(plan.path, plan.depth, visible)) {
        if (!reply.add(visibleLine(path) + (type === 'folder' ? '/' : ''))) break;
      }
    } catch (error) {
      throw say.fileFault(plan.label, error);
    }
    return { text: reply.text(language, say.nothingHere, [withholds && say.someNotListed]) };
  },
});
