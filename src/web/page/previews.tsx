import { useMemo, useRef, useState } from 'preact/hooks';
import type { Preview } from '../../base/question.ts';
import { filesLeftOut } from '../../messages/asking.ts';
import { File, jumpToFile, type Layout, shareOf } from './file.tsx';
import { ChangeMark, Counts, More, Path } from './parts.tsx';

const FILES_AT_ONCE = 200;

/** Every file is named at the top, so that a long one cannot push another out of mind. */
export function Previews({ previews, ...layout }: Layout & { previews: readonly Preview[] }) {
  const [most, setMost] = useState(FILES_AT_ONCE);
  const list = useRef<HTMLDivElement>(null);
  const shown = previews.slice(0, most);
  const share = useMemo(() => shareOf(previews.slice(0, FILES_AT_ONCE)), [previews]);
  const more = previews.length > most && (
    <More rest={filesLeftOut(previews.length - most)} onClick={() => setMost(most + FILES_AT_ONCE)} />
  );
  return (
    <div class="previews" ref={list}>
      {previews.filter(({ kind }) => kind === 'diff').length > 1 && (
        <div class="contents">
          {shown.map(({ title, change, added, removed }, index) => (
            <button key={index} type="button" onClick={() => jumpToFile(list.current, index)}>
              {change && <ChangeMark change={change} />}
              <Path path={title} />
              <Counts added={added} removed={removed} />
            </button>
          ))}
          {more}
        </div>
      )}
      {shown.map((preview, index) => (
        <File key={index} preview={preview} share={share} {...layout} />
      ))}
      {more}
    </div>
  );
}
