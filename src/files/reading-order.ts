import type { Preview, ReviewFile } from '../base/question.ts';
import { flagPackages } from '../messages/folding.ts';

const TEST = /(^|\/)(tests?|__tests__|specs?|e2e|testdata)\/|(^|\/)test_[^/]*$|[._](test|spec)\.[^/]*$/;
const DOC = /(^|\/)docs?\/|\.(mdx?|rst|adoc)$/;

/** Orders a review: flagged files, then code, tests and docs, and last what is folded. That is answered whole. */
export function inReadingOrder(files: readonly ReviewFile[], previews: readonly Preview[]): ReviewFile[] {
  const folds = new Map(previews.map(({ title, folded }) => [title, folded]));
  const rankOf = ({ path, flags }: ReviewFile) =>
    flags.length > 0 ? 0 : folds.get(path) ? 4 : TEST.test(path) ? 2 : DOC.test(path) ? 3 : 1;
  return files
    .map((file) => {
      const { warnings } = folds.get(file.path) ?? {};
      return warnings ? { ...file, hunks: 0, flags: file.flags.concat(warnings.length > 0 ? flagPackages : []) } : file;
    })
    .sort((a, b) => rankOf(a) - rankOf(b));
}
