import { devNull } from 'node:os';
import { runProgram } from '../program.ts';

/** Runs git in one repository, and returns what it printed. */
export type Git = (args: readonly string[], input?: string) => Promise<string>;

const TIMEOUT_MS = 2 * 60_000;

// Nothing by which a repository could start a program is left on. Quoted paths are ASCII, whatever their bytes.
const SETTINGS = [
  'core.fsmonitor=false',
  `core.hooksPath=${devNull}`,
  'core.quotePath=true',
  'safe.directory=*',
  'safe.bareRepository=explicit',
].flatMap((setting) => ['-c', setting]);

// A partial clone would otherwise fetch what it lacks, and a look could refresh the index.
const READ_ONLY = { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0' };

// These print nothing and exit with 1 when the answer is "none". From any other command, 1 is a failure.
const QUESTIONS = new Set(['check-ignore', 'config', 'rev-parse', 'symbolic-ref']);

export function gitAt(program: string, cwd: string, variables: NodeJS.ProcessEnv): Git {
  const env = { ...READ_ONLY, ...variables };
  return async (args, input) => {
    const ended = await runProgram(program, [...SETTINGS, ...args], { cwd, env, input, timeoutMs: TIMEOUT_MS });
    const answered = ended.exitCode === 0 || (ended.exitCode === 1 && QUESTIONS.has(args[0] ?? ''));
    // Git's own words are only the cause, which no agent is shown: they can name a hidden file.
    if (ended.stopped || !answered) {
      throw new Error(`git ${args[0]}: ${ended.stopped ?? `exit code ${ended.exitCode}`}`, { cause: ended.stderr });
    }
    return ended.stdout.toString();
  };
}

export const linesOf = (output: string): string[] => output.split('\n').filter(Boolean);
export const asLines = (items: Iterable<string>): string => [...items].map((item) => `${item}\n`).join('');

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The path that git's quoted spelling stands for. Bytes that are not UTF-8 become U+FFFD. */
export function unquote(spelled: string): string {
  if (!spelled.startsWith('"')) return spelled;
  const bytes = spelled
    .slice(1, -1)
    .replace(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
