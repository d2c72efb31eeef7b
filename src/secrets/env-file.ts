import { join } from 'node:path';
import { attempt } from '../base/problem.ts';
import { alsoMask, namesSecret } from '../base/secrets.ts';
import type { Text } from '../base/text.ts';
import { bytesOf } from '../files/change.ts';
import { decodeText } from '../files/encoding.ts';
import { readEntry } from '../files/entries.ts';
import { childOf, parentOf, realOrNothing, relativeTo } from '../files/paths.ts';
import * as say from '../messages/secrets.ts';
import type { Swap } from '../network/swaps.ts';
import { isAmong, type Opening } from '../policy/env-files.ts';
import { type Assignment, expanded, hasSwallowed, parseEnv, REFERENCE } from './env-text.ts';
import { standInFor } from './stand-in.ts';

const BOOLEAN = /^(|true|false|yes|no|on|off|0|1|null|none)$/i;
const WORD =
  /^(trace|debug|info|warn|warning|error|dev|development|test|staging|production|local|localhost|127\.0\.0\.1)$/i;
const EXAMPLES = ['example', 'sample', 'template', 'dist'];

/** Reads a file's text, if one with text stands at that very path. */
function textAt(root: string, path: string): string | undefined {
  const bytes = bytesOf(attempt(() => readEntry(root, path)));
  return bytes && decodeText(bytes)?.text;
}

/** Holds one of the person's `.env` files, as it is now, and what a policy opens of it. */
export class EnvFile {
  /** Says why commands do not get it. */
  readonly fault: Text | undefined;
  private readonly assignments: readonly Assignment[] = [];

  constructor(
    private readonly root: string,
    readonly path: string,
    private readonly openings: readonly Opening[],
  ) {
    const real = relativeTo(root, realOrNothing(join(root, path)) ?? '/');
    const text = real ? textAt(root, real) : undefined;
    const parsed = text === undefined ? [] : parseEnv(text);
    const own = openings.filter((each) => each.path === path);
    const isJoined = (each: Assignment) => own.some(({ key }) => key === each.key) && hasSwallowed(each);
    const line = typeof parsed === 'number' ? parsed : parsed.find(isJoined)?.line;
    if (!real || text === undefined) this.fault = say.envUnreadable(path);
    else if (!own.every((each) => isAmong(openings, { ...each, path: real }))) this.fault = say.envLinked(path);
    else if (line) this.fault = say.envUnparsed(path, line);
    if (!this.fault && typeof parsed !== 'number') this.assignments = parsed;
  }

  get keys(): string[] {
    return this.assignments.map(({ key }) => key);
  }

  maskRevealed(): void {
    for (const each of this.assignments) if (this.reveals(each)) alsoMask(each.key, each.value);
  }

  /** Lists the secrets that may go to a host for which `mayGet` holds. */
  swaps(mayGet: (host: string) => unknown = () => true): Swap[] {
    return this.assignments
      .filter((each) => this.hostsOf(each).some(mayGet))
      .map((each) => ({ standIn: this.standInFor(each), value: expanded(each, this.assignments) }));
  }

  /** Makes what commands get in its place, and the keys whose values they lack. */
  async generate(isTracked: (path: string) => Promise<boolean>): Promise<{ text: string; withheld: string[] }> {
    const examples: Assignment[] = [];
    for (const stem of new Set([this.path, childOf(parentOf(this.path), '.env')])) {
      for (const example of EXAMPLES.map((suffix) => `${stem}.${suffix}`)) {
        const parsed = parseEnv(textAt(this.root, example) ?? '');
        if (typeof parsed !== 'number' && parsed.length > 0 && (await isTracked(example))) examples.push(...parsed);
      }
    }
    const isHarmless = ({ key, value }: Assignment) =>
      BOOLEAN.test(value) ||
      (WORD.test(value) && !namesSecret(key)) ||
      this.keys.some((other) => value === `$${other}` || value === `\${${other}}`) ||
      examples.some((example) => example.key === key && example.value === value);
    const isShown = (each: Assignment) => this.reveals(each) || (this.hostsOf(each).length === 0 && isHarmless(each));
    const standIns = this.assignments.filter((each) => !isShown(each)).map(({ key }) => key);
    // A revealed value may repeat one that is only to be sent.
    const withoutSent = (written: string) =>
      this.swaps().reduce((rest, { value, standIn }) => rest.split(value).join(standIn), written);
    const lines = this.assignments.map(
      (each) => `${each.head}${isShown(each) ? withoutSent(each.written) : this.standInFor(each)}\n`,
    );
    const lacks = ({ key, value }: Assignment) =>
      [key, ...[...value.matchAll(REFERENCE)].flat()].some((name) => standIns.includes(name));
    return { text: lines.join(''), withheld: this.assignments.filter(lacks).map(({ key }) => key) };
  }

  private reveals({ key }: Assignment): boolean {
    return isAmong(this.openings, { path: this.path, key });
  }

  private hostsOf(assignment: Assignment): string[] {
    if (this.reveals(assignment) || expanded(assignment, this.assignments) === '') return [];
    return this.openings.flatMap(({ path, key, host }) => (path === this.path && key === assignment.key && host) || []);
  }

  private standInFor(assignment: Assignment): string {
    const mustBeUnique = this.hostsOf(assignment).length > 0;
    return standInFor(`${this.path} ${assignment.key}`, assignment.value, { mustBeUnique });
  }
}

export const envFilesOf = (root: string, openings: readonly Opening[]) =>
  [...new Set(openings.map(({ path }) => path))].map((path) => new EnvFile(root, path, openings));
