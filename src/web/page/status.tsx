import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Text } from '../../base/text.ts';
import { ENDED, withGrant } from '../../messages/answered.ts';
import { SHELL } from '../../messages/page.ts';
import type { Progress } from '../api/progress.ts';
import { useLoaded } from './client.ts';
import { useClock, useTimeout } from './hooks.ts';
import type { Live } from './live.ts';
import { CloseButton, Quoting } from './parts.tsx';
import { t } from './words.ts';

const TOAST_LASTS = 5000;
// A save in an editor, or a server's death, makes no news.
const LOOK_AGAIN = 2000;

interface Sent {
  readonly serial: number;
  readonly grant?: Text;
  /** No reply came. */
  readonly isLost?: boolean;
}

interface Status {
  /** A `lasting` message stays until it is dismissed, or another comes. */
  toast(message: Text, options?: { lasting: boolean }): void;
  /** Has the status line say how an answer ends. */
  followUp(sent: Sent): void;
}

const StatusContext = createContext<Status>({ toast() {}, followUp() {} });
export const useStatus = () => useContext(StatusContext);

/** Follows a request, if one is named, until it has ended. */
export function useProgress(serial: number | undefined, version = 0) {
  const [hasEnded, setEnded] = useState(false);
  const now = useClock(LOOK_AGAIN, serial !== undefined && !hasEnded);
  const path = serial === undefined ? undefined : `requests/${serial}/progress`;
  const { data } = useLoaded<Progress>(path, `${now} ${version}`, 100);
  useEffect(() => setEnded(data?.state === 'ended'), [data?.state]);
  return data;
}

/** With `onDismiss`, it is a warning. */
function Toast({ message, onDismiss }: { message: Text; onDismiss?: () => void }) {
  return (
    <p class={onDismiss ? 'toast warning' : 'toast'}>
      <span>
        <Quoting message={message} />
      </span>
      {onDismiss && <CloseButton label={ENDED.dismiss} onClick={onDismiss} />}
    </p>
  );
}

/** What went well goes away by itself. Anything else stays until the person has seen it, or it is out of date. */
function FollowUp({ sent, version, onClose }: { sent: Sent; version: number; onClose: () => void }) {
  const data = useProgress(sent.serial, version);
  const isKnown = data !== undefined && data.state !== 'open';
  const needsAttention = isKnown ? data.failed === true : sent.isLost === true;
  useTimeout(!needsAttention && data?.state === 'ended', TOAST_LASTS, onClose);
  useEffect(() => {
    if (data?.failed && data.outdated) onClose();
  }, [data?.outdated]);
  const unknown = !sent.isLost ? ENDED.sent : data ? ENDED.notArrived : ENDED.unknown;
  const message = isKnown ? withGrant(data.text ?? ENDED.sent, sent.grant) : unknown;
  return <Toast message={message} onDismiss={needsAttention ? onClose : undefined} />;
}

/** Gives its children the status line, which has a row of its own and so covers nothing. */
export function WithStatus({ live: { link, version }, children }: { live: Live; children: ComponentChildren }) {
  const [toast, setToast] = useState<{ message: Text; lasting?: boolean }>();
  const [answers, setAnswers] = useState<readonly Sent[]>([]);
  const close = ({ serial }: Sent) => setAnswers((all) => all.filter((sent) => sent.serial !== serial));
  // This never changes, or each toast would draw every file of a review again.
  const [status] = useState<Status>({
    toast: (message, options) => setToast({ message, ...options }),
    followUp(sent) {
      setToast(undefined);
      close(sent);
      setAnswers((all) => [...all, sent]);
    },
  });
  useTimeout(toast !== undefined && !toast.lasting, TOAST_LASTS, () => setToast(undefined), toast);
  return (
    <StatusContext.Provider value={status}>
      {children}
      <div class="toasts" role="status">
        {(link === 'lost' || link === 'resting') && <p class="toast warning">{t(SHELL[link])}</p>}
        {answers.map((sent) => (
          <FollowUp key={`${sent.serial} ${sent.isLost}`} {...{ sent, version }} onClose={() => close(sent)} />
        ))}
        {toast && <Toast message={toast.message} onDismiss={toast.lasting ? () => setToast(undefined) : undefined} />}
      </div>
    </StatusContext.Provider>
  );
}
