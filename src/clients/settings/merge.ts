import { isDeepStrictEqual } from 'node:util';
import { type Format, isTable, type KeyPath, listAt, valueAt } from './format.ts';

/** A key must have this `value`, or a list must hold this `item`. */
export type Setting =
  | {
      path: string[];
      value: unknown;
      place?: 'first';
      /** It only spells a shorthand out, for later settings to add to. */
      expands?: true;
    }
  | { path: string[]; item: unknown };

/** One thing that connecting did to a file, with what it takes to undo it. */
export type SettingEdit =
  | { did: 'set' | 'expand'; path: string[]; value: unknown; before?: string }
  | { did: 'add'; path: string[]; item: unknown }
  | { did: 'create'; path: string[] };

export interface Edited {
  text: string;
  steps: SettingEdit[];
}

export class WrongShape extends Error {
  constructor(readonly path: KeyPath) {
    super(`Unexpected kind of value at ${path.join('.')}`);
  }
}

export function holds(data: unknown, setting: Setting): boolean {
  if ('value' in setting) return isDeepStrictEqual(valueAt(data, setting.path), setting.value);
  return listAt(data, setting.path).some((item) => isDeepStrictEqual(item, setting.item));
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function undoStep(format: Format, text: string, step: SettingEdit): string {
  const data = format.parse(text);
  if (step.did === 'create') {
    const hasComment = () => format.source(text, step.path).replace(/[\s{}[\]]/g, '') !== '';
    const unused = step.path.length > 0 && isEmpty(valueAt(data, step.path)) && !hasComment();
    return unused ? format.remove(text, step.path) : text;
  }
  // What the person has changed since is theirs now.
  if (!holds(data, step)) return text;
  if (step.did === 'add') {
    const index = listAt(data, step.path).findIndex((item) => isDeepStrictEqual(item, step.item));
    return format.remove(text, [...step.path, index]);
  }
  return step.before === undefined ? format.remove(text, step.path) : format.restore(text, step.path, step.before);
}

export function undo(format: Format, text: string, steps: readonly SettingEdit[]): string {
  const values = steps.filter((step) => step.did !== 'create');
  const innermostFirst = steps.filter((step) => step.did === 'create').sort((a, b) => b.path.length - a.path.length);
  return [...values.reverse(), ...innermostFirst].reduce((result, step) => undoStep(format, result, step), text);
}

function ensureContainer(format: Format, edited: Edited, path: string[], empty: object): void {
  const found = valueAt(format.parse(edited.text), path);
  if (found === undefined) {
    edited.text = format.set(edited.text, path, empty);
    const step: SettingEdit = { did: 'create', path };
    if (!edited.steps.some((each) => isDeepStrictEqual(each, step))) edited.steps.push(step);
  } else if (Array.isArray(empty) ? !Array.isArray(found) : !isTable(found)) {
    throw new WrongShape(path);
  }
}

function apply(format: Format, edited: Edited, setting: Setting): void {
  const { path } = setting;
  for (let depth = 1; depth < path.length; depth++) ensureContainer(format, edited, path.slice(0, depth), {});
  if ('item' in setting) {
    ensureContainer(format, edited, path, []);
    const end = listAt(format.parse(edited.text), path).length;
    edited.text = format.set(edited.text, [...path, end], setting.item);
    edited.steps.push({ did: 'add', path, item: setting.item });
    return;
  }
  const isSet = valueAt(format.parse(edited.text), path) !== undefined;
  const before = isSet ? { before: format.source(edited.text, path) } : {};
  edited.text = format.set(edited.text, path, setting.value, setting.place);
  edited.steps.push({ did: setting.expands ? 'expand' : 'set', path, value: setting.value, ...before });
}

function serves(step: SettingEdit, setting: Setting): boolean {
  if (!isDeepStrictEqual(step.path, setting.path)) return false;
  if (step.did === 'add') return 'item' in setting && isDeepStrictEqual(step.item, setting.item);
  return step.did === 'set' && 'value' in setting && isDeepStrictEqual(step.value, setting.value);
}

/** Makes every setting hold, and undoes the earlier steps that no setting calls for any more. */
export function merge(format: Format, { text, steps }: Edited, settings: readonly Setting[]): Edited {
  const data = format.parse(text);
  const stays = (step: SettingEdit) =>
    step.did === 'create' ||
    step.did === 'expand' ||
    (holds(data, step) && settings.some((setting) => serves(step, setting)));
  const outdated = steps.filter((step) => !stays(step));
  const edited = { text: undo(format, text, outdated), steps: steps.filter(stays) };
  for (const setting of settings) {
    if (!holds(format.parse(edited.text), setting)) apply(format, edited, setting);
  }
  const result = format.parse(edited.text);
  const lost = settings.find((setting) => !('expands' in setting) && !holds(result, setting));
  if (lost) throw new WrongShape(lost.path);
  return edited;
}
