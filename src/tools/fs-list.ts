import { join } from 'node:path';
import * as z from 'zod';
import { visibleLine } from '../base/visible.ts';
import { type Listed, listFolder } from '../files/listing.ts';
import { resolvePlace, statOrNothing } from '../files/paths.ts';
import { askList } from '../messages/changes.ts';
import * as say from '../messages/files.ts';
import { decide } from '../policy/decide.ts';
import { mayList, mayRead } from '../policy/visibility.ts';
import { defineTool } from './define.ts';
import { canRead, lookAt, ReplyLines } from './reading.ts';

export const fsList = defineTool({
  name: 'fs_list',
  readOnly: true,
  offeredTo: canRead,
  description: () => 'Lists a folder; folders end in "/". What you may not read is left out.',
  schema: {
    path: z.string().optional().describe('The default is the project root.'),
    depth: z.int().min(1).optional().describe('How many levels. The default is 1.'),
  },

  prepare: ({ path = '.', depth = 1 }, context) => lookAt(context, { kind: 'list', path, ask: askList }, { depth }),

  perform({ plan }, { project: { root }, auth, language }) {
    if (!plan.isFolder)
      throw statOrNothing(join(root, plan.path)) ? say.notFolder(plan.label) : say.notFound(plan.label);
    const visible = ({ path, type }: Listed) => {
      if (type === 'symlink')
        return decide(auth, [{ kind: 'list', place: resolvePlace(root, `./${path}`) }]).verdict !== 'deny';
      return type === 'folder' ? mayList(auth, path) : mayRead(auth, path);
    };
    const reply = new ReplyLines();
    try {
      for (const { path, type } of listFolder(root, plan.path, plan.depth, visible)) {
        if (!reply.add(visibleLine(path) + (type === 'folder' ? '/' : ''))) break;
      }
    } catch (error) {
      throw say.fileFault(plan.label, error);
    }
    return { text: reply.text(language, say.nothingHere) };
  },
});
