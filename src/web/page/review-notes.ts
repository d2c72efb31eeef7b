import { useMemo } from 'preact/hooks';
import type { Answer, LineComment, PartChoice, Preview, Question, ReviewFile } from '../../base/question.ts';
import { useKept } from './context.ts';

export interface ShownFile extends ReviewFile {
  readonly preview: Preview;
  /** Tells whether a tick or a comment was made on this very diff. */
  readonly digest: number;
  readonly changedSince: boolean;
}

export type Place = Pick<LineComment, 'path' | 'side' | 'line'> & { readonly digest: number };
type Comment = Place & LineComment;

/** A person's ticks and comments on one draft. They last through a reload, and through a review that is withdrawn. */
interface Stored {
  readonly ticks: readonly (readonly [path: string, { digest: number; choices: readonly PartChoice[] }])[];
  readonly comments: readonly Comment[];
}

const NOTHING: Stored = { ticks: [], comments: [] };

function digestOf(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

export function filesOf({ review, previews }: Question): ShownFile[] {
  const diffs = new Map(previews.filter(({ kind }) => kind === 'diff').map((preview) => [preview.title, preview]));
  const changed = new Set(review?.sinceLastLook?.map(({ title }) => title));
  return (review?.files ?? []).map((file) => {
    const preview = diffs.get(file.path) ?? { kind: 'diff', title: file.path, body: '' };
    return { ...file, preview, digest: digestOf(preview.body), changedSince: changed.has(file.path) };
  });
}

/** The one choice that all of these are, if they agree. */
export const common = (choices: readonly PartChoice[]) => (new Set(choices).size === 1 ? choices[0] : undefined);

const isAt = (a: Place) => (b: Place) =>
  a.path === b.path && a.side === b.side && a.line === b.line && a.digest === b.digest;

export type Notes = ReturnType<typeof useNotes>;

export function useNotes(draft: string | undefined, files: readonly ShownFile[]) {
  const [stored, update, forget] = useKept(`notes ${draft}`, NOTHING);
  const ticks = useMemo(() => new Map(stored.ticks), [stored.ticks]);
  const digests = useMemo(() => new Map(files.map(({ path, digest }) => [path, digest])), [files]);
  const isCurrent = ({ path, digest }: Place) => digests.get(path) === digest;
  const comments = stored.comments.filter(isCurrent);

  /** One for each hunk. A tick on an earlier diff never turns into a yes. */
  function choicesOf({ path, hunks, digest }: ShownFile): readonly PartChoice[] {
    const ticked = ticks.get(path);
    if (ticked?.digest === digest) return ticked.choices;
    return Array(hunks || 1).fill(ticked ? (common(ticked.choices) ?? 'leave') : 'land');
  }

  return {
    choicesOf,
    comments,
    outdated: stored.comments.filter((comment) => !isCurrent(comment) && comment.text !== ''),
    forget,
    tick(chosen: readonly ShownFile[], choiceFor: (hunk: number) => PartChoice) {
      const next = chosen.map(
        ({ path, digest, hunks }) =>
          [path, { digest, choices: Array.from({ length: hunks || 1 }, (_, hunk) => choiceFor(hunk)) }] as const,
      );
      update((old) => ({ ...old, ticks: [...new Map([...old.ticks, ...next])] }));
    },
    /** With no text, it is removed. */
    comment(place: Place, text: string | undefined) {
      update((old) => {
        const others = old.comments.filter((comment) => !isAt(place)(comment));
        return { ...old, comments: text === undefined ? others : [...others, { ...place, text }] };
      });
    },
    answer(): Required<Pick<Answer, 'lineComments'>> & Pick<Answer, 'parts'> {
      const parts = files.map((file) => [file.path, common(choicesOf(file)) ?? choicesOf(file)] as const);
      return {
        parts: parts.every(([, part]) => part === 'land') ? undefined : Object.fromEntries(parts),
        lineComments: comments
          .filter(({ text }) => text.trim() !== '')
          .map(({ path, side, line, text }) => ({ path, side, line, text }))
          .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line),
      };
    },
  };
}
