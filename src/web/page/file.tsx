import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Preview } from '../../base/question.ts';
import { visibleLine } from '../../base/visible.ts';
import { linesLeftOut } from '../../messages/asking.ts';
import { REVIEW } from '../../messages/page-review.ts';
import { reasonOf } from './client.ts';
import { type Hunk, hunksIn, linesBetween } from './diff-lines.ts';
import { type Annotations, BLOCK, Lines } from './lines.tsx';
import { Button, ChangeMark, Counts, More, Path } from './parts.tsx';
import { useStatus } from './status.tsx';
import { t } from './words.ts';

// The first screen comes at once, and the rest in steps between frames.
const STEP = 250;
// More than this at once would stall the tab, so the person asks for the rest.
const LINES_AT_ONCE = 20_000;
const CONTEXT_STEP = 20;

/** How many lines each file may show unasked. Short files leave their share to long ones. */
export function shareOf(previews: readonly Preview[]): number {
  const lengths = previews.map(({ body }) => body.split('\n').length).sort((a, b) => a - b);
  let rest = LINES_AT_ONCE;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(rest / (lengths.length - index));
    if (length > share) return share;
    rest -= length;
  }
  return LINES_AT_ONCE;
}

export interface Layout {
  readonly split?: boolean;
  readonly hidesSpacing?: boolean;
}

export interface FileProps extends Layout {
  readonly preview: Preview;
  readonly share: number;
  /** For its heading. */
  readonly badges?: ComponentChildren;
  readonly controls?: ComponentChildren;
  readonly annotations?: Annotations;
  hunkControls?(index: number): ComponentChildren;
  hunkState?(index: number): string | undefined;
  /** Gives the new file's lines, where they can be had. */
  loadLines?(): Promise<readonly string[]>;
}

interface GapProps extends Pick<FileProps, 'preview' | 'split' | 'loadLines'> {
  readonly above?: Hunk;
  readonly below?: Hunk;
  readonly children?: ComponentChildren;
}

/** What lies between two hunks: the lower one's header, and as much context as the person has asked for. */
function Gap({ preview, split, loadLines, above, below, children }: GapProps) {
  const { toast } = useStatus();
  const [asked, setAsked] = useState<{ file: readonly string[]; count: number }>();
  const { upper, lower, hasMore } = useMemo(() => {
    if (!asked) {
      const hasMore = below ? (below.lines[0]?.after ?? 1) > 1 : above?.lines.at(-3)?.kind === 'same';
      return { upper: [], lower: [], hasMore };
    }
    const rest = linesBetween(above, below, asked.file);
    const upper = above ? rest.splice(0, asked.count) : [];
    const lower = below ? rest.splice(-asked.count) : [];
    return { upper, lower, hasMore: rest.length > 0 };
  }, [asked, above, below]);

  const expand = async () => {
    try {
      const file = asked?.file ?? (await loadLines?.()) ?? [];
      setAsked({ file, count: (asked?.count ?? 0) + CONTEXT_STEP });
    } catch (error) {
      toast(reasonOf(error));
    }
  };
  const canExpand = hasMore && loadLines !== undefined;
  const header = preview.change !== 'added' && preview.change !== 'deleted' && below?.header;
  return (
    <>
      <Lines lines={upper} path={preview.title} split={split} />
      {(header || canExpand) && (
        <div class="hunk-head">
          {canExpand && <Button label={REVIEW.moreContext} class="expand" onClick={expand} />}
          {header && <code>{visibleLine(header)}</code>}
          {children}
        </div>
      )}
      <Lines lines={lower} path={preview.title} split={split} />
    </>
  );
}

function Hunks({ preview, share, hidesSpacing, annotations, hunkControls, hunkState, ...props }: FileProps) {
  const remark = hidesSpacing ? t(REVIEW.onlySpacing) : undefined;
  const hunks = useMemo(() => hunksIn(preview, remark), [preview.body, remark]);
  const total = hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  const [extra, setExtra] = useState(0);
  const wanted = preview.kind === 'command' ? total : Math.min(total, share + extra);
  const [drawn, setDrawn] = useState(BLOCK);
  useEffect(() => {
    if (drawn < wanted) setDrawn(drawn + STEP);
  }, [drawn, wanted]);

  // A file that is all new or all gone has only one side.
  const split = props.split && preview.change === 'modified';
  const gap = { preview, split, loadLines: hidesSpacing ? undefined : props.loadLines };
  let rest = Math.min(drawn, wanted);
  return (
    <>
      {hunks.map((hunk, index) => {
        const most = rest;
        rest -= hunk.lines.length;
        return (
          most > 0 && (
            <div key={index} class="hunk">
              <Gap {...gap} above={hunks[index - 1]} below={hunk}>
                {hunkControls?.(index)}
              </Gap>
              <div data-choice={hunkState?.(index)}>
                <Lines lines={hunk.lines} path={preview.title} {...{ most, split, annotations }} />
              </div>
            </div>
          )
        );
      })}
      {rest === 0 && <Gap {...gap} above={hunks.at(-1)} />}
      {total > wanted && <More rest={linesLeftOut(total - wanted)} onClick={() => setExtra(extra + LINES_AT_ONCE)} />}
    </>
  );
}

/** One preview: a file's diff, a command, or a text. */
export function File(props: FileProps) {
  const { preview, badges, controls } = props;
  const { body, folded } = preview;
  // What was folded or unfolded is one diff. Another that takes its place starts afresh.
  const [turned, turn] = useState<string>();
  const open = (turned === body) === (folded !== undefined);
  const toggle = () => turn(turned === body ? undefined : body);
  return (
    <section class={`file ${preview.kind}`}>
      <header>
        <button type="button" class="fold" aria-expanded={open} onClick={toggle}>
          {preview.change && <ChangeMark change={preview.change} />}
          {preview.kind === 'diff' ? <Path path={preview.title} whole /> : <code>{visibleLine(preview.title)}</code>}
        </button>
        {preview.note && (
          <small class={preview.change === 'deleted' ? 'badge bad' : undefined}>{t(preview.note)}</small>
        )}
        {badges}
        <Counts added={preview.added} removed={preview.removed} />
        {controls}
      </header>
      {folded && (
        <ul class="folded">
          {[...folded.warnings, ...folded.lines].map((line, index) => (
            <li key={index} class={index < folded.warnings.length ? 'warning' : undefined}>
              {t(line)}
            </li>
          ))}
        </ul>
      )}
      {folded && !open && <Button label={REVIEW.unfold} class="more" onClick={toggle} />}
      {/* Context that was loaded for another diff would not fit this one. */}
      {open && <Hunks key={`${props.hidesSpacing} ${body}`} {...props} />}
    </section>
  );
}

/** Scrolls to one of the files in `list`, and gives it the focus. */
export function jumpToFile(list: Element | null, index: number): void {
  const file = list?.querySelectorAll('.file')[index];
  file?.scrollIntoView();
  file?.querySelector('button')?.focus({ preventScroll: true });
}
