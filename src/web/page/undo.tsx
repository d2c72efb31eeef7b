import { useEffect, useRef, useState } from 'preact/hooks';
import type { Text } from '../../base/text.ts';
import { confirmRestore } from '../../messages/draft-commands.ts';
import { UNDO, undoSkips, willStay } from '../../messages/undo.ts';
import type { UndoTarget } from '../../workspace/undo.ts';
import type { UndoPreview } from '../api/activity.ts';
import { useArming } from './arming.ts';
import { post, reasonOf } from './client.ts';
import { Button, List, Notice } from './parts.tsx';
import { useDiff } from './record-parts.tsx';
import { useStatus } from './status.tsx';
import { deliberateKeys } from './typing.ts';
import { t } from './words.ts';

function UndoDialog({ target, onClose }: { target: UndoTarget; onClose: () => void }) {
  const { toast } = useStatus();
  const dialog = useRef<HTMLDialogElement>(null);
  const { data, problem, diff } = useDiff<UndoPreview>('undo', { ...target });
  const skipped = data?.skipped ?? [];
  const [sent, setSent] = useState(false);
  const [failure, setFailure] = useState<Text>();
  const { armed, accepts } = useArming(data !== undefined && !sent);
  useEffect(() => dialog.current?.showModal(), []);

  async function confirm() {
    if (!accepts()) return;
    setSent(true);
    try {
      await post('undo', { target, serials: data?.serials, skipped, commits: data?.commits?.en });
      toast(UNDO.done);
      dialog.current?.close();
    } catch (error) {
      setFailure(reasonOf(error));
    }
  }

  return (
    <dialog ref={dialog} class="card" aria-labelledby="undo" onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="body" tabIndex={0}>
        <h2 id="undo">{t(data?.draft ? confirmRestore(data.draft) : UNDO.question)}</h2>
        <Notice message={failure ?? problem ?? data?.commits} />
        {!failure && skipped.length > 0 && <p class="notice">{t(undoSkips(skipped))}</p>}
        {data && !failure && data.stays.length > 0 && (
          <div class="notice stays">
            <strong>{t(willStay)}</strong>
            <List items={data.stays} show={t} />
          </div>
        )}
        {data && !failure && <p class="muted">{t(UNDO.hint)}</p>}
        {!failure && diff}
      </div>
      <footer>
        <Button label={UNDO.cancel} onClick={() => dialog.current?.close()} />
        <Button
          label={skipped.length > 0 ? UNDO.confirmRest : UNDO.confirm}
          class="primary"
          aria-disabled={!armed}
          onClick={confirm}
          {...deliberateKeys()}
        />
      </footer>
    </dialog>
  );
}

/** Shows what undoing would do, and then asks. */
export function UndoButton({ target, label }: { target: UndoTarget; label: Text }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button label={label} onClick={() => setOpen(true)} />
      {open && <UndoDialog target={target} onClose={() => setOpen(false)} />}
    </>
  );
}
