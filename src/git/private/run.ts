import { ANY_OWNER, NO_FETCH, tryGit } from '../run.ts';

/** Runs git in one repository, and returns what it printed. */
export type Git = (args: readonly string[], input?: string) => Promise<string>;

// These print nothing and exit with 1 when the answer is "none". From any other command, 1 is a failure.
const QUESTIONS = new Set(['check-ignore', 'config', 'rev-parse', 'symbolic-ref']);

/** Gives the git that builds private repositories. It quotes paths, so they are ASCII whatever their bytes. */
export function gitAt(root: string, top: string, variables: NodeJS.ProcessEnv = {}): Git {
  const place = { root, top, variables: { ...NO_FETCH, GIT_LITERAL_PATHSPECS: '0', ...variables } };
  return async (args, input) => {
    const { exitCode, stdout, stderr } = await tryGit(place, args, {
      input,
      settings: ['core.quotePath=true', ANY_OWNER],
    });
    if (exitCode === 0 || (exitCode === 1 && QUESTIONS.has(args[0] ?? ''))) return stdout.toString();
    // Git's own words are only the cause, which no agent is shown: they can name a hidden file.
    throw new Error(`git ${args[0]}: exit code ${exitCode}`, { cause: stderr });
  };
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Returns the path that git's quoted spelling stands for. Bytes that are not UTF-8 become U+FFFD. */
export function unquote(spelled: string): string {
  if (!spelled.startsWith('"')) return spelled;
  const bytes = spelled
    .slice(1, -1)
    .replace(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
