import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import type { Gate } from '../gate/gate.ts';
import type { Outcome } from '../gate/outcome.ts';
import type { Tool, ToolSource } from '../gate/tool.ts';
import { answeredMeanwhile } from '../messages/drafts.ts';
import * as say from '../messages/run.ts';
import { MAX_CONNECTIONS } from '../network/connections.ts';
import { lastAnsweredReview } from '../store/reviews.ts';
import { listDrafts } from '../tasks/drafts.ts';
import { toolSources } from '../tools/index.ts';
import type { Agent } from './agent.ts';
import type { Launch } from './launch.ts';
import { bodyOf, ModelRelay } from './model-relay.ts';

/** Matches the tools that the agent has of its own. */
const NATIVE = /^(fs_\w+|shell_exec|job_\w+)$/;
const GIT_INSIDE = 'Fetches from or pushes to a remote. Use git itself for all else. Each needs a purpose.';

function insideForm(tool: Tool): Tool {
  const describe: Tool['describe'] = (permissions) => ({
    ...tool.describe(permissions),
    ...(tool.name === 'git' && { description: GIT_INSIDE }),
  });
  const bind: Tool['bind'] = (args, project) => {
    if (tool.name === 'git' && args.operation !== 'fetch' && args.operation !== 'push')
      throw new Problem('invalid_arguments', say.useGitItself);
    // Another task has another working copy, and the agent cannot move there.
    if (tool.name === 'task_accept') throw new Problem('task_state', say.cannotChangeTask);
    return tool.bind(args, project);
  };
  return { ...tool, describe, bind };
}

/** Lists Duckgate's tools, less those that the agent has of its own, and those of other servers. */
export function insideTools(): ToolSource[] {
  const [builtIn, ...others] = toolSources();
  const list: ToolSource['list'] = async (context) =>
    ((await builtIn?.list(context)) ?? []).filter(({ name }) => !NATIVE.test(name)).map(insideForm);
  return [{ list, find: async (name, context) => (await list(context)).find((tool) => tool.name === name) }, ...others];
}

/** Writes what the model is told at the start. */
export const briefingFor = (language: string) =>
  [
    "# Duckgate\nYou work in a sandboxed copy of the project, called a draft. Edit, run and use git freely: the person's files do not change until they accept a review. What their policy hides is absent, and the network reaches only listed hosts.",
    `When the task is done and checked, call Duckgate's submit tool once, with a summary in ${language === 'ja' ? 'Japanese' : 'English'}. On "pending", tell the person and call wait.`,
    'For a host, a port or a path that you lack, call request_access. An install may fail while the person is asked: try it again after their answer. A no or a denial is final: never work around it.',
  ].join('\n');

/** Serves MCP, the clients' hooks and the model's API inside the sandbox. No answer is taken here. */
export function insideServer(gate: Gate, agent: Agent, launch: Launch) {
  const { project, session } = gate;
  const relay = new ModelRelay(gate, agent, launch);
  let heard = 0;

  /** Takes what the agent does not know yet, unless it is `told` just now. */
  function takeNews(told = ''): string | undefined {
    const language = project.language();
    const review = lastAnsweredReview(project.store, session.draftId, heard);
    const answer: Text | undefined = review?.carrier === null ? review.outcome?.text : undefined;
    if (review && answer) heard = review.serial;
    const isNew = answer && !told.includes(answer[language]);
    return lines(isNew && answeredMeanwhile(answer), ...agent.takeNotes())[language] || undefined;
  }

  async function around(call: () => Promise<Outcome>): Promise<Outcome> {
    await agent.snapshot();
    const outcome = await call();
    await agent.keepUp();
    const news = outcome.content ? undefined : takeNews(outcome.text);
    return news ? { ...outcome, text: `${outcome.text}\n${news}` } : outcome;
  }

  /** Answers a client's hook. Anything inside can call this, so it only informs. */
  async function hookReply(event: string) {
    if (event !== 'end') {
      const additionalContext = takeNews();
      return additionalContext ? { hookSpecificOutput: { hookEventName: event, additionalContext } } : {};
    }
    await agent.snapshot();
    const draft = listDrafts(project.store).find(({ id }) => id === session.draftId);
    return draft ? { systemMessage: say.turnEnded(draft.id, draft.files)[project.language()] } : {};
  }

  async function loadMcp() {
    const [{ McpEndpoint }, { getRequestListener }] = await Promise.all([
      import('../mcp/http.ts'),
      import('@hono/node-server'),
    ]);
    const endpoint = new McpEndpoint(() => gate, { instructions: briefingFor(project.language()), around });
    return { endpoint, getRequestListener };
  }
  let mcp: ReturnType<typeof loadMcp> | undefined;

  /** Loads what the client will soon need, while it starts. */
  function warmUp(): ReturnType<typeof loadMcp> {
    if (launch.providers.size > 0) void relay.warmUp();
    mcp ??= loadMcp();
    return mcp;
  }

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const [, part, name = '', route = ''] = /^\/(\w+)\/?([^/]*)(.*)$/.exec(request.url ?? '') ?? [];
    if (part === 'model') return relay.pass(name, route, request, response);
    if (part === 'hook') return response.end(JSON.stringify(await hookReply(name)));
    if (part !== 'mcp') return response.writeHead(404).end();
    const body = request.method === 'POST' ? (await bodyOf(request)).toString() : undefined;
    const { endpoint, getRequestListener } = await warmUp();
    const pass = ({ url, method, headers, signal }: Request) =>
      endpoint.fetch(new Request(url, { method, headers, signal, body }));
    return getRequestListener(pass, { overrideGlobalObjects: false })(request, response);
  }
  const server = createServer((request, response) => void respond(request, response).catch(() => response.destroy()));
  Object.assign(server, { maxConnections: MAX_CONNECTIONS, keepAliveTimeout: 0 });

  async function close(): Promise<void> {
    server.close().closeAllConnections();
    relay.close();
    await ((await mcp)?.endpoint ?? gate).close();
  }
  return { server, warmUp, close };
}
