import * as z from 'zod';
import { visibleLine } from '../base/visible.ts';
import { isAllVisible, type Listed } from '../files/listing.ts';
import type { Hit } from '../files/search.ts';
import { defineTool } from '../gate/define-tool.ts';
import { askSearch } from '../messages/changes.ts';
import { encodingsGuessed, notFound, notRegular } from '../messages/files.ts';
import * as say from '../messages/searching.ts';
import { checkPattern, patternSet } from '../policy/patterns.ts';
import { readingIsAlwaysAsked } from '../policy/visibility.ts';
import { encoding, knownEncoding } from '../steps/encoding-argument.ts';
import { canRead, lookAt, ReplyLines, sight } from '../steps/reading.ts';

/** Makes a test of a glob. With no `/` it matches at any depth; with one it starts at the root or at `folder`. */
function globMatcher(glob: string | undefined, folder: string): (path: string) => boolean {
  if (glob === undefined) return () => true;
  const patterns = patternSet('allow', [glob.includes('/') ? glob : `**/${glob}`]);
  return (path) => patterns.covers(path) || (folder !== '' && patterns.covers(path.slice(folder.length + 1)));
}

/** Picks the part of a glob that ripgrep reads as we do. A name with no star may be a folder's, and gives no hint. */
function nameHint(glob: string): string | undefined {
  const name = glob.slice(glob.lastIndexOf('/') + 1);
  if (!name.includes('*') || name.includes('**') || glob.includes('{')) return undefined;
  return /^[\w.*-]+$/.test(name) ? name : /\.\w+$/.exec(name)?.[0].replace('.', '*.');
}

function lineOf({ path, line, text, isContext }: Hit): string {
  const mark = isContext ? '-' : ':';
  return line === undefined ? visibleLine(path) : `${visibleLine(path)}${mark}${line}${mark} ${text}`;
}

const inOrder = (a: Hit, b: Hit) => (a.path === b.path ? (a.line ?? 0) - (b.line ?? 0) : a.path < b.path ? -1 : 1);

const spelled = ({ path, type }: Listed) => visibleLine(path) + (type === 'folder' ? '/' : '');

