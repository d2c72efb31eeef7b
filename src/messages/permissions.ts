import { compose, listOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What is in force: grants, noes, and what each role may do.

export const noSuchRefusal = (id: string) =>
  text(
    `I remember no refusal with the id ${id}. \`duckgate reopen\` lists them.`,
    `${id} という見送りの記録はありません。一覧は \`duckgate reopen\` で見られます。`,
  );
export const reopened = (id: string) =>
  text(
    `The no to ${id} is lifted. The agent may ask again.`,
    `${id} の見送りを取り消しました。エージェントはもう一度確認できます。`,
  );
export const noRefusals = text('No refusal is in force.', '有効な見送りはありません。');
export const noGrants = text('No grant is in force.', 'まとめて許可しているものはありません。');
export const noSuchGrant = (id: string) =>
  text(
    `There is no grant ${id}. \`duckgate grants\` lists them.`,
    `${id} という許可はありません。一覧は \`duckgate grants\` で見られます。`,
  );
export const revoked = (id: string) =>
  text(
    `Grant ${id} is revoked. I'll ask again from now on.`,
    `${id} の許可を取り消しました。次からはまた確認しますね。`,
  );

export function revokedButCovered(id: string, others: readonly { id: string; label: Text }[]): Text {
  const named = listOf(
    others.map((other) => compose((language) => `${visibleLine(other.label[language])} (${other.id})`)),
  );
  return text(
    `Grant ${id} is revoked, but I still won't ask about what another grant covers: ${named.en}.`,
    `${id} の許可を取り消しました。ただし、別の許可が残っているため、${named.ja} は引き続き確認なしで行います。`,
  );
}

export const accessRevoked = (id: string) =>
  text(
    `Access ${id} is revoked. What it allowed is denied again, unless the policy or other access allows it.`,
    `${id} で追加した権限を取り消しました。ポリシーやほかの追加分で許可されていない操作は、再び拒否します。`,
  );

export const editsWait = (file: string) =>
  text(
    `${file} has edits that are not accepted yet. What they narrow holds now; the rest waits for \`duckgate policy accept\`.`,
    `${file} に未承認の編集があります。権限を狭める部分はすでに有効で、それ以外は \`duckgate policy accept\` で承認すると有効になります。`,
  );

export const alsoMustFit = text(
  'An edit of the policy narrows that already, so an action must also fit this:',
  'ポリシーの編集で権限が狭まっているため、操作は次の範囲にも収まる必要があります。',
);

export function refusalLine(no: { id: string; about: Text; added?: number; removed?: number; purpose?: string }): Text {
  const { id, about, added, removed, purpose } = no;
  const rest = [added !== undefined && `+${added} −${removed}`, purpose && `"${visibleLine(purpose.slice(0, 200))}"`];
  return compose((language) => [id, about[language], ...rest].filter(Boolean).join('  '));
}

export const PERMISSIONS = {
  mode: text('How much I ask', '確認の範囲'),
  changeMode: text(
    '`duckgate mode MODE` changes it. No mode widens the policy.',
    '`duckgate mode MODE` で変更できます。どのモードでも、ポリシーの範囲は広がりません。',
  ),
  grants: text('Grants in force', 'まとめて許可しているもの'),
  access: text('Access given for a task', 'タスクに追加した権限'),
  accessHint: text(
    'It adds to what the roles below may do, until its task ends.',
    'タスクが終わるまで、下のロールの権限に加えて有効です。',
  ),
  revoke: text('Revoke', '取り消す'),
  refusals: text('Noes that I remember', '見送り中のもの'),
  lift: text('Lift', '解除する'),
  roles: text('What each role may do', 'ロールごとにできること'),
  plans: text('Hand work off, and review the reports', '作業の引き継ぎと、報告のレビュー'),
  nothing: text('Nothing is allowed.', '許可されている操作はありません。'),
  forbidden: text('Never', '禁止'),
  touchesNothing: text('Changing a file, or running a command', 'ファイルの変更とコマンドの実行'),
  seeCall: text('See the call', '記録を見る'),
  narrowed: text('Narrowed by an edit that is not accepted yet', '未承認の編集で狭まっているもの'),
  narrowedHint: text(
    'Until it is, these hold only as far as both versions agree.',
    '承認されるまでは、両方の版が許可する範囲だけが有効です。',
  ),
  acceptedSays: text('The accepted policy', '承認済みのポリシー'),
  editedSays: text('The file as it is now', 'いまのファイル'),
  notListed: text('It has nothing in their place.', '該当する記述はありません。'),
  handoff: text(
    'An agent acts only on a task that was handed to it (`require_handoff`).',
    'エージェントは、引き継がれたタスクの中でだけ作業します（`require_handoff`）。',
  ),
  clientTools: text(
    'These tools of the client itself go around the gate, so nothing here limits or logs them (`client_tools`):',
    'クライアント自身の次のツールはゲートを通らないため、ここでの制限も記録も及びません（`client_tools`）。',
  ),
};
export const httpInMode = (mode: string) =>
  text(
    `Agents that come over HTTP are in ${mode} mode, by \`--mode\`.`,
    `HTTP で接続するエージェントは、\`--mode\` の指定により ${mode} モードです。`,
  );

export const serverInMode = (role: string, mode: string) =>
  text(
    `A server that runs now, as ${role}, is in ${mode} mode, by \`--mode\`.`,
    `起動中の ${role} のサーバーは、\`--mode\` の指定により ${mode} モードです。`,
  );

export const STAGE = {
  asOf: text('The forge was last asked at', 'CI の結果を取得した時刻：'),
  title: text('Stage', 'ステージ'),
  met: text('Met', '達成'),
  notYet: text('Not yet', '未達成'),
};
