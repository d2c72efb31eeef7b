import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Preview } from '../../base/question.ts';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { filesLeftOut, linesLeftOut } from '../../messages/asking.ts';
import * as say from '../../messages/page.ts';
import { useWords } from './context.ts';
import { type Line, linesOf, splitAtChange } from './diff-lines.ts';
import { Counts } from './parts.tsx';

// The browser lays out only the blocks that are near the screen. style.css knows this height.
const BLOCK = 50;
// The first screen comes at once, and the rest in steps between frames.
const STEP = 250;
// More than these at once would stall the tab, so the person asks for the rest.
const LINES_AT_ONCE = 20_000;
const FILES_AT_ONCE = 200;
const CHARACTERS_AT_ONCE = 5000;

function LongLine({ text }: { text: string }) {
  const t = useWords();
  const [most, setMost] = useState(CHARACTERS_AT_ONCE);
  return (
    <>
      {visibleBlock(text.slice(0, most))}
      {text.length > most && (
        <button type="button" class="more" onClick={() => setMost(most * 10)}>
          {t(say.charactersLeftOut(text.length - most))}
        </button>
      )}
    </>
  );
}

function contentOf({ kind, text, counterpart }: Line) {
  if (text.length > CHARACTERS_AT_ONCE && kind !== 'plain') return <LongLine text={text} />;
  const parts = counterpart !== undefined && splitAtChange(text, counterpart.slice(0, CHARACTERS_AT_ONCE));
  if (!parts) return visibleBlock(text);
  const [start, changed, end] = parts.map(visibleBlock);
  return [start, changed && <mark key="changed">{changed}</mark>, end];
}

function Block({ lines, start, end }: { lines: readonly Line[]; start: number; end: number }) {
  return useMemo(
    () => (
      <div class={end - start === BLOCK ? 'block' : undefined}>
        {lines.slice(start, end).map((line, index) => (
          <div key={index} class={`line ${line.kind}`} data-before={line.before} data-after={line.after}>
            <span>{contentOf(line)}</span>
          </div>
        ))}
      </div>
    ),
    [lines, start, end],
  );
}

/** `share` is how many lines it may show unasked. */
function File({ preview, share }: { preview: Preview; share: number }) {
  const t = useWords();
  const lines = useMemo(() => linesOf(preview), [preview.body]);
  const [most, setMost] = useState(preview.kind === 'command' ? lines.length : share);
  const wanted = Math.min(lines.length, most);
  const [drawn, setDrawn] = useState(BLOCK);
  useEffect(() => {
    if (drawn < wanted) setDrawn(drawn + STEP);
  }, [drawn, wanted]);

  const count = Math.min(drawn, wanted);
  const starts = Array.from({ length: Math.ceil(count / BLOCK) }, (_, index) => index * BLOCK);
  return (
    <details class={`file ${preview.kind}`} open>
      <summary>
        <code>{visibleLine(preview.title)}</code>
        {preview.note && <small>{t(preview.note)}</small>}
        <Counts added={preview.added} removed={preview.removed} />
      </summary>
      {starts.map((start) => (
        <Block key={start} lines={lines} start={start} end={Math.min(start + BLOCK, count)} />
      ))}
      {lines.length > wanted && (
        <button type="button" class="more" onClick={() => setMost(most + LINES_AT_ONCE)}>
          {t(say.show(linesLeftOut(lines.length - wanted)))}
        </button>
      )}
    </details>
  );
}

/** Every file is named at the top, so that a long one cannot push another out of mind. */
export function Previews({ previews }: { previews: readonly Preview[] }) {
  const t = useWords();
  const [most, setMost] = useState(FILES_AT_ONCE);
  const [jump, setJump] = useState<{ index: number }>();
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const file = jump && list.current?.querySelectorAll('details')[jump.index];
    file?.scrollIntoView();
    file?.querySelector('summary')?.focus();
  }, [jump]);

  const shown = previews.slice(0, most);
  const share = Math.floor(LINES_AT_ONCE / Math.min(previews.length, FILES_AT_ONCE));
  const more = previews.length > most && (
    <button type="button" class="more" onClick={() => setMost(most + FILES_AT_ONCE)}>
      {t(say.show(filesLeftOut(previews.length - most)))}
    </button>
  );
  return (
    <div class="previews" ref={list}>
      {previews.length > 1 && previews.some(({ kind }) => kind === 'diff') && (
        <div class="contents">
          {shown.map(({ title, added, removed }, index) => (
            <button key={index} type="button" onClick={() => setJump({ index })}>
              <code>{visibleLine(title)}</code>
              <Counts added={added} removed={removed} />
            </button>
          ))}
          {more}
        </div>
      )}
      {shown.map((preview, index) => (
        <File key={index} preview={preview} share={share} />
      ))}
      {more}
    </div>
  );
}
