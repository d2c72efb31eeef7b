import type { Text } from '../../base/text.ts';
import { nameOf } from '../../files/paths.ts';
import * as say from '../../messages/running.ts';
import type { Access } from '../../policy/access.ts';
import type { CommandView } from '../../policy/command-view.ts';
import { isEnvName } from '../../policy/env-files.ts';
import type { SandboxPlan } from '../../sandbox/plan.ts';
import type { SessionReader } from '../../tasks/agent-session.ts';
import { TOOLCHAINS } from '../../toolchains/table.ts';
import type { HiddenBecause } from '../../working-copy/view.ts';

/** Tells of something that holds for every command, such as what is hidden from it. */
export interface Reminder {
  readonly text: Text;
  /** Lists words that, in a command's line or output, suggest that it matters there. */
  readonly cues: readonly string[];
}

/** Picks the longest stretch of a pattern or a path's last name that has no wildcard. */
function cueOf(path: string): string {
  const name = nameOf(path.replace(/\/[*/]*$/, ''));
  return name.split(/[*?[\]{}]/).reduce((a, b) => (b.length > a.length ? b : a));
}

/** Says what the command could not see. What is denied goes by its pattern, as its name may be a secret too. */
export function hiddenReminders(
  view: CommandView,
  hidden: ReadonlyMap<string, HiddenBecause>,
  packages: readonly string[],
): Reminder[] {
  const because = (reason: HiddenBecause) => [...hidden].flatMap(([path, why]) => (why === reason ? path : [])).sort();
  const denied = [...new Set(because('denied').flatMap((path) => view.patternsHiding(path)))];
  const isEnv = (pattern: string) => isEnvName(cueOf(pattern));
  const groups = [
    [because('unlisted'), view.wholeProject ? 'read_paths' : 'read_project: true'],
    [because('ignored'), 'read_paths'],
    [denied.filter(isEnv), 'env_files'],
    [denied.filter((pattern) => !isEnv(pattern)), 'except_paths'],
    [packages, 'toolchain_paths'],
  ] as const;
  const present = groups.filter(([names]) => names.length > 0);
  const cues = [...new Set(present.flatMap(([names]) => names.map(cueOf)))].filter(Boolean);
  return present.length > 0 ? [{ text: say.hidden(present), cues }] : [];
}

const NO_ROUTE = /ENETUNREACH|EAI_AGAIN|ENOTFOUND|UnknownHost|resolve host|name resolution|network is unreachable/i;
const REFUSED = /ECONNREFUSED|connection refused|couldn't connect to server/i;

/** Explains a connection that never came to the gate, and so failed with no word of the sandbox. */
export function networkHint({ reach, backend }: SandboxPlan, output: string): Text | false {
  if (reach === 'network') return false;
  if (NO_ROUTE.test(output)) return reach === 'proxy' ? say.proxyIgnored : say.noSuchHost;
  return backend !== 'srt' && REFUSED.test(output) && say.ownLoopback;
}

/** Finds the package managers that needed a download and tried no host, so that no refusal names the way on. */
const managersLacking = ({ reach, fresh }: SandboxPlan, output: string) =>
  reach === 'network' || (fresh && reach === 'proxy')
    ? []
    : TOOLCHAINS.filter(({ lacksDownload }) => lacksDownload?.test(output));

export const offlineHint = (plan: SandboxPlan, output: string) =>
  plan.reach === 'offline' && managersLacking(plan, output).length > 0 && say.toldOffline;

export function missedRegistries(plan: SandboxPlan, output: string): string[] {
  const programs = managersLacking(plan, output).flatMap(({ programs }) => programs);
  const hosts = plan.installs.flatMap(({ program, domains }) => (programs.includes(program) ? domains : []));
  return hosts.filter((host) => !plan.domains.includes(host));
}

const PORT = /(?:(?:localhost|127\.0\.0\.1|::1\]?):|\bport[ =])(\d{1,5})\b/gi;
const NOT_FOUND = /no such file|ENOENT|not found|n.t exist|(cannot|could not|unable to) (find|open|resolve)/i;

export const linesOfMissing = (output: string) =>
  output
    .split('\n')
    .filter((line) => NOT_FOUND.test(line))
    .join('\n');

const NOT_IN_A_PATH = /[\s"'`:;,()<>|=]+/;

/** Guesses what a command missed: the hidden paths that its line or output names, and ports that refused it. */
export function missedAccess(
  plan: SandboxPlan,
  hidden: readonly string[],
  line: string,
  output: string,
  failed: boolean,
): Access {
  const words = failed || NOT_FOUND.test(output) ? new Set(`${line}\n${output}`.split(NOT_IN_A_PATH)) : [];
  // A path may be absolute, or lead into a hidden folder.
  const named = [...words].map((word) => `/${word}/`).join('\n');
  // A name lookup that fails over UDP has missed no service.
  const refusals =
    plan.reach === 'network' ? [] : output.split('\n').filter((each) => REFUSED.test(each) && !/\budp\b/.test(each));
  const ports = refusals.flatMap((each) => [...each.matchAll(PORT)].map(([, port]) => Number(port)));
  const missed = hidden.filter((path) => named.includes(`/${path}/`));
  return {
    read_paths: missed.filter((path) => !isEnvName(path)),
    env_files: missed.filter(isEnvName).map((path) => ({ path })),
    ports: ports.filter((port) => !plan.localPorts.includes(port)),
  };
}

const MOST_REMEMBERED = 200;
const MOST_CUES = 200;
const told = new WeakMap<SessionReader, Set<string>>();

/** Picks the reminders to tell: each once in a task, and again whenever `seen` has one of its cues. */
export function due(session: SessionReader, reminders: readonly Reminder[], seen: string): Text[] {
  const known = told.get(session) ?? new Set();
  told.set(session, known.size < MOST_REMEMBERED ? known : new Set());
  return reminders.flatMap(({ text, cues }) => {
    const key = `${session.taskId} ${text.en}`;
    const isNew = !known.has(key);
    known.add(key);
    return isNew || cues.length > MOST_CUES || cues.some((cue) => seen.includes(cue)) ? text : [];
  });
}
