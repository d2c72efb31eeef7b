import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { searchFailed } from '../messages/files.ts';
import { decodeText, encoderFor } from './encoding.ts';
import { isInside, statOrNothing } from './paths.ts';
import { locate, type Tree } from './tree.ts';

export interface Search {
  /** A real path from the root. */
  readonly path: string;
  readonly query?: string;
  readonly regex?: boolean;
  /** Only a hint that saves work: files whose name does not match this glob can be skipped. */
  readonly name?: string;
}

export interface Hit {
  readonly path: string;
  readonly line?: number;
  readonly text?: string;
}

const TIME_LIMIT = 60_000;
const COMMON_FLAGS = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--null', '--glob=!.git'];
const CONTENT_FLAGS = [
  '--line-number',
  '--with-filename',
  '--no-heading',
  '--max-columns=300',
  '--max-columns-preview',
];

const asBytes = (bytes: Buffer) => `(?-u:${bytes.toString('hex').replace(/../g, '\\x$&')})`;

/** ripgrep reads UTF-8 and UTF-16. To find Japanese text in older files too, it is given their bytes. */
async function literalFlags(query: string): Promise<string[]> {
  if (!/\P{ASCII}/u.test(query)) return ['--fixed-strings', `--regexp=${query}`];
  const forms: Buffer[] = [Buffer.from(query)];
  for (const encoding of ['Shift_JIS', 'EUC-JP'] as const) {
    try {
      forms.push((await encoderFor(encoding, '')).encode(query));
    } catch {
      // No file in that encoding can hold the query.
    }
  }
  return forms.map((bytes) => `--regexp=${asBytes(bytes)}`);
}

async function flagsFor({ query, regex, name }: Search): Promise<string[]> {
  const narrowing = name ? [`--type-add=wanted:${name}`, '--type=wanted'] : [];
  if (query === undefined) return ['--files', ...narrowing];
  return [...CONTENT_FLAGS, ...narrowing, ...(regex ? [`--regexp=${query}`] : await literalFlags(query))];
}

/** Splits ripgrep's output into hits. Only a NUL ends a name, so a name cannot pose as another file's line. */
async function* parseHits(output: AsyncIterable<Buffer>, withText: boolean): AsyncGenerator<Hit[]> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of output) {
    const data = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    const hits: Hit[] = [];
    let start = 0;
    for (let nul = data.indexOf(0); nul >= 0; nul = data.indexOf(0, start)) {
      const end = withText ? data.indexOf('\n', nul) : nul;
      if (end < 0) break;
      // ripgrep's remark about a binary file has no NUL, and would cling to the next name.
      const name = data.toString('utf8', start, nul).replace(/^\.\/[\s\S]*binary file [^\n]*\n(?=\.\/)/, '');
      const path = name.slice('./'.length);
      const colon = withText ? data.indexOf(':', nul) : -1;
      const bytes = data.subarray(colon + 1, end);
      if (!withText) hits.push({ path });
      else
        hits.push({
          path,
          line: Number(data.toString('latin1', nul + 1, colon)),
          text: decodeText(bytes)?.text.trimEnd() ?? '',
        });
      start = end + 1;
    }
    rest = data.subarray(start);
    yield hits;
  }
}

/** Hands each hit to `take`, until that returns false. It skips what git ignores, and follows no symlink. */
export async function searchFiles(
  tree: Tree,
  search: Search,
  signal: AbortSignal,
  take: (hit: Hit) => boolean,
): Promise<void> {
  const { root, draft } = tree;
  const { path } = search;
  if (!draft?.paths.size) return searchIn(root, [path], search, signal, take);
  const isRegular = (file: string) => statOrNothing(join(draft.folder, file))?.isFile();
  const drafted = [...draft.edited].filter((file) => (file === path || isInside(path, file)) && isRegular(file));
  const isPersons = (file: string) => locate(tree, file) === join(root, file);
  await Promise.all([
    statOrNothing(join(root, path)) &&
      searchIn(root, [path], search, signal, (hit) => !isPersons(hit.path) || take(hit)),
    drafted.length > 0 && searchIn(draft.folder, drafted, search, signal, take),
  ]);
}

async function searchIn(
  root: string,
  paths: readonly string[],
  search: Search,
  signal: AbortSignal,
  take: (hit: Hit) => boolean,
): Promise<void> {
  const { rgPath } = await import('@vscode/ripgrep');
  const args = [...COMMON_FLAGS, ...(await flagsFor(search)), '--', ...paths.map((path) => `./${path}`)];
  const child = spawn(rgPath, args, {
    cwd: root,
    env: {},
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
    for await (const hits of parseHits(child.stdout, search.query !== undefined)) if (!hits.every(take)) return;
    // Status 2 with nothing said means a file that could not be opened, which we keep quiet about.
    const status = await ended;
    if (status === null || (status === 2 && /regex|pattern|literal/.test(complaint)))
      throw searchFailed(complaint.trim());
  } finally {
    child.kill();
  }
}
