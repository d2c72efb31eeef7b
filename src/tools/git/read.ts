import { lines, type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Step } from '../../gate/tool.ts';
import { localBranches } from '../../git/branch.ts';
import { type Reading, readDiff, statusWith } from '../../git/diff.ts';
import { type LoggedCommit, readLog } from '../../git/log.ts';
import { requireCommit } from '../../git/names.ts';
import { isAmong, type Repository, readHead } from '../../git/repository.ts';
import { isNestedRepository, upstreamOf } from '../../git/status.ts';
import { seenByModel } from '../../messages/changes.ts';
import * as say from '../../messages/git.ts';
import { inDraft } from '../../messages/git-drafts.ts';
import type { Effect } from '../../policy/effects.ts';
import { mayRead, readingIsAlwaysAsked } from '../../policy/visibility.ts';
import { ReplyLines } from '../reading.ts';
import { type GitArguments, inRepository, placesOf, shortId } from './common.ts';
import { draftOverlay } from './draft.ts';

const COMMITS_SHOWN = 20;
const FILES_SHOWN = 10;
const MESSAGE_LINES_SHOWN = 8;

async function status(repository: Repository, reading: Reading): Promise<Text> {
  const [{ branch, commit }, entries, branches] = await Promise.all([
    readHead(repository),
    statusWith(repository, reading),
    localBranches(repository),
  ]);
  const others = branches.filter((name) => name !== branch);
  const changed = entries
    .filter((entry) => !isNestedRepository(entry) && isAmong(entry.path, reading.paths) && reading.mayRead(entry.path))
    .map(({ code, path }) => `${code} ${visibleLine(path)}`);
  const drafted = [...(reading.overlay?.keys() ?? [])].filter(reading.mayRead);
  return lines(
    branch
      ? say.onBranch(branch, commit ? await upstreamOf(repository, branch) : '')
      : say.onNoBranch(shortId(commit ?? '')),
    others.length > 0 && say.otherBranches(others),
    changed.length > 0 ? verbatim(changed.join('\n')) : say.noChanges,
    drafted.length > 0 && inDraft(drafted),
  );
}

async function diff(repository: Repository, reading: Reading): Promise<Text> {
  const { patch, notShown } = await readDiff(repository, reading);
  if (patch === '' && notShown.length === 0) return say.noChanges;
  return lines(notShown.length > 0 && say.notShown(notShown.map(visibleLine)), patch !== '' && verbatim(patch));
}

function entryOf({ id, date, author, message, files }: LoggedCommit): string {
  const firstOf = (all: readonly string[], most: number) =>
    all.length > most ? [...all.slice(0, most), `… +${all.length - most}`] : all;
  const [subject = '', ...body] = message.split('\n').filter(Boolean);
  const names = files.map(({ letter, path }) => `${letter} ${visibleLine(path)}`);
  const details = [...firstOf(body, MESSAGE_LINES_SHOWN), ...firstOf(names, FILES_SHOWN)];
  return [`${shortId(id)} ${date} ${author}: ${subject}`, ...details].join('\n  ');
}

async function log(repository: Repository, reading: Reading): Promise<Text> {
  const commits = await readLog(repository, reading, COMMITS_SHOWN + 1);
  if (commits.length === 0) return say.noCommits;
  const next = commits[COMMITS_SHOWN];
  return lines(
    verbatim(commits.slice(0, COMMITS_SHOWN).map(entryOf).join('\n')),
    next && say.olderCommits(shortId(next.id)),
  );
}

const READERS = { status, diff, log };

export function readStep(operation: keyof typeof READERS, { paths, ref }: GitArguments): Step<Reading> {
  return {
    async prepare(context) {
      const places = placesOf(context, paths);
      const effects: Effect[] = [
        { kind: 'git', operation },
        ...places.map((place) => ({ kind: place.isFolder ? ('list' as const) : ('read' as const), place })),
      ];
      const commit =
        ref === undefined
          ? undefined
          : await inRepository(context, effects, (repository) => requireCommit(repository, ref));
      const subject = ['git', operation, ...(ref ? [ref] : []), ...places.map(({ label }) => label)].join(' ');
      const { auth } = context;
      const named = places.flatMap(({ real }) => real ?? []);
      // A file that is asked about at each read shows its text only when it was named, and so was asked about.
      const heldBack = (path: string) =>
        operation === 'diff' && !named.includes(path) && readingIsAlwaysAsked(auth, path);
      return {
        effects,
        subject,
        plan: { ref: commit, paths: named, mayRead: (path: string) => mayRead(auth, path) && !heldBack(path) },
        describe: () => ({
          summary: say.askToSee(operation),
          risks: [seenByModel],
          scope: say.readingScope,
          previews: [{ kind: 'command', title: '', body: subject }],
        }),
      };
    },

    async perform({ plan }, context) {
      const { workspace, language } = context;
      const whole = await READERS[operation](await workspace.repository(), { ...plan, overlay: draftOverlay(context) });
      const reply = new ReplyLines();
      const isWhole = whole[language].split('\n').every((line) => reply.add(line));
      return { text: [...reply.lines, ...(isWhole ? [] : [say.cutShort[language]])].join('\n') };
    },
  };
}
