import { lines, type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { PerformContext, Step } from '../../gate/tool.ts';
import { localBranches } from '../../git/branch.ts';
import { type Reading, readDiff, statusWith } from '../../git/diff.ts';
import { type LoggedCommit, readLog } from '../../git/log.ts';
import { mergeUnderWay } from '../../git/merge.ts';
import { requireCommit } from '../../git/names.ts';
import { nestedChanges } from '../../git/nested.ts';
import { isAmong, type Repository, readHead } from '../../git/repository.ts';
import { readCommit } from '../../git/show.ts';
import { isNestedRepository, type StatusEntry, upstreamOf } from '../../git/status.ts';
import { seenByModel } from '../../messages/changes.ts';
import * as say from '../../messages/git.ts';
import { inDraft } from '../../messages/git-drafts.ts';
import * as mergeSay from '../../messages/git-merge.ts';
import type { Effect } from '../../policy/effects.ts';
import { mayRead, readingIsAlwaysAsked } from '../../policy/visibility.ts';
import { ReplyLines } from '../reading.ts';
import { type GitArguments, inRepository, isOwnSetup, placesOf, shortId } from './common.ts';
import { draftOverlay } from './draft.ts';
import { noteSeenBranch } from './seen-branch.ts';

const COMMITS_SHOWN = 20;
const FILES_SHOWN = 10;
const MESSAGE_LINES_SHOWN = 8;

interface Plan extends Reading {
  isOwnSetup(entry: StatusEntry): boolean;
}

/** Gives the notes on what a list of changed files cannot hold. */
async function notesOn(
  repository: Repository,
  plan: Plan,
  entries: readonly StatusEntry[],
  changed: readonly string[],
) {
  const setup = new Set(entries.filter(plan.isOwnSetup).map(({ path }) => path));
  const isAsked = (path: string) => isAmong(path, plan.paths) && !setup.has(path);
  const nested = (await nestedChanges(repository, entries)).filter(isAsked);
  const readable = nested.filter(plan.mayRead);
  return [
    ...(readable.length > 0 ? [say.changedInNested(readable.map(visibleLine))] : []),
    ...([...changed.filter(isAsked), ...nested].every(plan.mayRead) ? [] : [say.othersNotShown]),
  ];
}

async function status(repository: Repository, plan: Plan, context: PerformContext): Promise<Text> {
  const [{ branch, commit }, entries, branches, merging] = await Promise.all([
    readHead(repository),
    statusWith(repository, plan),
    localBranches(repository),
    mergeUnderWay(repository),
  ]);
  await noteSeenBranch(context, branch);
  const others = branches.filter((name) => name !== branch);
  const files = entries.filter((entry) => !isNestedRepository(entry) && !plan.isOwnSetup(entry));
  const changed = files
    .filter(({ path }) => isAmong(path, plan.paths) && plan.mayRead(path))
    .map(({ code, path }) => `${code} ${visibleLine(path)}`);
  const notes = await notesOn(
    repository,
    plan,
    entries,
    files.map(({ path }) => path),
  );
  const drafted = [...(plan.overlay?.keys() ?? [])].filter(plan.mayRead);
  return lines(
    branch
      ? say.onBranch(branch, commit ? await upstreamOf(repository, branch) : '')
      : say.onNoBranch(shortId(commit ?? '')),
    others.length > 0 && say.otherBranches(others),
    merging !== undefined && mergeSay.mergeUnderWay(shortId(merging)),
    changed.length > 0 ? verbatim(changed.join('\n')) : say.noChanges,
    ...notes,
    drafted.length > 0 && inDraft(drafted),
  );
}

async function diff(repository: Repository, plan: Plan): Promise<Text> {
  const { patch, notShown, changed, entries } = await readDiff(repository, plan, plan.isOwnSetup);
  return lines(
    patch === '' && notShown.length === 0 && say.noChanges,
    notShown.length > 0 && say.notShown(notShown.map(visibleLine)),
    ...(await notesOn(repository, plan, entries, changed)),
    patch !== '' && verbatim(patch),
  );
}

async function show(repository: Repository, plan: Plan): Promise<Text> {
  const { commit, patch, notShown, hidesFiles } = await readCommit(repository, plan);
  return lines(
    commit && verbatim(`${commit.id} ${commit.date} ${commit.author}\n\n${commit.message}\n`),
    notShown.length > 0 && say.contentNotShown(notShown.map(visibleLine)),
    hidesFiles && say.othersNotShown,
    patch !== '' ? verbatim(patch) : notShown.length === 0 && say.noChanges,
  );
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

const READERS = { status, diff, log, show };

/** Makes the step for `status`, `diff`, `log` or `show`, whose reply holds only what the role may read. */
export function readStep(operation: keyof typeof READERS, { paths, ref }: GitArguments): Step<Plan> {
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
        ['diff', 'show'].includes(operation) && !named.includes(path) && readingIsAlwaysAsked(auth, path);
      return {
        effects,
        subject,
        plan: {
          ref: commit,
          paths: named,
          mayRead: (path: string) => mayRead(auth, path) && !heldBack(path),
          isOwnSetup: (entry: StatusEntry) => !named.includes(entry.path) && isOwnSetup(auth, entry),
        },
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
      const whole = await READERS[operation](
        await workspace.repository(),
        { ...plan, overlay: draftOverlay(context) },
        context,
      );
      const reply = new ReplyLines();
      const isWhole = whole[language].split('\n').every((line) => reply.add(line));
      return { text: [...reply.lines, ...(isWhole ? [] : [say.cutShort[language]])].join('\n') };
    },
  };
}
