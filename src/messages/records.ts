import { compose, listOf, plural, someOf, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What was done, in the words that the page, the terminal and `task_status` share.

export const OUTCOMES = {
  done: text('done', '完了'),
  declined: text('declined', '見送り'),
  expired: text('expired', '期限切れ'),
  denied: text('denied', '拒否'),
  failed: text('failed', '失敗'),
  withdrawn: text('withdrawn', '取り下げ'),
  error_exit: text('error exit', 'エラー終了'),
  check_failed: text('check failed', '確認で失敗'),
  unchecked: text('unchecked', '未確認'),
  running: text('running', '実行中'),
  waiting: text('waiting', '返事待ち'),
  interrupted: text('interrupted', '中断'),
};

export const exitCode = (code: number) => text(`exit ${code}`, `終了コード ${code}`);
const byGrant = text('by a grant', 'まとめて許可済み');
export const UNDONE_MARKS = { all: text('undone', '元に戻し済み'), some: text('partly undone', '一部を元に戻し済み') };
export const unattended = text('no agent on it', '担当者不在');
export const noteMasked = text('possible secrets masked', '秘密情報らしき箇所は伏せています');
export const outOfDate = text('out of date', '変更前の結果');

const FATES = {
  waiting: text('waiting in a draft', '下書きで反映待ち'),
  landed: text('landed', '反映済み'),
  undone: UNDONE_MARKS.all,
  dropped: text('dropped', '見送り済み'),
  discarded: text('discarded', '破棄済み'),
  gone: text('no longer in the draft', '下書きに残っていません'),
};
type Fate = keyof typeof FATES;

/** What became of changes to a draft. Where they went different ways, each way is told as a part. */
export function fateMarks(fates: readonly Fate[] = []): Text[] {
  const ways = [...new Set(fates)]
    .filter((fate, _, all) => fate !== 'gone' || all.length === 1)
    .map((fate) => FATES[fate]);
  return ways.length > 1 ? ways.map(({ en, ja }) => text(`partly ${en}`, `一部は${ja}`)) : ways;
}

interface Marked {
  readonly granted?: boolean;
  readonly undone?: keyof typeof UNDONE_MARKS;
  readonly fates?: readonly (readonly [string, readonly Fate[]])[];
  readonly dropped_paths?: readonly string[];
  readonly left_paths?: readonly string[];
  readonly commands_seen?: boolean;
}

/** What a call's row says after its subject: how it was allowed, what a review left out, and what became of it. */
export function marksOf({ granted, undone, fates = [], dropped_paths, left_paths, commands_seen }: Marked): Text[] {
  const [dropped, left] = [dropped_paths, left_paths].map((paths) => paths && someOf(paths, 3));
  return [
    granted && byGrant,
    commands_seen === false && text('commands not seen', '中のコマンドは記録なし'),
    dropped && text(`dropped: ${dropped.en}`, `見送り：${dropped.ja}`),
    left && text(`left in the draft: ${left.en}`, `下書きに残す：${left.ja}`),
    ...fateMarks(fates.flatMap(([, ofFile]) => ofFile)),
    undone && UNDONE_MARKS[undone],
  ].filter((mark) => !!mark);
}

interface Call {
  readonly tool: string;
  readonly subject?: string;
  readonly changed?: readonly string[];
  readonly moved?: readonly (readonly [string, string])[];
  readonly [field: string]: unknown;
}

/** Each file that a call changed, with a move as one. */
export function changedNames({ changed = [], moved = [] }: Call): string[] {
  const ends = new Set(moved.flat());
  return [...changed.filter((path) => !ends.has(path)), ...moved.map((move) => move.join(' → '))];
}

/** The log keeps a subject in English. */
function translated({ tool, subject = '', targets, about }: Call): Text {
  // The subject of `revoke` and `reopen` is an id.
  if (about) return compose((language) => `${(about as Text)[language]} (${subject})`);
  const [from, to] = (targets as { paths?: string[] } | undefined)?.paths ?? [];
  if (tool === 'fs_move' && to !== undefined) return verbatim(`${from} → ${to}`);
  if (tool === 'connect') return text(subject, subject.replace(/^published (.*)/, '$1 を公開'));
  if (tool === 'shell_exec' || tool === 'job') return verbatim(subject);
  return text(subject, subject.replace(/ and (\d+) more$/, ' ほか $1 件').replace(/^draft (\w+)$/, '下書き $1'));
}

/** What a logged call was about, escaped. A search's subject is only where it looked, so what it sought is added. */
export function subjectOf(call: Call): Text {
  const namesFiles = call.changed && !['shell_exec', 'job', 'task_report', 'fs_move'].includes(call.tool);
  const subject = namesFiles ? someOf(changedNames(call)) : translated(call);
  const query = typeof call.query === 'string' ? JSON.stringify(call.query) : undefined;
  return compose((language) => visibleLine([subject[language], call.glob, query].filter(Boolean).join('  ')));
}

export const CHANGES = {
  added: text('new', '新規'),
  deleted: text('deleted', '削除'),
  moved: text('moved', '移動'),
  modified: text('edited', '編集'),
};

export function fileLine(file: {
  path: string;
  from?: string;
  change: keyof typeof CHANGES;
  added: number;
  removed: number;
  fates?: readonly Fate[];
}) {
  const { path, from, change, added, removed, fates } = file;
  const counts =
    change !== 'deleted' && (change !== 'moved' || added + removed > 0) && verbatim(`+${added} −${removed}`);
  const notes = listOf([change !== 'modified' && CHANGES[change], counts, ...fateMarks(fates)]);
  return compose((language) => `${visibleLine(from === undefined ? path : `${from} → ${path}`)} (${notes[language]})`);
}

const CHECK_STATES: Readonly<Record<string, Text>> = {
  ...OUTCOMES,
  outdated: outOfDate,
  not_run: text('not run', '未実行'),
};

/** `status` is a check's, or a call's outcome. */
export function runResult(status: string, code: number | undefined): Text {
  const ranToEnd = code !== undefined && (status === 'done' || status === 'error_exit');
  return listOf([code !== undefined && exitCode(code), !ranToEnd && (CHECK_STATES[status] ?? OUTCOMES.failed)]);
}

export const gitLine = ({ subject, commit, url }: { subject: string; commit?: string; url?: string }) =>
  `${subject} (${url ?? commit?.slice(0, 7)})`;

export const commandsLeftOut = (count: number) =>
  text(`and ${plural(count, 'earlier command')}`, `ほかに、以前のコマンドが ${count} 件`);

export const sharedDraft = (draft: string) =>
  text(
    `It works in the draft of task ${draft}, and its changes land with that.`,
    `タスク ${draft} の下書きの上で作業しているため、変更はそのタスクと一緒に反映されます。`,
  );

export const pruned = text(
  'Some of its changes are too old for the journal, and are missing here. The log still names their files.',
  '保存期間を過ぎた変更は、ここには含まれません。ファイル名は履歴に残っています。',
);

export const limitOfTask = (task: string) => text(`the limit of task ${task}`, `タスク ${task} の上限`);
export const ownWork = (role: string) => text(`Work of ${role}, with no handoff`, `${role} の作業（引き継ぎなし）`);
