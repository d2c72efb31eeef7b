import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  inputRequired,
  type Tool as McpTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Request } from '../approvals/requests.ts';
import type { CallOptions, Channel } from '../gate/await-outcome.ts';
import type { Gate } from '../gate/gate.ts';
import { instructionsFor } from '../gate/instructions.ts';
import { isError, type Outcome, type Progress, type ToolDescription } from '../gate/outcome.ts';
import { version } from '../project/installation.ts';
import { answerIn, dialogFor } from './dialog.ts';
import { forRevision } from './dialog-revision.ts';
import { issueTicket, redeemTicket } from './tickets.ts';

export const OUTCOME_KEY = 'duckgate/outcome';
const LONGEST_TIMER = 2 ** 31 - 1;
const INPUT_KEY = 'approval';

function toMcpTool({ name, description, inputSchema, readOnly }: ToolDescription): McpTool {
  return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } } as McpTool;
}

export function toMcpResult(outcome: Outcome): CallToolResult {
  const { status, id, code, exit_code, task_id, job_id, running, text, content, structured } = outcome;
  return {
    content: (content as CallToolResult['content'] | undefined) ?? [{ type: 'text', text }],
    ...(structured && { structuredContent: structured }),
    isError: isError(outcome),
    _meta: { [OUTCOME_KEY]: { status, id, code, exit_code, task_id, job_id, running } },
  };
}

function showsForms(capabilities: ClientCapabilities | undefined): boolean {
  const elicitation = capabilities?.elicitation;
  // An empty declaration means forms.
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** Asks a client of revision 2025-11-25. Its dialog stays open past `pending`, until the request is settled. */
function pushChannel(gate: Gate, { mcpReq }: ServerContext, revision: string | undefined): Channel {
  return {
    name: 'client',
    async ask(request, closed) {
      const params = forRevision(dialogFor(request, gate.project.language()), revision);
      const options = { signal: closed, timeout: Math.min(request.expires - request.created, LONGEST_TIMER) };
      // A client that fails to ask has not answered. The inbox still can.
      const reply = await mcpReq.send({ method: 'elicitation/create', params }, options).catch(() => undefined);
      return answerIn(reply, request.question.grant !== undefined);
    },
  };
}

function progressSender({ mcpReq }: ServerContext): CallOptions['onProgress'] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return (progress: Progress) => {
    mcpReq.notify({ method: 'notifications/progress', params: { progressToken, ...progress } }).catch(() => {});
  };
}

/** Runs a call of revision 2026-07-28: a question is returned, and the client calls again with the answer. */
async function callModern(
  gate: Gate,
  name: string,
  args: Record<string, unknown>,
  context: ServerContext,
  options: CallOptions,
) {
  const { envelope, requestState, inputResponses } = context.mcpReq;
  let question: Request | undefined;
  const leaving: Channel = {
    name: 'client',
    async ask(request) {
      question = request;
      return 'leave';
    },
  };
  const capabilities = (envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
  const asking = { ...options, channel: showsForms(capabilities) ? leaving : undefined };

  // Without a ticket of ours, whatever the client says that the person answered is ignored.
  const ticket = redeemTicket(gate, requestState(), [name, args]);
  if (!ticket && requestState() !== undefined) {
    const message = 'Not done: this requestState is unknown, used up, or for another call. Call again without it.';
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }
  const outcome = await (ticket
    ? gate.resume(ticket, answerIn(inputResponses?.[INPUT_KEY], ticket.offersGrant), asking)
    : gate.call(name, args, asking));
  if (!question || outcome.status !== 'pending') return toMcpResult(outcome);
  return inputRequired({
    inputRequests: { [INPUT_KEY]: inputRequired.elicit(dialogFor(question, gate.project.language())) },
    requestState: issueTicket(gate, question, [name, args]),
  });
}

/** Serves an agent in the sandbox. Its own commands can pose as its client, so that is never asked a question. */
export interface Inside {
  readonly instructions: string;
  around(call: () => Promise<Outcome>): Promise<Outcome>;
}

/** Makes a gate's MCP face, for one connection or one stateless HTTP request. A session can outlive its gate. */
export function mcpServerFor(currentGate: () => Gate, era: 'legacy' | 'modern', inside?: Inside): Server {
  const server = new Server(
    { name: 'duckgate', version: version() },
    {
      capabilities: { tools: { listChanged: true } },
      instructions: inside?.instructions ?? instructionsFor(currentGate()),
    },
  );
  server.setRequestHandler('tools/list', async () => ({ tools: (await currentGate().tools()).map(toMcpTool) }));
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args = {} } }, context) => {
    const gate = currentGate();
    const options = { signal: context.mcpReq.signal, onProgress: progressSender(context) };
    if (inside) return toMcpResult(await inside.around(() => gate.call(name, args, options)));
    const envelope = context.mcpReq.envelope as Record<string, Implementation | undefined> | undefined;
    gate.session.introduce((era === 'modern' ? envelope?.[CLIENT_INFO_META_KEY] : server.getClientVersion())?.name);
    if (era === 'modern') return callModern(gate, name, args, context, options);
    const channel = showsForms(server.getClientCapabilities())
      ? pushChannel(gate, context, server.getNegotiatedProtocolVersion())
      : undefined;
    return toMcpResult(await gate.call(name, args, { ...options, channel }));
  });
  return server;
}
