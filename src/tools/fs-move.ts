import { defineTool, purpose } from '../gate/define-tool.ts';
import { performChangeset } from '../steps/changeset.ts';
import { canWrite, OPERATIONS, prepareOperations } from '../steps/operations.ts';

/** Moves or renames a file or a folder. */
export const fsMove = defineTool({
  name: 'fs_move',
  offeredTo: canWrite,
  description: () => 'Moves or renames a file or a folder. Same limits as fs_write, at both ends.',
  schema: { ...OPERATIONS.move, purpose },
  writes: true,
  prepare: (args, context) => prepareOperations([{ op: 'move', ...args }], context),
  perform: performChangeset,
});
