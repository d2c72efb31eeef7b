import { performChangeset } from './changeset.ts';
import { defineTool, purpose } from './define.ts';
import { canWrite, OPERATIONS, prepareOperations } from './operations.ts';

export const fsDelete = defineTool({
  name: 'fs_delete',
  offeredTo: canWrite,
  description: () => 'Deletes a file, or a folder with all in it. Same limits as fs_write.',
  schema: { ...OPERATIONS.delete, purpose },
  writes: true,
  prepare: (args, context) => prepareOperations([{ op: 'delete', ...args }], context),
  perform: performChangeset,
});
