import type { Code } from '../base/codes.ts';
import { errorCode, Problem } from '../base/problem.ts';
import { plural, someOf, type Text, text } from '../base/text.ts';

const problem = (code: Code, en: string, ja: string) => new Problem(code, text(en, ja));

export const badPath = () =>
  problem(
    'invalid_arguments',
    'That path cannot exist: it is too long, or holds a NUL or a broken character.',
    'そのパスは使えません。長すぎるか、NUL などの不正な文字が含まれています。',
  );

export const notFound = (path: string) =>
  problem(
    'not_found',
    `${path} does not exist. \`fs_list\` shows what does.`,
    `${path} が見つかりません。\`fs_list\` で確認できます。`,
  );

export const isFolder = (path: string) =>
  problem(
    'not_a_file',
    `${path} is a folder. Name a file, or use \`fs_list\`.`,
    `${path} はフォルダーです。ファイルを指定するか、\`fs_list\` を使ってください。`,
  );

export const notFolder = (path: string) =>
  problem(
    'not_a_folder',
    `${path} is not a folder. Check the path.`,
    `${path} はフォルダーではありません。パスを確認してください。`,
  );

export const notRegular = (path: string) =>
  problem(
    'not_a_file',
    `${path} is a device, pipe or socket. I handle only ordinary files.`,
    `${path} はデバイス・パイプ・ソケットのいずれかです。扱えるのは通常のファイルだけです。`,
  );

export const notText = (path: string) =>
  problem(
    'binary_file',
    `${path} is not text, so I can't show or edit it.`,
    `${path} はテキストではないため、表示も編集もできません。`,
  );

export const alreadyExists = (path: string) =>
  problem(
    'already_exists',
    `${path} already exists, and moving onto it would lose it. Choose another name, or delete it first.`,
    `${path} はすでにあり、移動すると上書きされてしまいます。別の名前にするか、先に削除してください。`,
  );

export const intoItself = (path: string) =>
  problem('invalid_arguments', `${path} cannot be moved into itself.`, `${path} をそれ自身の中へは移動できません。`);

export const noMatch = (path: string) =>
  problem(
    'no_match',
    `old_text does not occur in ${path}. Read the file again, and copy the text exactly.`,
    `${path} に old_text が見つかりません。ファイルを読み直して、そのまま写してください。`,
  );

export const manyMatches = (path: string, count: number) =>
  problem(
    'ambiguous_match',
    `old_text occurs ${count} times in ${path}. Include more of the lines around it, or set replace_all.`,
    `${path} に old_text が ${count} か所あります。前後の行も含めて 1 か所に絞るか、replace_all を指定してください。`,
  );

export const doesNotFit = (path: string, encoding: string, character: string) =>
  problem(
    'encoding',
    `${path} is in ${encoding}, which cannot hold "${character}". Leave that character out, or ask the person to convert the file.`,
    `${path} の文字コードは ${encoding} で、「${character}」を表せません。別の文字にするか、ユーザーに文字コードの変換をお願いしてください。`,
  );

export class StalePath extends Problem {
  constructor(readonly path: string) {
    super(
      'stale',
      text(
        `${path} has changed in the meantime, so I left everything as it is. Read it again, and redo the change.`,
        `その間に ${path} が変更されていたため、何も書き換えていません。読み直してから、もう一度お願いします。`,
      ),
    );
  }
}

export const stale = (path: string) => new StalePath(path);

export const searchFailed = (detail: string) =>
  problem(
    'invalid_arguments',
    `The search could not run. Check the pattern. ${detail}`,
    `検索できませんでした。パターンを確認してください。${detail}`,
  );

const CAUSES: Record<string, Text> = {
  ENOSPC: text(
    'The disk is full. Free some space and try again.',
    'ディスクがいっぱいです。空きを作ってから、もう一度お試しください。',
  ),
  EROFS: text('The disk is read-only.', 'ディスクが読み取り専用です。'),
  EACCES: text(
    "The system refused access. Check the file's permissions.",
    'アクセスが拒否されました。ファイルの権限を確認してください。',
  ),
};

/** A failure of the file system, in plain words. */
export function fileFault(path: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  const code = errorCode(error) ?? 'unknown';
  const cause =
    CAUSES[code === 'EPERM' ? 'EACCES' : code] ?? text(`The system said ${code}.`, `システムエラー（${code}）です。`);
  return new Problem(
    'io_error',
    text(`I could not get at ${path}. ${cause.en}`, `${path} を扱えませんでした。${cause.ja}`),
    { cause: error },
  );
}

export const somethingInside = (folder: string) => `${folder}/…`;

export const moreLines = (first: number, last: number, total: number) =>
  text(
    `[Lines ${first}-${last} of ${total}. For more, call again with offset ${last + 1}.]`,
    `[全 ${total} 行のうち ${first}〜${last} 行目です。続きは offset に ${last + 1} を指定してください。]`,
  );

export const longLine = (line: number, column: number) =>
  text(
    `[Line ${line} is cut. For the rest, call again with offset ${line} and column ${column}.]`,
    `[${line} 行目は途中までです。続きは offset に ${line}、column に ${column} を指定してください。]`,
  );

export const pastTheEnd = (total: number) =>
  text(`[The file has ${plural(total, 'line')}.]`, `[このファイルは ${total} 行です。]`);
export const nothingHere = text('[Nothing here that this role may read.]', '[このロールが読めるものはありません。]');
export const nothingFound = text('[No matches.]', '[一致するものはありません。]');

export const listingCut = text(
  '[There is more. Narrow the path, the depth or the pattern to see it.]',
  '[続きがあります。パス・深さ・パターンを絞り込んでください。]',
);

export const needsGlobOrQuery = () =>
  problem('invalid_arguments', 'Give `glob`, `query` or both.', '`glob` か `query` を指定してください。');

export const nothingToChange = text(
  'Nothing needed changing: it is that way already.',
  'すでにその内容になっているため、変更はありません。',
);

export const changed = (paths: readonly string[], id: string) => {
  const some = someOf(paths, 10);
  return text(
    `Done: changed ${some.en}. The person can take it back with \`duckgate undo ${id}\`.`,
    `${some.ja} を変更しました。\`duckgate undo ${id}\` で元に戻せます。`,
  );
};
