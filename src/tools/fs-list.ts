import * as z from 'zod';
import { visibleLine } from '../base/visible.ts';
import type { Listed } from '../files/listing.ts';
import { defineTool } from '../gate/define-tool.ts';
import { askList } from '../messages/changes.ts';
import * as say from '../messages/files.ts';
import { nothingHere, someNotListed } from '../messages/searching.ts';
import { decide } from '../policy/decide.ts';
import { canRead, lookAt, ReplyLines, sight } from '../steps/reading.ts';

/** Lists a folder, less what the role may not read. */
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
    const { shows, isOnlyIgnored } = sight(context);
    const visible = (item: Listed) =>
      item.type === 'symlink'
        ? decide(auth, [{ kind: 'list', place: workspace.resolve(`./${item.path}`) }]).verdict !== 'deny'
        : shows(item);
    return lookAt(context, { kind: 'list', path, ask: askList }, { depth, visible, isOnlyIgnored });
  },

  async perform({ plan }, { workspace, language, accessAdvice }) {
    if (!plan.isFolder) throw workspace.stat(plan.path) ? say.notFolder(plan.label) : say.notFound(plan.label);
    for (;;) {
      const reply = new ReplyLines();
      const [shown, withheld]: [string[], Listed[]] = [[], []];
      const visible = (item: Listed) => {
        const isShown = plan.visible(item);
        // Every repository has a `.git`, so its absence misleads nobody.
        if (!isShown && !/(^|\/)\.git$/.test(item.path)) withheld.push(item);
        return isShown;
      };
      try {
        for (const { path, type } of workspace.list(plan.path, plan.depth, visible)) {
          shown.push(path);
          if (!reply.add(visibleLine(path) + (type === 'folder' ? '/' : ''))) break;
        }
      } catch (error) {
        throw say.fileFault(plan.label, error);
      }
      if (await workspace.learnIgnored(shown)) continue;
      const ignored = withheld.filter(plan.isOnlyIgnored).map(({ path }) => path);
      const advice = ignored.length > 0 && accessAdvice({ read_paths: ignored });
      return {
        text: reply.text(language, nothingHere, [withheld.length > 0 && someNotListed, advice ?? false]),
      };
    }
  },
});
