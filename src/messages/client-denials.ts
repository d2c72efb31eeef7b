import { lines, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

interface Named {
  readonly rule: string;
  readonly file: string;
}

const listed = (heading: Text, denials: readonly Named[]) =>
  lines(heading, ...[...new Set(denials.map(({ rule, file }) => visibleLine(`  ${rule}  (${file})`)))].map(verbatim));

export const carried = (policy: string, denials: readonly Named[]) =>
  listed(
    text(
      `A client's own denials do not bind Duckgate's tools, so these go into ${policy} too:`,
      `クライアント側の拒否ルールは Duckgate のツールには効かないので、次のルールを ${policy} にも入れます:`,
    ),
    denials,
  );

export const moot = (denials: readonly Named[]) =>
  listed(
    text(
      'These stay with the client alone, as they are about its own tools or about places outside the project:',
      '次のルールは、クライアント自身のツールやプロジェクトの外についてのものなので、ポリシーには入れません:',
    ),
    denials,
  );

export const unfit = (denials: readonly Named[]) => ({
  message: listed(
    text(
      "I cannot say the same in the policy as these denials, so they do not fully bind Duckgate's tools:",
      '次の拒否ルールは、ポリシーで同じ意味に書けないため、Duckgate のツールには完全には効きません:',
    ),
    denials,
  ),
  fix: text(
    "Deny what matters of them under deny_paths, deny_commands or deny_operations, and take out any except_paths that undoes it. Then remove them from the client's settings.",
    '必要な部分を deny_paths・deny_commands・deny_operations に書き、それを打ち消す except_paths があれば外してください。そのあと、クライアントの設定からこのルールを消します。',
  ),
});

export const notCarried = (client: string, denials: readonly Named[]) => ({
  message: listed(
    text(
      "You deny these to the client's own tools, and the policy does not deny them to Duckgate's:",
      '次のルールはクライアントの内蔵ツールでは拒否されますが、ポリシーには入っていません:',
    ),
    denials,
  ),
  fix: text(
    `Run \`duckgate init --client ${client}\` to carry them into the policy.`,
    `\`duckgate init --client ${client}\` を実行すると、ポリシーに取り込めます。`,
  ),
});

export const unread = text(
  'So I could not carry any denials that it has into the policy.',
  'そのため、このファイルの拒否ルールはポリシーに取り込めていません。',
);
