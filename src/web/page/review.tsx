import type { ComponentChildren, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Question } from '../../base/question.ts';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { filesLeftOut } from '../../messages/asking.ts';
import * as say from '../../messages/page-review.ts';
import { Card } from './card.tsx';
import { jumpToFile, shareOf } from './file.tsx';
import { arrowsAmong } from './focus.ts';
import { usePreference, useWiderThan } from './hooks.ts';
import { CloseButton, More, Quoting, Segments } from './parts.tsx';
import { Previews } from './previews.tsx';
import { ReviewedFile, type ReviewedFileProps } from './review-file.tsx';
import { common, type Notes, type ShownFile } from './review-notes.ts';
import { FileTree } from './review-tree.tsx';
import { t } from './words.ts';

// The first screen comes at once, and the other files in steps between frames.
const FIRST_FILES = 4;
const STEP = 8;
const FILES_AT_ONCE = 1000;

const LAYOUTS = { unified: say.REVIEW.unified, split: say.REVIEW.split };

function OutdatedComments({ notes }: { notes: Notes }) {
  return (
    <div class="notice outdated">
      <p>{t(say.REVIEW.outdated)}</p>
      {notes.outdated.map((comment, index) => (
        <p key={index}>
          <code>{`${visibleLine(comment.path)}:${comment.line}`}</code>
          <span>{visibleBlock(comment.text)}</span>
          <CloseButton label={say.REVIEW.removeComment} onClick={() => notes.comment(comment, undefined)} />
        </p>
      ))}
    </div>
  );
}

interface DiffsProps extends Pick<Props, 'files'>, Omit<ReviewedFileProps, 'file' | 'share'> {
  readonly list: RefObject<HTMLDivElement | null>;
  /** The file that was last picked in the tree. */
  readonly jump?: { index: number };
  readonly hidden: boolean;
}

function Diffs({ files, list, jump, hidden, ...props }: DiffsProps) {
  const share = useMemo(() => shareOf(files.slice(0, FILES_AT_ONCE).map(({ preview }) => preview)), [files]);
  const [most, setMost] = useState(FILES_AT_ONCE);
  const [drawn, setDrawn] = useState(0);
  const count = Math.min(files.length, Math.max(drawn, (jump?.index ?? 0) + FIRST_FILES));
  useEffect(() => {
    setDrawn(Math.max(count, Math.min(count + STEP, most)));
  }, [count, most]);
  useLayoutEffect(() => jump && jumpToFile(list.current, jump.index), [jump]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the buttons in it
    <div class="previews drafted" ref={list} hidden={hidden} onKeyDown={arrowsAmong('.gutter')}>
      {files.slice(0, count).map((file) => (
        <ReviewedFile key={file.path} {...{ file, share }} {...props} />
      ))}
      {count >= most && files.length > count && (
        <More rest={filesLeftOut(files.length - count)} onClick={() => setMost(count + FILES_AT_ONCE)} />
      )}
    </div>
  );
}

interface Props {
  readonly question: Question;
  readonly files: readonly ShownFile[];
  /** Without them, the draft can only be read. */
  readonly notes?: Notes;
  /** Whether the draft's own files can be loaded, for more context. */
  readonly isLocal: boolean;
  readonly footer: ComponentChildren;
  /** What stands above the diffs. */
  readonly children: ComponentChildren;
}

/** A draft's tree and its card. All that it shows comes from the question. */
export function Review({ question: { review, previews }, files, notes, isLocal, footer, children }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const [hasSidebar, hasRoomForTwo] = [useWiderThan(760), useWiderThan(1000)];
  const [layout = 'unified', setLayout] = usePreference('layout', ['unified', 'split'] as const);
  const [tab, setTab] = useState<'all' | 'since'>('all');
  // It is not remembered: in some languages, indentation is meaning.
  const [hidesSpacing, hideSpacing] = useState(false);
  const [jump, setJump] = useState<{ index: number }>();
  // What is shown and cannot be ticked, such as a commit's message.
  const others = useMemo(() => {
    const own = new Set(files.map(({ preview }) => preview));
    return previews.filter((preview) => !own.has(preview));
  }, [previews, files]);

  const onPick = (file: ShownFile) => {
    setTab('all');
    setJump({ index: files.indexOf(file) });
  };
  const tree = <FileTree {...{ files, notes, list, onPick }} />;
  const split = layout === 'split' && hasRoomForTwo;
  const since = review?.sinceLastLook;
  const source = isLocal ? review?.draft : undefined;
  return (
    <>
      {hasSidebar && tree}
      <Card footer={footer}>
        {children}
        <Previews previews={others} />
        {notes && notes.overtaken.length > 0 && (
          <p class="notice overtaken">
            <Quoting message={say.changedSinceTicked(notes.overtaken.map(({ path }) => path))} />
          </p>
        )}
        {notes && notes.outdated.length > 0 && <OutdatedComments notes={notes} />}
        {!hasSidebar && (
          <details class="tree-in-card">
            <summary>{t(say.fileCount(files.length))}</summary>
            {tree}
          </details>
        )}
        <div class="review-tools">
          {since && (
            <Segments
              label={say.REVIEW.files}
              options={{ all: say.REVIEW.everything, since: say.sinceLastLook(since.length) }}
              value={tab}
              onChoose={setTab}
            />
          )}
          {hasRoomForTwo && (
            <Segments label={say.REVIEW.layout} options={LAYOUTS} value={layout} onChoose={setLayout} />
          )}
          <label class="tick-box">
            <input type="checkbox" checked={hidesSpacing} onChange={() => hideSpacing(!hidesSpacing)} />
            {t(say.REVIEW.hideSpacing)}
          </label>
          {notes && tab === 'all' && files.length > 1 && (
            <span class="all-files">
              <small>{t(say.REVIEW.allFiles)}</small>
              <Segments
                label={say.REVIEW.allFiles}
                options={say.PARTS}
                value={common(files.flatMap(notes.choicesOf))}
                onChoose={(choice) => notes.tick(files, () => choice)}
              />
            </span>
          )}
          {hidesSpacing && <small class="warning">{t(say.REVIEW.spacingHidden)}</small>}
          {tab === 'all' && notes && <small>{t(say.REVIEW.legend)}</small>}
          {tab === 'since' && <small>{t(since?.length ? say.REVIEW.sinceHint : say.REVIEW.nothingSince)}</small>}
        </div>
        {tab === 'since' && <Previews previews={since ?? []} {...{ split, hidesSpacing }} />}
        <Diffs {...{ files, notes, split, hidesSpacing, source, list, jump }} hidden={tab === 'since'} />
      </Card>
    </>
  );
}
