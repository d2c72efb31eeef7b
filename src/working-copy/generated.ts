import type { Text } from '../base/text.ts';
import type { Entry } from '../files/change.ts';
import type { IgnoreRules } from '../git/ignore-rules.ts';
import { isAmong, type Opening } from '../policy/env-files.ts';
import { EnvFile } from '../secrets/env-file.ts';
import type { IgnoredPaths } from './ignored.ts';

/** Makes the files that a working copy holds in place of the person's `.env` files. */
export class GeneratedFiles {
  /** Says, for each path as last made, which keys' values commands lack, or why they do not get the file. */
  readonly accounts = new Map<string, { readonly withheld?: readonly string[]; readonly fault?: Text }>();
  /** Remembers what git tracks. The rules are made anew when git's index changes. */
  private readonly tracked = new WeakMap<IgnoreRules, Set<string>>();

  constructor(
    private readonly root: string,
    private readonly ignored: IgnoredPaths,
    private readonly openings: () => readonly Opening[],
  ) {}

  get paths(): string[] {
    return [...new Set(this.openings().map(({ path }) => path))];
  }

  has(path: string): boolean {
    return isAmong(this.openings(), { path });
  }

  async make(path: string): Promise<Entry | undefined> {
    const file = new EnvFile(this.root, path, this.openings());
    file.maskRevealed();
    const { text, withheld } = await file.generate(async (example) => {
      const { rules } = this.ignored;
      if (!this.tracked.has(rules)) this.tracked.set(rules, await rules.tracked());
      return this.tracked.get(rules)?.has(example) === true;
    });
    this.accounts.set(path, { withheld, fault: file.fault });
    return file.fault ? undefined : { type: 'file', bytes: Buffer.from(text), mode: 0o644 };
  }
}
