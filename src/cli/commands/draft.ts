import { relative, resolve, sep } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { Problem } from '../../base/problem.ts';
import { plainLines } from '../../base/question.ts';
import { verbatim } from '../../base/text.ts';
import { visibleBlock } from '../../base/visible.ts';
import { mergeOnto } from '../../draft/merge.ts';
import type { FileChange } from '../../files/change.ts';
import { isInside } from '../../files/paths.ts';
import { patchOf } from '../../git/patch.ts';
import { inboxNeedsTerminal, settledElsewhere } from '../../messages/asking.ts';
import { leftAsIs } from '../../messages/cli.ts';
import * as words from '../../messages/draft-commands.ts';
import { branchOrFiles } from '../../messages/git-drafts.ts';
import { answerDraft, finishAnswers, lookAtDraft } from '../../review/by-person.ts';
import { describeDraft } from '../../review/describe.ts';
import { DAYS_IN_BIN, discardDraft } from '../../review/discard.ts';
import { requireAsShown, whatIsShown } from '../../review/ground.ts';
import { partsAt } from '../../review/selection.ts';
import { tryDraft } from '../../review/trial.ts';
import { quoteWords } from '../../shell/quote.ts';
import { draftEdits } from '../../store/drafts.ts';
import { reviewTerms } from '../../store/reviews.ts';
import { type DraftSummary, listDrafts, requireDraft } from '../../tasks/drafts.ts';
import { aside } from '../../terminal/aside.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';
import { withInstallShown } from '../../terminal/install-progress.ts';
import { renderPreviews, renderRequest } from '../../terminal/question.ts';
import { reviewInTerminal, shownOf } from '../../terminal/review.ts';
import { stopSignal } from '../../terminal/serving.ts';
import { print } from '../../terminal/style.ts';
import { treeOf } from '../../workspace/parts.ts';

interface Only {
  readonly only?: string[];
}

const INTERRUPTED = 130;

/** No command shows or changes a draft whose answer is only waiting for a process to carry it out. */
const caughtUp =
  <Options>(handler: Handler<Options>): Handler<Options> =>
  async (invocation) => {
    for (const ending of await finishAnswers(invocation.project)) aside(invocation, ending);
    return handler(invocation);
  };

/** In a terminal, an agent's bytes must not be taken for its controls. A pipe gets them as they are. */
function agentOutput(): (bytes: Buffer) => void {
  const decoder = new StringDecoder();
  return (bytes) => void process.stdout.write(process.stdout.isTTY ? visibleBlock(decoder.write(bytes)) : bytes);
}

const chosenPaths = ({ options, project: { root } }: Invocation<Only>) =>
  options.only?.map((path) => relative(root, resolve(root, path)).split(sep).join('/'));

const toJson = ({ id, role, state, files, declined, updated, task }: DraftSummary) => ({
  ...{ id, role, state, files, declined },
  parent: task.parent,
  time: new Date(updated).toISOString(),
});

export const list = caughtUp(({ project, options, say, json }) => {
  const drafts = listDrafts(project.store);
  if (options.json) return json(drafts.map(toJson));
  if (drafts.length === 0) say(words.noDrafts);
  for (const draft of drafts) say(words.draftLine(draft));
});

export const show = caughtUp(async ({ args: [id = ''], project, options, language, json }) => {
  const { store } = project;
  const seen = await whatIsShown(project, id);
  const look = await lookAtDraft(project, id);
  const { question, request } = look;
  await seen.record();
  if (!options.json) return print(renderRequest(shownOf(look), { language, whole: true }).text);
  json({
    ...toJson(requireDraft(store, id)),
    ...plainLines(question, language),
    request: request ? `${request.id}.${request.serial}` : null,
    checks: question.review?.checks,
    commands: question.review?.commands,
    preview: renderPreviews(question.previews, { language, plain: true }).text,
  });
});

export const review = caughtUp(async ({ args: [id = ''], project, language, say }) => {
  if (!process.stdin.isTTY) throw new Problem('no_terminal', inboxNeedsTerminal);
  const ending = await reviewInTerminal(project, await lookAtDraft(project, id), { language });
  say(typeof ending === 'symbol' ? leftAsIs : (ending?.text ?? settledElsewhere));
  return typeof ending === 'object' && ending.failed ? 1 : 0;
});

/** Git knows no folders, and of a file's mode only whether it is executable. */
function isBeyondGit({ path, before, after }: FileChange, all: readonly FileChange[]): boolean {
  if (after?.type === 'folder') return before?.type === 'folder' || !all.some((other) => isInside(path, other.path));
  return before?.type === 'file' && after?.type === 'file' && ((before.mode ^ after.mode) & ~0o111) !== 0;
}

export const diff = caughtUp(async (invocation) => {
  const { args, project } = invocation;
  const { id } = requireDraft(project.store, args[0] ?? '');
  const seen = await whatIsShown(project, id);
  // Against the person's files as they are now, or it would not apply to them.
  const { edits, conflicts } = await mergeOnto(treeOf(project.root), draftEdits(project.store, id));
  agentOutput()(await patchOf(project.root, [...edits, ...conflicts]));
  await seen.record();
  const leftOut = new Set(edits.filter((edit) => isBeyondGit(edit, edits)).map(({ path }) => path));
  if (leftOut.size > 0) aside(invocation, words.patchLeavesOut([...leftOut]));
  if (conflicts.length > 0) aside(invocation, words.patchConflicts(conflicts.map(({ path }) => path)));
});

export const apply = caughtUp<Only & { branch?: string; files?: boolean }>(async (invocation) => {
  const { args, options, project, say } = invocation;
  if (options.branch !== undefined && options.files) throw new Problem('invalid_arguments', branchOrFiles);
  const { store } = project;
  const look = await lookAtDraft(project, args[0] ?? '');
  const { draft, request } = look;
  const only = chosenPaths(invocation);
  const terms = async () =>
    request ? reviewTerms(store, request.serial) : (await describeDraft(project, draft)).terms;
  const parts = only && partsAt((await terms()).files, only, 'land', draft);
  await requireAsShown(project, draft, only);
  const { text, failed } = await withInstallShown(
    project,
    invocation.language,
    answerDraft(project, { ...look, branch: options.files ? null : options.branch }, { choice: 'yes', parts }),
  );
  say(text);
  return failed ? 1 : 0;
});

export const discard = caughtUp<Only>(async (invocation) => {
  const { args, project, say } = invocation;
  const { id, paths } = await discardDraft(project, args[0] ?? '', chosenPaths(invocation));
  say(words.discarded(paths, id, DAYS_IN_BIN));
});

export const run = caughtUp(async (invocation) => {
  const [id = '', ...given] = invocation.args.map(String);
  const { status, text, exit_code } = await tryDraft(invocation.project, id, {
    // As with `sh -c`, one word is a whole command line.
    command: given.length === 1 ? given.join() : quoteWords(given),
    stop: stopSignal(),
    onOutput: agentOutput(),
    onNote: (note) => aside(invocation, note),
  });
  aside(invocation, verbatim(text));
  return status === 'done' ? (exit_code ?? INTERRUPTED) : 1;
});
