import { problem } from '../base/problem.ts';
import { someOf, text } from '../base/text.ts';

// What a listing or a search says besides its results.

export const searchFailed = (detail: string) =>
  problem(
    'invalid_arguments',
    `The search could not run. Check the pattern. ${detail}`,
    `検索できませんでした。パターンを確認してください。${detail}`,
  );

export const searchTimedOut = () =>
  problem(
    'too_large',
    'The search did not end within a minute. Narrow the path or the glob.',
    '検索が 1 分以内に終わりませんでした。パスか glob を絞り込んでください。',
  );

export const nulInQuery = () =>
  problem('invalid_arguments', 'A query cannot hold a NUL character.', '検索語に NUL 文字は使えません。');

export const nothingHere = text('[Nothing here that this role may read.]', '[このロールが読めるものはありません。]');
export const nothingFound = text('[No matches.]', '[一致するものはありません。]');

export const binaryWereSkipped = text(
  '[Binary files are skipped. So is UTF-16 with no byte order mark, unless `path` names the file.]',
  '[バイナリファイルは対象外です。BOM のない UTF-16 は、`path` でそのファイルを指定した場合だけ検索します。]',
);

export const guessMayMiss = text(
  '[If a file is not in UTF-8, a wrong guess at its encoding can hide a match. To be sure, name it in `encoding`.]',
  '[UTF-8 以外のファイルでは、文字コードの推定が外れて見落とすことがあります。確実に探すには `encoding` を指定してください。]',
);

export const beyondLimit = text(
  '[There is more. Raise `limit`, or narrow the search.]',
  '[続きがあります。`limit` を増やすか、条件を絞ってください。]',
);

export const someNotListed = text(
  '[There is also something here that this role may not read.]',
  '[このほかに、このロールには読めないものがあります。]',
);

export const someNotSearched = text(
  '[Left out: any files that this role may not read, or not without asking.]',
  '[このロールが読めないファイルと、読むのに確認が必要なファイルは対象外です。]',
);

export const ignoredWereSkipped = (paths?: readonly string[]) => {
  const some = paths
    ? someOf(paths)
    : text('dependency folders, and what .gitignore names', '依存パッケージのフォルダーと、.gitignore に書かれたもの');
  return text(
    `[Skipped as ignored: ${some.en}. To search there too, set include_ignored.]`,
    `[無視の対象は検索していません：${some.ja}。含めるには include_ignored を指定してください。]`,
  );
};

export const listingCut = text(
  '[There is more. Narrow the path, the depth or the pattern to see it.]',
  '[続きがあります。パス・深さ・パターンを絞り込んでください。]',
);

export const needsGlobOrQuery = () =>
  problem('invalid_arguments', 'Give `glob`, `query` or both.', '`glob` か `query` を指定してください。');
