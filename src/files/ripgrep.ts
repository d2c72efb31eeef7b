import { spawn } from 'node:child_process';
import { searchFailed, searchTimedOut } from '../messages/searching.ts';

/** Takes one record of ripgrep's output: a file's name, and with `withLines` what it printed after it. */
export type OnRecord = (path: string, rest: Buffer) => boolean;

export interface RipgrepRun {
  readonly folder: string;
  /** Lists what to search, from `folder`. */
  readonly paths: readonly string[];
  readonly flags: readonly string[];
  readonly withLines: boolean;
  readonly signal: AbortSignal;
}

const TIME_LIMIT = 60_000;
const PATHS_PER_RUN = 500;
const COMMON_FLAGS = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--null', '--glob=!.git'];
const LINE_FLAGS = ['--line-number', '--column', '--with-filename', '--no-heading', '--no-context-separator'];

/** Reads ripgrep's output. Only a NUL ends a name, so a name cannot pose as another file's line. */
async function readRecords(output: AsyncIterable<Buffer>, withLines: boolean, take: OnRecord): Promise<boolean> {
  let held: Buffer[] = [];
  for await (const chunk of output) {
    held.push(chunk);
    if (withLines && !chunk.includes('\n')) continue;
    const data = Buffer.concat(held);
    let start = 0;
    for (let nul = data.indexOf(0); nul >= 0; nul = data.indexOf(0, start)) {
      const end = withLines ? data.indexOf('\n', nul) : nul;
      if (end < 0) break;
      // ripgrep's remark about a binary file has no NUL, and would cling to the next name.
      const name = data.toString('utf8', start, nul).replace(/^\.\/[\s\S]*binary file [^\n]*\n(?=\.\/)/, '');
      if (!take(name.slice('./'.length), data.subarray(nul + 1, end))) return false;
      start = end + 1;
    }
    held = [data.subarray(start)];
  }
  return true;
}

async function runOnce({ folder, paths, flags, withLines, signal }: RipgrepRun, take: OnRecord): Promise<boolean> {
  const { rgPath } = await import('@vscode/ripgrep');
  const args = [...COMMON_FLAGS, ...(withLines ? LINE_FLAGS : []), ...flags, '--', ...paths.map((path) => `./${path}`)];
  // These say where the person's own list of ignored files is.
  const { HOME, XDG_CONFIG_HOME } = process.env;
  const child = spawn(rgPath, args, {
    cwd: folder,
    env: { HOME, XDG_CONFIG_HOME },
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
    timeout: TIME_LIMIT,
  });
  let complaint = '';
  child.stderr.on('data', (chunk) => {
    complaint += chunk;
  });
  const ended = new Promise<number | null>((resolve) => {
    child.on('close', resolve);
    child.on('error', (error) => {
      complaint += error.message;
      resolve(null);
    });
  });
  try {
    if (!(await readRecords(child.stdout, withLines, take))) return false;
    const status = await ended;
    if (status === null && complaint === '') throw searchTimedOut();
    // Status 2 with nothing said means a file that could not be opened, which we keep quiet about.
    if (status === null || (status === 2 && /regex|pattern|literal|encoding/.test(complaint)))
      // What ripgrep then advises is about its own flags, which the tool lacks.
      throw searchFailed(complaint.replace(/^Consider [\s\S]*/m, '').trim());
    return true;
  } finally {
    child.kill();
  }
}

/** Hands each record to `take`. False, if `take` stopped it by returning false. */
export async function ripgrep(run: RipgrepRun, take: OnRecord): Promise<boolean> {
  for (let start = 0; start < run.paths.length; start += PATHS_PER_RUN) {
    if (!(await runOnce({ ...run, paths: run.paths.slice(start, start + PATHS_PER_RUN) }, take))) return false;
  }
  return true;
}
