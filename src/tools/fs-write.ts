import { defineTool, purpose } from '../gate/define-tool.ts';
import { performChangeset } from '../steps/changeset.ts';
import { canWrite, OPERATIONS, prepareOperations, writeLimits } from '../steps/operations.ts';

/** Creates a file, or replaces all of its content. */
export const fsWrite = defineTool({
  name: 'fs_write',
  offeredTo: canWrite,
  description: (permissions) =>
    `Creates a file, or replaces all of its content. For a small change use fs_edit.${writeLimits(permissions)}`,
  schema: { ...OPERATIONS.write, purpose },
  writes: true,
  prepare: (args, context) => prepareOperations([{ op: 'write', ...args }], context),
  perform: performChangeset,
});
