import { devNull } from 'node:os';
import { errorCode } from '../base/problem.ts';
import { pathOutside } from '../files/programs.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { type Finished, runProgram } from './program.ts';

/** Says where git runs, and what of that repository's configuration must be switched off. */
export interface GitPlace {
  readonly root: string;
  readonly top: string;
  /** Names the project's root, for a repository inside the project. No program is taken from there either. */
  readonly outermost?: string;
  /** Lists the settings that switch off its filters, merge drivers and configured hooks. */
  readonly programsOff?: readonly string[];
  /** Sets variables for every run of git here. */
  readonly variables?: NodeJS.ProcessEnv;
}

export interface GitOptions {
  readonly input?: string | Buffer;
  readonly env?: NodeJS.ProcessEnv;
  readonly settings?: readonly string[];
  /** Says that the policy lets the repository's own programs run: hooks, and with them filters. */
  readonly hooks?: boolean;
  /** Says that it talks to a remote: it gets more time, and credential helpers get the tokens that they may rely on. */
  readonly network?: boolean;
  /** Says that it signs: it gets more time, as the key may wait for the person at each commit. */
  readonly signs?: boolean;
  /** Names the command in errors, where an alias runs it. */
  readonly command?: string;
  readonly signal?: AbortSignal;
}

const LOCAL_TIMEOUT_MS = 2 * 60_000;
const LONG_TIMEOUT_MS = 10 * 60_000;

/** Lists the settings of every git that the gate starts, in the sandbox or outside it. */
export const SETTINGS = [
  'core.fsmonitor=',
  'core.quotePath=false',
  'color.ui=false',
  'log.showSignature=false',
  'log.follow=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
  // Files named HEAD, objects/ and config would otherwise make the project a repository that the agent configures.
  'safe.bareRepository=explicit',
];

/** Keeps a partial clone from downloading what it lacks. */
export const NO_FETCH = { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' };
/** Lets git read a repository of any owner. That is safe because nothing that it configures is run. */
export const ANY_OWNER = 'safe.directory=*';

// These say who the person is, where their settings are and how they connect. Other GIT_ ones could redirect git.
const KEPT_GIT_VARIABLE =
  /^GIT_(AUTHOR_|COMMITTER_|SSH|SSL_|PROXY_|HTTP_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|EXEC_PATH|CEILING_)/;
const FORGE_TOKEN = /^(GH|GITHUB|GITEA)_(ENTERPRISE_)?TOKEN$/;

/** Makes the environment for a helper program that must not see the forges' tokens. */
export function environmentWithoutTokens(root: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !FORGE_TOKEN.test(name));
  return { ...Object.fromEntries(kept), PATH: pathOutside(root) };
}

function environment(root: string, options: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries({ ...(options.network ? process.env : {}), ...environmentWithoutTokens(root) });
  return {
    ...Object.fromEntries(inherited.filter(([name]) => !name.startsWith('GIT_') || KEPT_GIT_VARIABLE.test(name))),
    // A hook may run what an agent wrote, and with this it could ask in the machine's name.
    DUCKGATE_HUB_TOKEN: undefined,
    LANGUAGE: 'en',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    GIT_EDITOR: ':',
    GIT_OPTIONAL_LOCKS: '0',
    // Replacements change what git shows but not what it sends, so a preview would lie.
    GIT_NO_REPLACE_OBJECTS: '1',
    // Hooks inherit the environment, and their own patterns must keep working.
    ...(options.hooks ? {} : { GIT_LITERAL_PATHSPECS: '1' }),
    ...options.env,
  };
}

/** Takes the user name and password out of every web address in `value`. */
export function withoutCredentials(value: string): string {
  return value.replace(/\b(https?:\/\/)[^\s/]*@/gi, '$1');
}

/** Runs git and returns how it ended. Throws only when git is missing or had to be stopped. */
export async function tryGit(place: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<Finished> {
  // Hooks inherit these settings. With filters off, one that stashes would store a git-crypt file as plain text.
  const off = options.hooks ? [] : [`core.hooksPath=${devNull}`, ...(place.programsOff ?? [])];
  const settings = [...SETTINGS, ...off, ...(options.settings ?? [])];
  const finished = await runProgram('git', ['--no-pager', ...settings.flatMap((each) => ['-c', each]), ...args], {
    cwd: place.top,
    env: { ...environment(place.outermost ?? place.root, { ...options, env: place.variables }), ...options.env },
    input: options.input,
    signal: options.signal,
    timeoutMs: options.network || options.hooks || options.signs ? LONG_TIMEOUT_MS : LOCAL_TIMEOUT_MS,
  }).catch((error: unknown) => {
    throw errorCode(error) === 'ENOENT' ? gitProblems.notInstalled() : error;
  });
  if (finished.stopped) throw gitProblems.stopped(options.command ?? args[0] ?? '', finished.stopped);
  return { ...finished, stderr: withoutCredentials(finished.stderr).trim() };
}

export async function gitBytes(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await tryGit(place, args, options);
  if (exitCode !== 0) throw gitProblems.failed(options?.command ?? args[0] ?? '', stderr);
  return stdout;
}

/** Runs git and returns its output, without the line break at its end. */
export async function git(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(place, args, options)).toString().replace(/\n$/, '');
}

/** Asks git a question that it answers with a failure when there is no such thing. */
export async function gitLookup(place: GitPlace, args: readonly string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(place, args);
  return exitCode === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
}

export const splitAtNul = (output: string): string[] => output.split('\0').slice(0, -1);
export const joinWithNul = (items: readonly string[]): string => items.map((item) => `${item}\0`).join('');
export const linesOf = (output: string): string[] => output.split('\n').filter(Boolean);
export const asLines = (items: Iterable<string>): string => [...items, ''].join('\n');
