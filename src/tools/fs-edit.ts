import { defineTool, purpose } from '../gate/define-tool.ts';
import { performChangeset } from '../steps/changeset.ts';
import { canWrite, OPERATIONS, prepareOperations } from '../steps/operations.ts';

/** Replaces exact text in a file, and keeps its encoding and line endings. */
export const fsEdit = defineTool({
  name: 'fs_edit',
  offeredTo: canWrite,
  description: () => 'Replaces exact text in a file; its encoding and line endings are kept. Same limits as fs_write.',
  schema: { ...OPERATIONS.edit, purpose },
  writes: true,
  prepare: (args, context) => prepareOperations([{ op: 'edit', ...args }], context),
  perform: performChangeset,
});
