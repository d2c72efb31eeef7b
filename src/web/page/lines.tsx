import { type ComponentChildren, Fragment } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { visibleBlock } from '../../base/visible.ts';
import { charactersLeftOut } from '../../messages/page.ts';
import { colour, type Span, sliceSpans } from './colours.ts';
import { type Line, type Row, sideBySide, splitAtChange } from './diff-lines.ts';
import { More } from './parts.tsx';
import { language } from './words.ts';

/** The browser lays out only the blocks that are near the screen. diff.css knows this height. */
export const BLOCK = 50;
const CHARACTERS_AT_ONCE = 5000;

/** What a review adds to lines. They are drawn again only when `version` changes. */
export interface Annotations {
  readonly version: string;
  inGutter(line: Line): ComponentChildren;
  below(line: Line): ComponentChildren;
}

function LongLine({ text }: { text: string }) {
  const [most, setMost] = useState(CHARACTERS_AT_ONCE);
  return (
    <>
      {visibleBlock(text.slice(0, most))}
      {text.length > most && <More rest={charactersLeftOut(text.length - most)} onClick={() => setMost(most * 10)} />}
    </>
  );
}

const painted = (spans: readonly Span[]) =>
  spans.map(({ text, token }, index) =>
    token === undefined ? (
      visibleBlock(text)
    ) : (
      <span key={index} data-token={token}>
        {visibleBlock(text)}
      </span>
    ),
  );

function contentOf({ kind, text, counterpart }: Line, spans: readonly Span[] = [{ text }]) {
  if (text.length > CHARACTERS_AT_ONCE && kind !== 'plain') return <LongLine text={text} />;
  const parts = counterpart !== undefined && splitAtChange(text, counterpart.slice(0, CHARACTERS_AT_ONCE));
  if (!parts) return painted(spans);
  const [start, end] = [parts[0].length, text.length - parts[2].length];
  return [
    painted(sliceSpans(spans, 0, start)),
    start < end && <mark key="changed">{painted(sliceSpans(spans, start, end))}</mark>,
    painted(sliceSpans(spans, end, text.length)),
  ];
}

interface BlockProps {
  readonly rows: readonly Row[];
  readonly start: number;
  readonly end: number;
  readonly colours: ReturnType<typeof colour>;
  readonly annotations?: Annotations;
}

function Block({ rows, start, end, colours, annotations }: BlockProps) {
  const cell = (line: Line | undefined, column: number, row: Row) => (
    <div key={column} class={`line ${line?.kind ?? 'absent'}`} data-before={line?.before} data-after={line?.after}>
      {line && line !== row[column + 1] && annotations?.inGutter(line)}
      <span>{line && contentOf(line, colours.get(line))}</span>
    </div>
  );
  return useMemo(
    () => (
      <div class={end - start === BLOCK ? 'block' : undefined}>
        {rows.slice(start, end).map((row, index) => (
          <Fragment key={index}>
            {row.length > 1 ? <div class="pair">{row.map(cell)}</div> : row.map(cell)}
            {annotations && [...new Set(row)].map((line) => line && annotations.below(line))}
          </Fragment>
        ))}
      </div>
    ),
    [rows, start, end, annotations?.version, language()],
  );
}

interface Props {
  readonly lines: readonly Line[];
  /** Its extension tells the language. */
  readonly path: string;
  readonly most?: number;
  readonly split?: boolean;
  readonly annotations?: Annotations;
}

export function Lines({ lines, path, most = lines.length, split, annotations }: Props) {
  const rows = useMemo(() => (split ? sideBySide(lines) : lines.map((line) => [line])), [lines, split]);
  const colours = useMemo(() => colour(lines, path), [lines, path]);
  const count = Math.min(most, rows.length);
  return (
    <>
      {Array.from({ length: Math.ceil(count / BLOCK) }, (_, index) => index * BLOCK).map((start) => (
        <Block key={start} {...{ rows, start, colours, annotations }} end={Math.min(start + BLOCK, count)} />
      ))}
    </>
  );
}
