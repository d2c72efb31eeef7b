import { performChangeset } from './changeset.ts';
import { defineTool, purpose } from './define.ts';
import { canWrite, OPERATIONS, prepareOperations, writeLimits } from './operations.ts';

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
