import { defineTool, purpose } from '../gate/define-tool.ts';
import { performChangeset } from '../steps/changeset.ts';
import { canWrite, OPERATIONS, prepareOperations } from '../steps/operations.ts';

/** Deletes a file, or a folder with all in it. */
export const fsDelete = defineTool({
  name: 'fs_delete',
  offeredTo: canWrite,
  description: () => 'Deletes a file, or a folder with all in it. Same limits as fs_write.',
  schema: { ...OPERATIONS.delete, purpose },
  writes: true,
  prepare: (args, context) => prepareOperations([{ op: 'delete', ...args }], context),
  perform: performChangeset,
});
