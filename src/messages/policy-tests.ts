import { plural, text } from '../base/text.ts';

// The words of `duckgate policy test`.

export const noTests = (file: string) =>
  text(
    `${file} has no tests. Add some like this:\ntests:\n  - { tool: fs_read, args: { path: .env }, expect: deny }`,
    `${file} にはテストがありません。次のように追加できます。\ntests:\n  - { tool: fs_read, args: { path: .env }, expect: deny }`,
  );
export const otherVerdict = (expected: string, got: string, reason: string) =>
  text(`Expected ${expected}, got ${got}. ${reason}`, `${expected} のはずが ${got} でした。${reason}`);
export const provesNothing = (reason: string) =>
  text(`This test never reaches a rule. ${reason}`, `このテストはルールの判定まで届いていません。${reason}`);
export const noSuchTool = (tool: string) =>
  text(`There is no tool called ${tool}.`, `${tool} というツールはありません。`);
export const testsPassed = (passed: number, count: number) =>
  text(`${passed} of ${plural(count, 'test')} passed.`, `テスト ${count} 件のうち ${passed} 件が成功しました。`);