/** Finds files by name and lines by content, among what the role may read. */
export const fsSearch = defineTool({
  name: 'fs_search',
  readOnly: true,
  offeredTo: canRead,
  description: () =>
    'Finds files by name (glob), lines by content (query), or both. It skips binary files (in a folder, also UTF-16 with no BOM), what git ignores and what you may not read.',
  schema: {
    glob: z.string().min(1).optional().describe('Such as "*.ts" or "src/**/index.*".'),
    query: z.string().min(1).max(10_000).optional().describe('Text to find. It may span lines.'),
    regex: z.boolean().optional().describe('Take the query as a regular expression; (?i) ignores case.'),
    path: z.string().optional().describe('The folder or file to search. The default is the project root.'),
    context: z.int().min(0).max(20).optional().describe('Lines to show around each match.'),
    files_only: z.boolean().optional().describe('Only name the files that match.'),
    limit: z.int().min(1).optional().describe('The most matches to return.'),
    include_ignored: z.boolean().optional().describe('Also search what git ignores.'),
    encoding,
  },

  prepare({ path = '.', include_ignored: includeIgnored, ...search }, context) {
    if (search.glob === undefined && search.query === undefined) throw say.needsGlobOrQuery();
    if (search.query?.includes('\0')) throw say.nulInQuery();
    if (search.glob !== undefined) checkPattern(search.glob);
    const previews = (['glob', 'query'] as const).flatMap((title) => {
      const body = search[title];
      return body === undefined ? [] : [{ kind: 'text', title, body } as const];
    });
    const { auth } = context;
    const terms = { ...search, includeIgnored, encoding: knownEncoding(search.encoding) };
    const action = lookAt(context, { kind: 'list', path, ask: askSearch, previews }, terms);
    const searched = action.plan.path;
    const askedSeparately = (file: string) =>
      search.query !== undefined &&
      file !== searched &&
      readingIsAlwaysAsked(auth, file) &&
      !readingIsAlwaysAsked(auth, searched, true);
    const { shows, isOnlyIgnored } = sight(context);
    const visible = (item: Listed) => shows(item) && (item.type === 'folder' || !askedSeparately(item.path));
    return { ...action, plan: { ...action.plan, visible, isOnlyIgnored } };
  },

  async perform({ plan }, { workspace, language, signal, accessAdvice }) {
    const target = workspace.stat(plan.path);
    if (!target) throw notFound(plan.label);
    if (!target.isDirectory() && !target.isFile()) throw notRegular(plan.label);

    const matchesGlob = globMatcher(plan.glob, plan.path);
    let last = { path: '', shown: false };
    // Hidden hits do not count toward the limit, so not even the cut tells that there are any.
    const wants = (path: string) => {
      if (path !== last.path) last = { path, shown: matchesGlob(path) && plan.visible({ path, type: 'file' }) };
      return last.shown;
    };
    let reply = new ReplyLines();
    const found = new Map<string, Hit>();
    const met = new Set<string>();
    const take = (match: Hit) => {
      const hit = plan.files_only ? { path: match.path, guessed: match.guessed } : match;
      const key = `${hit.line}:${hit.path}`;
      met.add(hit.path);
      if (!found.has(key) && !reply.add(lineOf(hit))) return false;
      found.set(key, hit);
      return true;
    };
    do {
      [reply, last] = [new ReplyLines(), { path: '', shown: false }];
      found.clear();
      await workspace.search({ ...plan, wants, name: nameHint(plan.glob ?? '') }, signal, take);
    } while (await workspace.learnIgnored([...met]));

    // ripgrep finds files in no fixed order.
    const hits = [...found.values()].sort(inOrder);
    const beyond = hits.filter(({ isContext }) => !isContext)[plan.limit ?? hits.length];
    reply.lines = hits.slice(0, beyond && hits.indexOf(beyond)).map(lineOf);
    const guesses = new Map(hits.flatMap(({ path, guessed }) => (guessed ? [[path, guessed] as const] : [])));
    const inVain = hits.length === 0 && target.isDirectory();
    // This hint does not depend on the query, or it could be used to probe what is hidden.
    const skipped = inVain ? await workspace.skippedBySearch(plan.path) : [];
    const items = (skipped ?? []).map(
      (path): Listed => ({ path: path.replace(/\/$/, ''), type: path.endsWith('/') ? 'folder' : 'file' }),
    );
    await workspace.learnIgnored(items.map(({ path }) => path));
    const ignored = items.filter(plan.isOnlyIgnored).map(({ path }) => path);
    const named = items.filter((item) => plan.visible(item) && !ignored.includes(item.path));
    const notes = [
      beyond !== undefined && say.beyondLimit,
      guesses.size > 0 && encodingsGuessed([...guesses]),
      inVain &&
        !plan.includeIgnored &&
        (skipped ? named.length > 0 && say.ignoredWereSkipped(named.map(spelled)) : say.ignoredWereSkipped()),
      (ignored.length > 0 && accessAdvice({ read_paths: ignored })) ?? false,
      inVain && plan.query !== undefined && say.binaryWereSkipped,
      hits.length === 0 && !plan.encoding && /\P{ASCII}/u.test(plan.query ?? '') && say.guessMayMiss,
      // Neither the query nor the glob has a say in this, or they could be used to probe what is hidden.
      target.isDirectory() && !isAllVisible(workspace.tree, plan.path, plan.visible) && say.someNotSearched,
    ];
    return {
      text: reply.text(language, say.nothingFound, notes),
      logged: { glob: plan.glob, query: plan.query?.slice(0, 200) },
    };
  },
});
