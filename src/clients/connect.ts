// Connecting and disconnecting are planned first, so the person sees each change before any is made:
//   const plan = planConnect('claude', connectOptions(project, policy.data));
//   show(describePlan(plan)); applyPlan(plan); show(plan.closing);
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { structuredPatch } from 'diff';
import { errorMessage, Problem } from '../base/problem.ts';
import { lines, sentences, type Text, verbatim } from '../base/text.ts';
import { visibleBlock } from '../base/visible.ts';
import { clientCannotRead } from '../messages/client-doctor.ts';
import * as say from '../messages/clients.ts';
import type { ClientDenial } from './denials/denial.ts';
import type { Finding } from './finding.ts';
import { type ClientName, SERVER_NAME } from './names.ts';
import type { Profile } from './profile.ts';
import { isOurHook } from './profiles/common.ts';
import { type Receipt, readReceipt, receiptFile, receiptText } from './receipt.ts';
import { readSettings, readText, refuseLinks, removeFile, type SettingsFile, writeText } from './settings/file.ts';
import { listAt, valueAt } from './settings/format.ts';
import { merge, type Setting, type SettingEdit, undo, WrongShape } from './settings/merge.ts';
import { surroundings } from './surroundings.ts';
import { subfolderFindings, userHookFile, userHookOf, userHookSetting } from './user-hook.ts';
import { type ConnectOptions, PROFILES, wiringFor } from './wiring.ts';

