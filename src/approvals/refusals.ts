import { sha256 } from '../base/ids.ts';
import { maskSecrets } from '../base/secrets.ts';
import { verbatim } from '../base/text.ts';
import type { Changeset, Entry } from '../files/change.ts';
import { type Access, partsOf, spell } from '../policy/access.ts';
import { innermost, mainCommands, type Unwrapped } from '../shell/harmless.ts';
import type { CommandLine } from '../shell/line.ts';
import { logEvent } from '../store/log.ts';
import { deleteRefusal, insertRefusal, latestRefusals, type Refusal, refusalsAbout } from '../store/refusals.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isRunning } from '../store/tasks.ts';

/** Says what a no is remembered by. It holds hashes, so no secret outlives the question. */
export interface DenialKey {
  /** Says what it is about. Anything else about the same subject is asked about again, grant or not. */
  readonly subject: string;
  /** Lists hashed effects. A later action that has all of them is declined without asking. */
  readonly effects: readonly string[];
  readonly label: string;
}

function resultOf(entry: Entry | null): string {
  if (entry?.type !== 'file') return entry?.type === 'symlink' ? `link ${entry.target}` : (entry?.type ?? 'gone');
  const lines = entry.bytes.toString('latin1').split('\n');
  // This avoids `trimEnd`, which also takes 0xA0, the last byte of many a Japanese character.
  const trim = (line: string) => {
    let end = line.length;
    while (end > 0 && ' \t\r\n'.includes(line.charAt(end - 1))) end--;
    return line.slice(0, end);
  };
  return sha256(trim(lines.map(trim).join('\n')));
}

/** Keys a no to changes by each path, and by what the change would have left there. */
export function fileKeys(changes: Changeset): DenialKey[] {
  return changes.map(({ path, after }) => {
    const subject = `file ${path.normalize('NFC')}`;
    let effects: string[] | undefined;
    return {
      subject,
      label: path,
      // Most changes meet no earlier no, and are never declined: they need no hash.
      get effects() {
        effects ??= [`${subject} ${resultOf(after)}`];
        return effects;
      },
    };
  });
}

/** Keys a no by programs and words, so that a `cd`, a `timeout`, a `| tail` or `|| true` makes no new question. */
export function commandKeys(line: CommandLine): DenialKey[] {
  const effectOf = (spelled: string) => `command ${sha256(spelled)}`;
  const effectsOf = (commands: readonly Unwrapped[]) => commands.map(({ words }) => effectOf(JSON.stringify(words)));
  const main = effectsOf(mainCommands(line).map(innermost));
  const effects = main.length > 0 ? [...new Set(main)] : [effectOf(line.script)];
  // What only rides along here may have been declined by itself, as `echo x > file` can be.
  const written = line.commands.filter(
    ({ kind, words }) => (kind === 'program' || kind === 'inert') && words.length > 0,
  );
  const all = [...new Set([...effects, ...effectsOf(written)])];
  const label = line.source.slice(0, 200);
  return all.slice(0, 20).map((subject) => ({ subject, effects: effects.includes(subject) ? effects : all, label }));
}

/** Keys a no to access. A request for all this and more is declined too; any other is asked, with a reminder. */
export function accessKeys(access: Access): DenialKey[] {
  const parts = partsOf(access);
  const effects = parts.flatMap(([key, items]) => items.map((item) => `access ${key} ${sha256(spell(item))}`));
  return parts.map(([key, items]) => ({
    subject: `access ${key}`,
    effects,
    label: items.map(spell).join(', ').slice(0, 200),
  }));
}

/** Hashes a value, whatever the order of its keys. */
export function fingerprint(value: unknown): string {
  const sorted = (_key: string, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return sha256(JSON.stringify(value, sorted));
}

export function valueKey(value: unknown, label: string): DenialKey {
  const subject = `call ${fingerprint(value)}`;
  return { subject, effects: [subject], label };
}

const stillHolds = (store: StoreReader, { until, task }: Refusal) =>
  until > Date.now() || (task !== null && isRunning(findTask(store, task)));

export function remember(
  store: Store,
  refusal: Pick<Refusal, 'id' | 'task' | 'comment'>,
  denialKeys: readonly DenialKey[],
  atLeast: number,
): void {
  const comment = refusal.comment && maskSecrets(refusal.comment);
  const now = Date.now();
  for (const { subject, effects, label } of denialKeys) {
    const row = { ...refusal, comment, label: maskSecrets(label), created: now, until: now + atLeast };
    insertRefusal(store, row, subject, effects);
  }
}

export interface Recollection {
  /** Holds the person's no to just this, if they have said one. */
  readonly same?: Refusal;
  /** Lists the subjects about which they declined or undid something else. */
  readonly related: readonly string[];
}

export function recall(store: StoreReader, denialKeys: readonly DenialKey[]): Recollection {
  const refusals = denialKeys
    .flatMap(({ subject }) => refusalsAbout(store, subject))
    .filter((refusal) => stillHolds(store, refusal));
  if (refusals.length === 0) return { related: [] };
  const present = new Set(denialKeys.flatMap(({ effects }) => effects));
  // An undo leaves no effects: it makes the file worth a question, and forbids nothing.
  const same = refusals.find(({ effects }) => effects.length > 0 && effects.every((effect) => present.has(effect)));
  return { same, related: [...new Set(refusals.map(({ label }) => label))] };
}

/** Returns the noes that still hold, one for each call. */
export function activeRefusals(store: Store): Refusal[] {
  return latestRefusals(store).filter((refusal) => stillHolds(store, refusal));
}

/** Lifts a no. False if there was none. */
export function reopen(store: Store, id: string): boolean {
  return store.transaction(() => {
    const label = latestRefusals(store).find((refusal) => refusal.id === id)?.label;
    if (!deleteRefusal(store, id)) return false;
    const about = label && verbatim(label);
    logEvent(store, { tool: 'reopen', subject: id, about });
    return true;
  });
}
