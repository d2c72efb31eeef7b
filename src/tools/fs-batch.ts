import * as z from 'zod';
import { LIMITS } from '../base/limits.ts';
import { defineTool, purpose } from '../gate/define-tool.ts';
import { section } from '../policy/fields.ts';
import { performChangeset } from '../steps/changeset.ts';
import { canWrite, OPERATIONS, prepareOperations } from '../steps/operations.ts';

const change = z.discriminatedUnion('op', [
  section({ op: z.enum(['write']), ...OPERATIONS.write }),
  section({ op: z.enum(['edit']), ...OPERATIONS.edit }),
  section({ op: z.enum(['move']), ...OPERATIONS.move }),
  section({ op: z.enum(['delete']), ...OPERATIONS.delete }),
]);

/** Makes several changes to files as one changeset, with one question. */
export const fsBatch = defineTool({
  name: 'fs_batch',
  offeredTo: canWrite,
  description: () =>
    'Makes several changes in order, all or nothing, with one question. Prefer it for changes that belong together. Same limits as fs_write.',
  schema: { changes: z.array(change).min(1).max(LIMITS.changesetFiles), purpose },
  writes: true,
  prepare: ({ changes }, context) => prepareOperations(changes, context),
  perform: performChangeset,
});
