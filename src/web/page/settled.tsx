import type { ComponentChildren } from 'preact';
import { ENDED } from '../../messages/answered.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { UNDO } from '../../messages/undo.ts';
import { Prose, Quoting } from './parts.tsx';
import { useProgress } from './status.tsx';
import { UndoButton } from './undo.tsx';

interface Props {
  readonly serial: number;
  readonly version: number;
  /** It was answered on this page. */
  readonly isOwn: boolean;
  /** Whether the server can tell how it ended. */
  readonly isLocal: boolean;
  /** The buttons that lead on. */
  readonly children: ComponentChildren;
}

/** Stands where a request stood, and says how it ended. */
export function Settled({ serial, version, isOwn, isLocal, children }: Props) {
  const { text, failed, details, undo } = useProgress(isLocal ? serial : undefined, version) ?? {};
  return (
    <section class="card gap">
      {!(isOwn && isLocal) && (
        <p>
          <Prose message={isOwn ? ENDED.sent : settledElsewhere} />
        </p>
      )}
      {text && (
        <h2 class={failed ? 'bad' : undefined}>
          <Quoting message={text} />
        </h2>
      )}
      {details && (
        <p class="lines">
          <Prose message={details} />
        </p>
      )}
      <div class="actions">
        {children}
        {undo && <UndoButton target={{ id: undo }} label={UNDO.call} />}
      </div>
    </section>
  );
}
