import { compose, someOf, type Text, text } from '../base/text.ts';

// What stands for the diff of a lock file or a generated file.

const MOST_NAMED = 12;
const MOST_PLACES = 8;

const cut = (name: string) => name.replace(/^(.{150}).+/su, '$1…');

/** One line, or none for an empty list. */
const naming = (label: Text) => (items: readonly string[]) => {
  const some = someOf(items.map(cut), MOST_NAMED);
  return items.length > 0 ? [compose((language) => `${label[language]}: ${some[language]}`)] : [];
};

export const added = naming(text('Added', '追加'));
export const changed = naming(text('Changed', '変更'));
export const removed = naming(text('Removed', '削除'));
export const withScripts = naming(text('With install scripts', 'インストール時にスクリプトを実行'));
export const repinned = naming(
  text('The same version, with another source or checksum', '同じバージョンで、取得元かチェックサムが変更'),
);

const fromPlace = (place: string) => text(`From a new source, ${cut(place)}`, `新しい取得元（${cut(place)}）`);
export const fromNewPlaces = (places: readonly [place: string, packages: string[]][]) => [
  ...places.slice(0, MOST_PLACES).flatMap(([place, packages]) => naming(fromPlace(place))(packages)),
  ...naming(text('More new sources', 'そのほかの新しい取得元'))(places.slice(MOST_PLACES).map(([place]) => place)),
];

export const samePackages = text(
  'Its packages stay the same. Only other lines change.',
  'パッケージはそのままで、それ以外の行だけが変わります。',
);
export const scriptsUnknown = text(
  'I cannot tell from this file which of them run scripts as they install.',
  'インストール時にスクリプトを実行するかどうかは、このファイルからはわかりません。',
);
export const notSummedUp = text(
  'I could not read the packages of this lock file. Its diff has the changes.',
  'このロックファイルからはパッケージを読み取れませんでした。変更は差分でご確認ください。',
);
export const generated = text(
  'This looks like a generated file, so its diff is folded.',
  '自動生成されたファイルのようなので、差分は折りたたんでいます。',
);
export const flagPackages = text('check its packages', 'パッケージを要確認');
