import { activeRefusals } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import { compose, lines, type Text, verbatim } from '../base/text.ts';
import * as say from '../messages/chat.ts';
import { modeIs } from '../messages/commands.ts';
import { MODES, type Mode } from '../policy/names.ts';
import type { Store } from '../store/store.ts';
import { activeGrants } from '../tasks/active-grants.ts';
import { listDrafts } from '../tasks/drafts.ts';
import type { Handler } from '../terminal/command.ts';
import { reopen } from '../terminal/commands/answers.ts';
import { mode } from '../terminal/commands/mode.ts';
import { accept } from '../terminal/commands/policy-accept.ts';
import { undo } from '../terminal/commands/undo.ts';
import { padEnd } from '../terminal/style.ts';
import type { Controls } from './controls.ts';
import { reviewDraft } from './drafts.ts';
import { CUES } from './prompts.ts';

interface SlashCommand {
  readonly argument?: string;
  readonly help: Text;
  run(controls: Controls, argument: string | undefined): unknown;
}

export const LEAVE = Symbol('leave');

/** Runs one of the command line's own handlers. If it changes something, `told` is how the model hears of it. */
async function borrow(handler: Handler<object>, controls: Controls, argument: string | undefined, told?: string) {
  const { invocation, screen, news } = controls;
  const said: Text[] = [];
  const print = (message: Text) => {
    said.push(message);
    screen.note(message);
  };
  const status = await handler({ ...invocation, args: [argument], say: print });
  if (told && !status) news.push(CUES.command(told, lines(...said).en));
}

async function changeMode(controls: Controls, wanted: string | undefined): Promise<void> {
  const { override, screen } = controls;
  if (wanted === undefined && override.mode) return screen.note(modeIs(override.mode));
  if (wanted !== undefined && !MODES.includes(wanted as Mode)) throw new Problem('bad_mode', say.unknownMode(MODES));
  await borrow(mode, controls, wanted);
  if (wanted === undefined) return;
  override.mode = undefined;
  screen.note(say.modeSaved(controls.invocation.project.policyFile.name));
}

async function liftNo(controls: Controls, id: string | undefined): Promise<void> {
  await borrow(reopen, controls, id, id && '/reopen');
  if (!id && activeRefusals(controls.invocation.project.store).length > 0) controls.screen.note(say.pickRefusal);
}

async function showStatus({ invocation, screen, team }: Controls): Promise<void> {
  const { store } = invocation.project;
  const agents = team.agents.map(({ gate, model: { endpoint } }) =>
    verbatim(`${gate.session.role} · ${endpoint.model} · ${endpoint.url.host}`),
  );
  const overview = await team.listener.gate.call('task_status');
  const grants = activeGrants(store).map(({ id, label }) => say.grantHolds(id, label));
  const noes = activeRefusals(store).map(({ id, label }) => say.noHolds(id, label));
  screen.say(lines(...agents, verbatim(overview.text), ...grants, ...noes));
}

function showHelp({ screen }: Controls): void {
  const rows = Object.entries(COMMANDS).map(([name, { argument = '', help }]) =>
    compose((language) => padEnd(`/${name} ${argument}`, 16) + help[language]),
  );
  screen.say(lines(...rows, verbatim(''), say.keysHelp));
}

const COMMANDS: Record<string, SlashCommand> = {
  status: { help: say.SLASH.status, run: showStatus },
  mode: { argument: '[MODE]', help: say.SLASH.mode, run: changeMode },
  review: { argument: '[ID]', help: say.SLASH.review, run: reviewDraft },
  undo: { argument: '[ID]', help: say.SLASH.undo, run: (controls, id) => borrow(undo, controls, id, '/undo') },
  reopen: { argument: '[ID]', help: say.SLASH.reopen, run: liftNo },
  accept: { help: say.SLASH.accept, run: (controls) => borrow(accept, controls, undefined, '/accept') },
  planner: {
    help: say.SLASH.planner,
    run: async ({ team, screen }) => screen.note((await team.recall()) ? say.recalled : say.nothingToRecall),
  },
  help: { help: say.SLASH.help, run: showHelp },
  quit: { help: say.SLASH.quit, run: () => LEAVE },
};

/** What Tab can make of the start of a line. */
export function completionsFor(line: string, store: Store): string[] {
  let candidates = Object.keys(COMMANDS).map((name) => `/${name}`);
  if (line.startsWith('/mode ')) candidates = MODES.map((name) => `/mode ${name}`);
  if (line.startsWith('/reopen ')) candidates = activeRefusals(store).map(({ id }) => `/reopen ${id}`);
  if (line.startsWith('/review ')) candidates = listDrafts(store).map(({ id }) => `/review ${id}`);
  return candidates.filter((candidate) => line !== '' && candidate.startsWith(line));
}

/** One line that starts with a slash and a word. `/usr/bin/env is missing` is a message, and so is a pasted block. */
export const isSlashCommand = (line: string) => /^\/[a-z]+( .*)?$/i.test(line.normalize('NFKC'));

/** Its only caller reads the keyboard: no text from a model, a file or `-p` comes here. */
export async function runSlashCommand(line: string, controls: Controls): Promise<unknown> {
  const [name = '', argument, ...extra] = line.normalize('NFKC').toLowerCase().slice(1).split(/ +/);
  const known = name === 'exit' ? 'quit' : name;
  const command = Object.hasOwn(COMMANDS, known) ? COMMANDS[known] : undefined;
  if (!command) throw new Problem('unknown_command', say.unknownCommand(name));
  if (extra.length > 0 || (argument && !command.argument))
    throw new Problem('invalid_arguments', say.commandUsage(`/${known} ${command.argument ?? ''}`.trim()));
  return command.run(controls, argument);
}