/** `undefined` stands for no file. */
interface FileChange {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

export interface ClientPlan {
  client: ClientName;
  root: string;
  /** Empty when all is as it should be. */
  changes: FileChange[];
  /** What to tell the person once it is applied. */
  closing: Text;
}

const FILE_CREATED: SettingEdit = { did: 'create', path: [] };

function open(root: string, file: string): SettingsFile {
  refuseLinks(root, file);
  return readSettings(join(root, file), file);
}

function ownFile(root: string, file: string, after: string | undefined): FileChange {
  refuseLinks(root, file);
  return { file, before: readText(join(root, file), file), after };
}

/** Takes out Duckgate's hooks, but for those that `wanted` lists. A person's hook in the same group stays. */
function withoutHooks(client: ClientName, found: SettingsFile, hooks: string[] | undefined, wanted: Setting[]): string {
  let { text } = found;
  if (!hooks) return text;
  const isWanted = (group: unknown) => wanted.some((each) => 'item' in each && isDeepStrictEqual(each.item, group));
  for (const [groupIndex, group] of [...listAt(found.data, hooks).entries()].reverse()) {
    const handlers = listAt(group, ['hooks']);
    const ours = [...handlers.keys()].filter((index) => isOurHook(client, handlers[index])).reverse();
    if (ours.length === 0 || isWanted(group)) continue;
    const places = ours.length === handlers.length ? [[]] : ours.map((index) => ['hooks', index]);
    for (const place of places) text = found.format.remove(text, [...hooks, groupIndex, ...place]);
  }
  return text;
}

function planOf(profile: Profile, root: string, changes: FileChange[], closing: Text): ClientPlan {
  return { client: profile.name, root, closing, changes: changes.filter(({ before, after }) => before !== after) };
}

function mergeInto(found: SettingsFile, text: string, steps: SettingEdit[], settings: readonly Setting[]) {
  try {
    return merge(found.format, { text, steps }, settings);
  } catch (error) {
    throw error instanceof WrongShape ? new Problem('settings_invalid', say.wrongShape(found.name, error.path)) : error;
  }
}

/** Reads only. Throws a `Problem` for a file that it could not merge without harm. */
export function planConnect(client: ClientName, options: ConnectOptions): ClientPlan {
  const { root } = options;
  const profile = PROFILES[client];
  const wiring = wiringFor(profile, options);
  const earlier = readReceipt(root, client).receipt;
  const receipt: Receipt = { ...earlier };
  const warnings: Text[] = [];

  const changes = profile.files(root).map((shared): FileChange => {
    const { file } = shared;
    const found = open(root, file);
    const settings = shared.settings(wiring, found.data);
    const steps = found.raw === undefined ? [FILE_CREATED] : (earlier[file] ?? []);
    const merged = mergeInto(found, withoutHooks(client, found, shared.hooks, settings), steps, settings);
    const after = found.mark + merged.text;
    receipt[file] = merged.steps;
    if (shared.readable?.(after) === false) {
      const { message, fix } = clientCannotRead(profile.title, file);
      warnings.push(sentences(message, fix));
    }
    return { file, before: found.raw, after };
  });
  if (profile.plugin) changes.push(ownFile(root, profile.plugin.file, profile.plugin.source(wiring)));
  // The receipt goes first: after a crash, whatever was changed can still be taken back.
  changes.unshift(ownFile(root, receiptFile(client), receiptText(client, receipt)));

  const outcome = warnings.length > 0 ? warnings : [say.connected(profile.title, wiring.role), profile.nextStep];
  return planOf(profile, root, changes, lines(...outcome));
}

/** The server and the hook go in any case. Of the rest, only what the receipt shows to be ours. */
export function planDisconnect(client: ClientName, root: string): ClientPlan {
  const profile = PROFILES[client];
  const { raw, receipt } = readReceipt(root, client);

  const changes = profile.files(root).map((shared): FileChange => {
    const { file } = shared;
    const found = open(root, file);
    const steps = receipt[file] ?? [];
    const entry = [profile.serversKey, SERVER_NAME];
    let text = withoutHooks(client, found, shared.hooks, []);
    if (valueAt(found.data, entry) !== undefined) text = found.format.remove(text, entry);
    text = undo(found.format, text, steps);

    if (text === found.text) return { file, before: found.raw, after: found.raw };
    const wasCreated = steps.some((step) => isDeepStrictEqual(step, FILE_CREATED));
    const isSpent = wasCreated && text.trim() === found.format.empty.trim();
    return { file, before: found.raw, after: isSpent ? undefined : found.mark + text };
  });
  if (profile.plugin) changes.push(ownFile(root, profile.plugin.file, undefined));
  changes.push(ownFile(root, receiptFile(client), undefined));

  if (raw !== undefined) return planOf(profile, root, changes, say.disconnected(profile.title));
  const wasConnected = changes.some(({ before, after }) => before !== after);
  return planOf(profile, root, changes, (wasConnected ? say.partlyDisconnected : say.wasNotConnected)(profile.title));
}

/** Whether the client would be unguarded in a subfolder, even once it is connected. */
export const wantsUserHook = (client: ClientName, root: string) =>
  subfolderFindings(PROFILES[client], surroundings(root)).some(({ level }) => level !== 'ok');

/** Puts the hook into the person's own settings, or takes it out. Its one file has an absolute path. */
export function planUserHook(client: ClientName, root: string, isWanted: boolean): ClientPlan {
  const profile = PROFILES[client];
  const file = userHookFile(profile, surroundings(root));
  const found = readSettings(file);
  const settings = isWanted ? [userHookSetting(profile)] : [];
  const { text } = mergeInto(found, withoutHooks(client, found, userHookOf(profile).hooks, settings), [], settings);
  const changes = text === found.text ? [] : [{ file, before: found.raw, after: found.mark + text }];
  return planOf(profile, '/', changes, (isWanted ? say.userHookAdded : say.userHookRemoved)(profile.title));
}

function describeChange({ file, before, after }: FileChange): Text {
  if (after === undefined) return say.willRemove(file);
  const { hunks } = structuredPatch(file, file, before ?? '', after, '', '', { context: 1, stripTrailingCr: true });
  const diff = hunks.map((hunk) => hunk.lines.map((line) => `  ${line}`).join('\n')).join('\n  …\n');
  return lines((before === undefined ? say.willCreate : say.willChange)(file), verbatim(visibleBlock(diff)));
}

export function describePlan({ client, changes }: ClientPlan): Text {
  const { title } = PROFILES[client];
  if (changes.length === 0) return say.nothingToChange(title);
  const isReceipt = ({ file, after }: FileChange) => file === receiptFile(client) && after !== undefined;
  return lines(
    say.planHeading(title),
    ...changes.filter((change) => !isReceipt(change)).map(describeChange),
    ...changes.filter(isReceipt).map(({ file }) => say.willRecord(file)),
  );
}

export function applyPlan({ root, changes }: ClientPlan): void {
  const stale = changes.find(({ file, before }) => readText(join(root, file), file) !== before);
  if (stale) throw new Problem('stale', say.changedMeanwhile(stale.file));
  for (const { file, after } of changes) {
    try {
      if (after === undefined) removeFile(root, file);
      else writeText(root, file, after);
    } catch (error) {
      throw new Problem('settings_unwritable', say.cannotWrite(file, errorMessage(error)));
    }
  }
}

/**
 * What the person denies to these clients' own tools, less the tools that connecting switched off.
 * A file that cannot be read is added to `unread`.
 */
export function denialsOf(clients: readonly ClientName[], root: string, unread: Finding[]): ClientDenial[] {
  return [...new Set(clients)].flatMap((client) => {
    const { receipt } = readReceipt(root, client);
    const isOurs = ({ file, rule }: ClientDenial) =>
      receipt[file]?.some((step) => 'item' in step && step.item === rule);
    return PROFILES[client].denials(surroundings(root, unread)).filter((denial) => !isOurs(denial));
  });
}
