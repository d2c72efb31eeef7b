import type { Description } from '../../base/question.ts';
import { holdsSecret } from '../../base/secrets.ts';
import { purpose } from '../../gate/define-tool.ts';
import type { ToolDescription } from '../../gate/outcome.ts';
import * as say from '../../messages/upstream.ts';
import type { Endpoint } from '../../upstream/endpoint.ts';
import type { Definition } from '../../upstream/upstream.ts';
import type { Listed } from './listed.ts';

export const declaresPurpose = ({ properties }: { properties?: unknown }) => Object.hasOwn(properties ?? {}, 'purpose');

/** Stands in for a server that has not answered, since some clients never ask for the list again. */
const unheardOf = ({ server, tool }: Listed): Definition => ({
  description: `The tool "${tool}" of the server "${server}", which has not described it yet. A call says why.`,
  inputSchema: { type: 'object' },
});

/**
 * Describes a tool to the model. It has no output schema: a client would then reject each result that
 * the gate gives in the server's place, such as `pending` or a no.
 */
export function describeTool(listed: Listed, definition = unheardOf(listed)): ToolDescription {
  const { name, entries } = listed;
  const { description, inputSchema } = definition;
  const isRisky = entries.some(({ risk }) => risk !== 'low');
  const schemas = entries.flatMap((entry) => (entry.arguments ? JSON.stringify(entry.arguments) : []));
  const limit =
    schemas.length === entries.length ? `\nThe policy allows only arguments that fit: ${schemas.join(' or ')}` : '';
  const withPurpose = {
    ...inputSchema,
    properties: { ...inputSchema.properties, purpose: { type: 'string', description: purpose.description } },
    required: [...new Set([...(inputSchema.required ?? []), 'purpose'])],
  };
  return {
    name,
    description: description + limit,
    inputSchema: isRisky && !declaresPurpose(inputSchema) ? withPurpose : inputSchema,
    readOnly: !isRisky,
  };
}

/** Describes a call to the person. As JSON, no value can pass for another argument. */
export async function describeCall(
  { server, tool }: Listed,
  args: Record<string, unknown>,
  { url }: Endpoint = {},
): Promise<Description> {
  const body = JSON.stringify(args, null, 2);
  // The host is shown as the policy spells it: a variable's value is not for the question.
  const host = url?.replace(/^https?:\/\/(?:[^/@]*@)?([^/?#]*).*$/is, '$1');
  // A query or a script is hard to read with its line breaks escaped, so it is shown laid out as well.
  const laidOut = Object.entries(args).flatMap(([title, value]) =>
    typeof value === 'string' && value.includes('\n') ? [{ kind: 'text', title, body: value } as const] : [],
  );
  return {
    summary: say.askCall(server, tool),
    risks: [
      ...((await holdsSecret(body)) ? [say.sendsSecret] : []),
      say.actsUnconfined,
      ...(host ? [say.leavesMachine(host)] : []),
    ],
    scope: say.callScope(server),
    previews: [{ kind: 'text', title: tool, body }, ...laidOut],
  };
}
