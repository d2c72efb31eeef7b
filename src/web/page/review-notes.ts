import { useMemo } from 'preact/hooks';
import type { Answer, LineComment, PartChoice, Preview, Question, Review, ReviewFile } from '../../base/question.ts';
import { useKept } from './kept.ts';

export interface ShownFile extends ReviewFile {
  readonly preview: Preview;
  /** Tells whether a tick or a comment was made on this very change. */
  readonly digest: string;
  readonly changedSince: boolean;
}

export type Place = Pick<LineComment, 'path' | 'side' | 'line'> & { readonly digest: string };
type Comment = Place & LineComment;

/** A person's ticks and comments on one review. They last while the draft is revised, until it is answered anywhere. */
interface Stored {
  /** From the first tick on, it has every file that was on show, ticked or not. */
  readonly ticks: readonly (readonly [path: string, { digest: string; choices: readonly PartChoice[] }])[];
  readonly comments: readonly Comment[];
}

const NOTHING: Stored = { ticks: [], comments: [] };

// Only this browser knows it, so an agent cannot write a second diff with the digest of the first.
const SALT = Number(localStorage.getItem('salt') ?? crypto.getRandomValues(new Uint32Array(1))[0]);
localStorage.setItem('salt', String(SALT));

/** A mode, a link's target and a binary file's size are only in the note. */
function digestOf({ body, note }: Preview): string {
  const text = `${note?.en}\n${body}`;
  let hash = SALT;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  return `${text.length} ${hash}`;
}

export function filesOf({ review, previews }: Question): ShownFile[] {
  const diffs = new Map(previews.filter(({ kind }) => kind === 'diff').map((preview) => [preview.title, preview]));
  const changed = new Set(review?.sinceLastLook?.map(({ title }) => title));
  return (review?.files ?? []).map((file) => {
    const preview = diffs.get(file.path) ?? { kind: 'diff', title: file.path, body: '' };
    return { ...file, preview, digest: digestOf(preview), changedSince: changed.has(file.path) };
  });
}

/** The one choice that all of these are, if they agree. */
export const common = (choices: readonly PartChoice[]) => (new Set(choices).size === 1 ? choices[0] : undefined);

const isAt = (a: Place) => (b: Place) =>
  a.path === b.path && a.side === b.side && a.line === b.line && a.digest === b.digest;

type Ticks = ReadonlyMap<string, Stored['ticks'][number][1]>;

/** One for each hunk. What is new or different since the ticks were made is neither applied nor dropped by them. */
function choicesIn(ticks: Ticks, { path, hunks, digest }: ShownFile): readonly PartChoice[] {
  const ticked = ticks.get(path);
  return ticked?.digest === digest ? ticked.choices : Array(hunks || 1).fill(ticks.size > 0 ? 'leave' : 'land');
}

export type Notes = ReturnType<typeof useNotes>;

export function useNotes(review: Review | undefined, files: readonly ShownFile[]) {
  const name = `${review?.draft} ${review?.round}`;
  const [stored, update, forget] = useKept(`notes ${name}`, NOTHING);
  const digests = useMemo(() => new Map(files.map(({ path, digest }) => [path, digest])), [files]);
  // Once every file that was on show has left the draft, this is other work.
  const standing = ({ ticks }: Stored) => (ticks.some(([path]) => digests.has(path)) ? ticks : undefined);
  const ticks = useMemo(() => new Map(standing(stored)), [stored.ticks, digests]);
  const isCurrent = ({ path, digest }: Place) => digests.get(path) === digest;
  const comments = stored.comments.filter(isCurrent);

  const choicesOf = (file: ShownFile) => choicesIn(ticks, file);

  return {
    name,
    choicesOf,
    /** The files that are left because they changed after the ticks were made. */
    overtaken: files.filter(({ path, digest }) => ticks.size > 0 && ticks.get(path)?.digest !== digest),
    comments,
    outdated: stored.comments.filter((comment) => !isCurrent(comment) && comment.text !== ''),
    forget,
    tick(chosen: readonly ShownFile[], choiceFor: (hunk: number) => PartChoice) {
      const next = chosen.map(
        ({ path, digest, hunks }) =>
          [path, { digest, choices: Array.from({ length: hunks || 1 }, (_, hunk) => choiceFor(hunk)) }] as const,
      );
      const untouched = files.map(
        (file) => [file.path, { digest: file.digest, choices: choicesIn(new Map(), file) }] as const,
      );
      update((old) => ({ ...old, ticks: [...new Map([...(standing(old) ?? untouched), ...next])] }));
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
