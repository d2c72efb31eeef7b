import { useMemo, useRef } from 'preact/hooks';
import type { PartChoice } from '../../base/question.ts';
import { verbatim } from '../../base/text.ts';
import * as say from '../../messages/page-review.ts';
import { load, query } from './client.ts';
import type { Line } from './diff-lines.ts';
import { File, type Layout } from './file.tsx';
import { useLatest } from './hooks.ts';
import type { Annotations } from './lines.tsx';
import { Badge, CloseButton, Segments } from './parts.tsx';
import { common, type Notes, type Place, type ShownFile } from './review-notes.ts';
import { isComposing } from './typing.ts';
import { language, t } from './words.ts';

interface BoxProps {
  readonly place: Place;
  readonly text: string;
  readonly notes: Notes;
  readonly onAppear: (box: HTMLTextAreaElement | null) => void;
}

/** It has no button to save: whatever stands in it goes with the answer. */
function CommentBox({ place, text, notes, onAppear }: BoxProps) {
  const label = t(say.commentOn(place.line, place.side));
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Escape' || isComposing(event)) return;
    const box = event.currentTarget as HTMLTextAreaElement;
    box.closest('.line-comment')?.previousElementSibling?.querySelector('button')?.focus();
    if (box.value.trim() === '') notes.comment(place, undefined);
  }
  return (
    <div class="line-comment">
      <label>
        <small>{label}</small>
        <textarea
          ref={onAppear}
          rows={2}
          maxLength={2000}
          defaultValue={text}
          placeholder={t(say.REVIEW.lineComment)}
          onInput={({ currentTarget }) => notes.comment(place, currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <CloseButton label={say.REVIEW.removeComment} onClick={() => notes.comment(place, undefined)} />
    </div>
  );
}

function useComments({ path, digest, preview }: ShownFile, notes: Notes | undefined): Annotations | undefined {
  const opened = useRef<Line | undefined>(undefined);
  // Lines are not drawn again as a comment is typed, so they must not hold on to its older text.
  const latest = useLatest(notes);
  if (!notes) return undefined;

  const placeOf = ({ before = 0, after }: Line): Place =>
    after === undefined ? { path, digest, side: 'old', line: before } : { path, digest, side: 'new', line: after };
  const commentAt = ({ side, line }: Place) =>
    latest.current?.comments.find((each) => each.path === path && each.side === side && each.line === line);
  // Tab stops at a file's first new line, and the arrows reach the others.
  const firstLine = Math.max(1, Number(/^@@ \S+ \+(\d+)/.exec(preview.body)?.[1]));
  const places = notes.comments.filter((each) => each.path === path).map(({ side, line }) => `${side}${line}`);
  return {
    version: places.sort().join(),
    inGutter(line) {
      if (line.kind === 'remark') return null;
      const place = placeOf(line);
      const open = () => {
        opened.current = line;
        if (!commentAt(place)) notes.comment(place, '');
      };
      const label = t(say.commentOn(place.line, place.side));
      return (
        <button
          type="button"
          class="gutter"
          tabIndex={place.line === firstLine ? 0 : -1}
          aria-label={label}
          onClick={open}
        />
      );
    },
    below(line) {
      const place = placeOf(line);
      const comment = commentAt(place);
      const onAppear = (box: HTMLTextAreaElement | null) => {
        if (!box || opened.current !== line) return;
        opened.current = undefined;
        box.focus();
      };
      return comment && <CommentBox key={place.side} text={comment.text} {...{ place, notes, onAppear }} />;
    },
  };
}

export interface ReviewedFileProps extends Layout {
  readonly file: ShownFile;
  readonly share: number;
  /** Without them, it can only be read. */
  readonly notes?: Notes;
  /** The draft's id, if its files can be loaded. */
  readonly source?: string;
}

/** A file of a draft, with its ticks and comments. It is drawn again only when they change, as there may be a thousand. */
export function ReviewedFile({ file, share, split, hidesSpacing, notes, source }: ReviewedFileProps) {
  const { path, preview, flags, hunks, changedSince } = file;
  const annotations = useComments(file, notes);
  const choices = notes?.choicesOf(file) ?? [];
  const loadLines = () => load(`drafts/${source}/lines?${query({ path })}`);
  const tickHunk = (index: number) => (choice: PartChoice) =>
    notes?.tick([file], (hunk) => (hunk === index ? choice : (choices[hunk] ?? 'leave')));

  return useMemo(
    () => (
      <File
        {...{ preview, share, split, hidesSpacing, annotations }}
        loadLines={source !== undefined && hunks > 0 ? loadLines : undefined}
        badges={[
          ...flags.map((flag) => <Badge key={flag.en} tone="warning" label={flag} />),
          changedSince && <Badge key="since" tone="accent" label={say.REVIEW.changedSince} />,
        ]}
        controls={
          notes && (
            <Segments
              label={verbatim(path)}
              options={say.PARTS}
              value={common(choices)}
              onChoose={(choice) => notes.tick([file], () => choice)}
            />
          )
        }
        hunkState={(index) => choices[index] ?? choices[0]}
        hunkControls={(index) =>
          choices.length > 1 && (
            <Segments
              label={say.hunkOf(path, index + 1)}
              options={say.PARTS}
              value={choices[index]}
              onChoose={tickHunk(index)}
            />
          )
        }
      />
    ),
    [file, share, split, hidesSpacing, source, choices.join(), annotations?.version, language()],
  );
}
