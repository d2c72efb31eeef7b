import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { isatty } from 'node:tty';
import { answerRequest, findRequest, openSerials } from '../../approvals/requests.ts';
import { attempt, Problem } from '../../base/problem.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import { relativeTo, statOrNothing } from '../../files/paths.ts';
import { requireProgram } from '../../files/programs.ts';
import type { Gate } from '../../gate/gate.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { draftLine } from '../../messages/draft-commands.ts';
import * as say from '../../messages/run.ts';
import { lookAtDraft } from '../../review/by-person.ts';
import { runChecks } from '../../review/checks.ts';
import { Agent, obstacleToRun } from '../../run/agent.ts';
import { briefingFor, insideServer, insideTools } from '../../run/inside.ts';
import { type Launch, prepareLaunch, requireAgent } from '../../run/launch.ts';
import { INSIDE_PORT } from '../../run/profiles.ts';
import { KILLED } from '../../sandbox/run.ts';
import { quoteWords } from '../../shell/quote.ts';
import { bookkeeping } from '../../steps/bookkeeping.ts';
import { AgentSession } from '../../tasks/agent-session.ts';
import { listDrafts } from '../../tasks/drafts.ts';
import { aside } from '../../terminal/aside.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';
import { askWhileOpen, PATROL, reviewInTerminal } from '../../terminal/review.ts';
import { stopSignal } from '../../terminal/serving.ts';
import { hasTerminal } from '../../terminal/style.ts';
import { gateFor } from '../../tools/index.ts';
import { taskAccept } from '../../tools/task-accept.ts';

type Run = Invocation<{ readonly draft?: string }>;

// Copying fewer files than this is too quick to mention.
const SLOW_COPY = 3000;

const draftOf = ({ project, session }: Gate) => listDrafts(project.store).find(({ id }) => id === session.draftId);

/** Announces each question of this agent. Once it has ended, they are asked here. Returns the way to stop. */
function watchQuestions(invocation: Run, { project, session }: Gate, isRunning: () => boolean): () => void {
  const { store, root } = project;
  const known = new Set<number>();
  async function announce(serial: number): Promise<void> {
    known.add(serial);
    const request = findRequest(store, serial);
    if (!request || request.agent !== session.agent) return;
    if (!hasTerminal()) return aside(invocation, say.questionWaits(request.id, request.question.summary));
    // The agent can set the terminal to stop or block whoever writes to it, so another process rings.
    if (isRunning())
      return void spawn(requireProgram('printf', root), ['\\a'], { stdio: [null, 1, null], detached: true }).unref();
    const answer = await askWhileOpen(store, request, invocation.language);
    if (answer) answerRequest(store, serial, typeof answer === 'object' ? answer : { choice: 'no' }, 'inbox');
  }
  return store.notifier.listen(() => {
    for (const serial of attempt(() => openSerials(store)) ?? [])
      if (!known.has(serial)) announce(serial).catch(() => {});
  }, PATROL);
}

/** Runs the agent to its end, then the checks. Returns the agent's status. */
async function work(invocation: Run, gate: Gate, launch: Launch, stop: AbortSignal): Promise<number> {
  const { project, options, args } = invocation;
  let [isRunning, copied] = [false, 0];
  const agent = new Agent(gate, launch, {
    stop,
    onNetwork: (network) => network.listen(inside.server, INSIDE_PORT),
    onCopied: () => ++copied === SLOW_COPY && aside(invocation, say.copying),
    onStart() {
      isRunning = true;
      void inside.warmUp();
    },
    onExit: () => (isRunning = false),
    onNote: (note) => aside(invocation, note),
  });
  const inside = insideServer(gate, agent, launch);
  const stopWatching = watchQuestions(invocation, gate, () => isRunning);
  // Ctrl-Z stops the gate too, so it first finishes what holds a lock.
  const suspend = async () => {
    await agent.snapshot();
    process.kill(process.pid, 'SIGTSTP');
    process.once('SIGTSTP', suspend);
  };
  process.once('SIGTSTP', suspend);
  try {
    if (options.draft) {
      const taken = await gate.spawn('task_accept', await taskAccept.bind({ id: options.draft }, project)).outcome;
      if (taken.status !== 'done') throw new Problem('task_state', verbatim(taken.text));
    }
    const step = agent.step(quoteWords(args.map(String)), relativeTo(project.root, process.cwd()) ?? '');
    const first = async () => void aside(invocation, opening(gate, launch));
    const { status, text, exit_code } = await gate.spawn('run', { ...step, first }).outcome;
    if (status !== 'done') aside(invocation, verbatim(text));
    if (draftOf(gate) && !stop.aborted) await check(invocation, gate, stop);
    return exit_code ?? (stop.aborted ? KILLED : 1);
  } finally {
    stopWatching();
    await inside.close();
  }
}

