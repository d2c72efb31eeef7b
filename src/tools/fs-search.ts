import * as z from 'zod';
import { visibleLine } from '../base/visible.ts';
import type { Hit } from '../files/search.ts';
import { askSearch } from '../messages/changes.ts';
import * as say from '../messages/files.ts';
import { checkPattern, patternSet } from '../policy/patterns.ts';
import { mayRead, readingIsAlwaysAsked } from '../policy/visibility.ts';
import { defineTool } from './define.ts';
import { canRead, lookAt, ReplyLines } from './reading.ts';

/** A glob with no `/` matches a name at any depth. One with a `/` starts at the root, or at the folder searched. */
function globMatcher(glob: string | undefined, folder: string): (path: string) => boolean {
  if (glob === undefined) return () => true;
  const patterns = patternSet('allow', [glob.includes('/') ? glob : `**/${glob}`]);
  return (path) => patterns.covers(path) || (folder !== '' && patterns.covers(path.slice(folder.length + 1)));
}

/** The part of a glob that ripgrep reads just as we do. A name with no star may be a folder's, and gives no hint. */
function nameHint(glob: string): string | undefined {
  const name = glob.slice(glob.lastIndexOf('/') + 1);
  if (!name.includes('*') || name.includes('**') || glob.includes('{')) return undefined;
  return /^[\w.*-]+$/.test(name) ? name : /\.\w+$/.exec(name)?.[0].replace('.', '*.');
}

export const fsSearch = defineTool({
  name: 'fs_search',
  readOnly: true,
  offeredTo: canRead,
  description: () =>
    'Finds files by name (glob), lines by content (query), or both. It skips what git ignores and what you may not read.',
  schema: {
    glob: z.string().min(1).optional().describe('Such as "*.ts" or "src/**/index.*".'),
    query: z.string().min(1).max(10_000).optional().describe('Text to find, within one line.'),
    regex: z.boolean().optional().describe('Take the query as a regular expression; (?i) ignores case.'),
    path: z.string().optional().describe('The folder or file to search. The default is the project root.'),
  },

  prepare({ path = '.', ...search }, context) {
    if (search.glob === undefined && search.query === undefined) throw say.needsGlobOrQuery();
    if (search.glob !== undefined) checkPattern(search.glob);
    const previews = (['glob', 'query'] as const).flatMap((title) => {
      const body = search[title];
      return body === undefined ? [] : [{ kind: 'text', title, body } as const];
    });
    const { auth } = context;
    const action = lookAt(context, { kind: 'list', path, ask: askSearch, previews }, search);
    const searched = action.plan.path;
    const askedSeparately = (file: string) =>
      search.query !== undefined &&
      file !== searched &&
      readingIsAlwaysAsked(auth, file) &&
      !readingIsAlwaysAsked(auth, searched, true);
    const visible = (file: string) => mayRead(auth, file) && !askedSeparately(file);
    return { ...action, plan: { ...action.plan, visible } };
  },

  async perform({ plan }, { workspace, language, signal }) {
    const target = workspace.stat(plan.path);
    if (!target) throw say.notFound(plan.label);
    if (!target.isDirectory() && !target.isFile()) throw say.notRegular(plan.label);

    const matchesGlob = globMatcher(plan.glob, plan.path);
    let last = { path: '', shown: false };
    const reply = new ReplyLines();
    // Hidden hits do not count toward the limit, so not even the cut tells that there are any.
    const take = ({ path, line, text }: Hit) => {
      if (path !== last.path) last = { path, shown: matchesGlob(path) && plan.visible(path) };
      return !last.shown || reply.add(line === undefined ? visibleLine(path) : `${visibleLine(path)}:${line}: ${text}`);
    };
    await workspace.search({ ...plan, name: nameHint(plan.glob ?? '') }, signal, take);

    // ripgrep finds files in no fixed order. The sort is stable, so each file's lines stay in theirs.
    const fileOf = (line: string) => (plan.query === undefined ? line : line.slice(0, line.indexOf(':')));
    reply.lines.sort((a, b) => (fileOf(a) < fileOf(b) ? -1 : Number(fileOf(a) > fileOf(b))));
    return {
      text: reply.text(language, say.nothingFound),
      logged: { glob: plan.glob, query: plan.query?.slice(0, 200) },
    };
  },
});
