import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';

/** Rewrites a dialog for revisions before 2025-11-25, which had no `mode`, and put labels beside an `enum`. */
export function forRevision(dialog: ElicitRequestFormParams, revision = ''): ElicitRequestFormParams {
  if (revision >= '2025-11-25') return dialog;
  const { message, requestedSchema } = dialog;
  const fields = Object.entries(requestedSchema.properties).map(([name, field]) => {
    if (!('oneOf' in field)) return [name, field];
    const { oneOf, ...rest } = field;
    return [name, { ...rest, enum: oneOf.map((choice) => choice.const), enumNames: oneOf.map(({ title }) => title) }];
  });
  return { message, requestedSchema: { ...requestedSchema, properties: Object.fromEntries(fields) } };
}