function opening(gate: Gate, { note }: Launch): Text {
  const draft = draftOf(gate);
  const declined = listDrafts(gate.project.store).find(({ declined, state }) => declined && state === 'idle');
  return lines(
    say.starting(gate.session.draftId, draft?.files.length ?? 0),
    declined?.role === gate.session.role && say.toRevise(declined.id),
    note,
  );
}

async function check(invocation: Run, gate: Gate, stop: AbortSignal): Promise<void> {
  const { project, session } = gate;
  if (!project.accepted()?.data.checks?.length) return;
  aside(invocation, say.checking);
  const call = gate.spawn('checks', {
    prepare: () => bookkeeping(`draft ${session.draftId}`, undefined),
    perform: (_, context) => runChecks(project, session.draftId, context, true).then(() => ({ text: '' })),
  });
  stop.addEventListener('abort', () => call.cancel());
  const { status, text } = await call.outcome;
  if (status !== 'done') aside(invocation, verbatim(text));
}

async function review(invocation: Run, gate: Gate, stop: AbortSignal): Promise<void> {
  const { project, language } = invocation;
  const { id } = draftOf(gate) ?? {};
  if (id && hasTerminal() && !stop.aborted) {
    const ending = await reviewInTerminal(project, await lookAtDraft(project, id), { language, stop });
    if (typeof ending !== 'symbol') aside(invocation, ending?.text ?? settledElsewhere);
  }
  const left = draftOf(gate);
  if (left) aside(invocation, lines(draftLine(left), left.declined ? say.toRevise(left.id) : say.toReview(left.id)));
}

/** The page only. Its port serves no agent. */
async function startPage({ project }: Run) {
  const refusal = () => new Response('Use `duckgate up` for MCP over HTTP.', { status: 404 });
  const endpoint = { fetch: async () => refusal(), close: async () => {} };
  const { startWebServer } = await import('../../web/server.ts');
  return startWebServer(project, { endpointFor: () => endpoint, refusal }, { port: 0 });
}

export const run: Handler<Run['options']> = async (invocation) => {
  const { project, options, language } = invocation;
  const words = invocation.args.map(String);
  const [name = ''] = words;
  const program = requireAgent(name);
  if (!statOrNothing(project.policyFile.path)) {
    if (!hasTerminal() && !options.yes) throw new Problem('policy_invalid', say.needsPolicy);
    const { createPolicy } = await import('./init.ts');
    const daily = { ...options, preset: 'daily' } as const;
    if (await createPolicy({ ...invocation, options: daily, say: (text) => aside(invocation, text) }, name)) return 1;
  }
  const session = { role: options.role, client: basename(name) };
  const auth = new AgentSession(project, session).auth();
  const obstacle = await obstacleToRun(project, auth);
  if (obstacle) throw new Problem('not_allowed', obstacle);
  const streams = hasTerminal() ? 'terminal' : 'pipes';
  const { role } = auth.policy.accepted;
  const launch = prepareLaunch(project, { program, words, role, streams, briefing: briefingFor(language) });

  const stop = stopSignal();
  // The link holds the page's key, and the agent could read a file that standard error goes to.
  const page = hasTerminal() && isatty(2) ? await startPage(invocation) : undefined;
  try {
    if (page) aside(invocation, say.pageAt(page.inboxUrl));
    const gate = gateFor(project, session, insideTools());
    const status = await work(invocation, gate, launch, stop);
    await review(invocation, gate, stop).catch((error) => {
      if (!(error instanceof Problem)) throw error;
      aside(invocation, error.text);
    });
    return status;
  } finally {
    await page?.close();
  }
};
