import { plural, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

const KINDS = {
  read_paths: text('reading', '読み取り'),
  write_paths: text('writing', '書き込み'),
  commands: text('running', '実行'),
  domains: text('reaching', '接続先'),
  ports: text('reaching port', 'ローカルのポート'),
  publish_ports: text('publishing port', '公開するポート'),
  toolchain_paths: text('showing', 'コマンドに見せるフォルダー'),
  command_grant: text('running, unasked,', '確認なしの実行'),
  any_command_grant: text('running, unasked,', '確認なしの実行'),
  folder_grant: text('writing, unasked, in', '確認なしの書き込み'),
};

export const WHY_NOT = {
  anyCommand: text(
    'While "*" is allowed, only all commands together can go unasked. `duckgate mode draft` does that, with one review.',
    '"*" を許可している間は、コマンドごとに確認を省けません。`duckgate mode draft` なら、確認はレビュー 1 回だけになります。',
  ),
  widerRule: text(
    'No rule allows just that folder, and a wider one that asks would win.',
    'そのフォルダーだけを許可するルールがなく、確認を求める広いルールのほうが優先されます。',
  ),
  alwaysAsked: text('Its rule now asks every time.', '今は、毎回確認するルールになっています。'),
  noLongerAllowed: text('That role can no longer have it.', '今のポリシーでは、そのロールには認められていません。'),
  layout: text(
    'I cannot add it to the file as that is laid out. Add it by hand.',
    '今の書き方のファイルには追記できません。手で追加してください。',
  ),
};

export const wish = ({
  kind,
  item,
  role,
  times,
}: {
  kind: keyof typeof KINDS;
  item: string | number;
  role: string;
  times: number;
}): Text => {
  const shown = visibleLine(String(item || '.'));
  return text(`  ${times}×  ${role}: ${KINDS[kind].en} ${shown}`, `  ${times} 回  ${role}: ${KINDS[kind].ja} ${shown}`);
};

export const looked = (calls: number, since: string | undefined) =>
  since
    ? text(
        `I looked at ${plural(calls, 'call')}, since ${since}.`,
        `${since} 以降の ${calls} 件の呼び出しを調べました。`,
      )
    : text(
        'No agent has made a call yet, so there is nothing to go by.',
        'エージェントの呼び出しがまだないので、提案できることはありません。',
      );
export const met = text(
  'You allowed these again and again, and the policy could:',
  '何度も許可したものです。ポリシーに加えられます:',
);
export const unmet = text(
  'You allowed these again and again, and I have no rule for them:',
  '何度も許可していますが、ルールにできないものです:',
);
export const nothingToAdd = text('I have nothing to add to the policy.', 'ポリシーに加えたいものはありません。');
export const unused = text(
  'No call needed these rules. I leave them in; the log does not show what commands read.',
  '次のルールは使われていません。削除はしません（コマンドが読んだファイルは、ログには残りません）。',
);
export const foldersUnasked = text(
  'Unlike a grant, `ask: never` on a folder also covers files that other programs act on, such as a package.json there.',
  '一時的な許可と違い、フォルダーの `ask: never` は、package.json のように他のプログラムが実行するファイルにも及びます。',
);
export const confirm = (file: string) =>
  text(`Shall I write this into ${file} and put it into effect?`, `この内容を ${file} に書き込んで、有効にしますか？`);
export const notWritten = text(
  'I wrote nothing. To take it, add --yes.',
  '何も書き込んでいません。反映するには --yes を付けてください。',
);
export const written = (file: string) => text(`Wrote and accepted ${file}.`, `${file} に書き込んで承認しました。`);
