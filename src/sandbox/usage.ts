import { readdirSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { attempt } from '../base/problem.ts';
import { breathe, bytesOnDisk } from '../files/walk.ts';

// Processes come and go while they are read. One that has gone uses nothing.

/** Measures what a running sandbox uses, read from its own `/proc`, which lists its processes and no others. */
export class Usage {
  private readonly root: string;

  /** Takes the sandbox's first process. Its shell must have started: until then its root is the machine's. */
  constructor(init: number) {
    this.root = `/proc/${init}/root`;
  }

  /** Counts threads too, as the kernel's limit does. */
  async processesAndMemory(): Promise<{ processes: number; mostBytes: number }> {
    const [processes = 0, own = 0, shared = 0] = await this.sum('status', ['Threads', 'RssAnon', 'RssShmem']);
    return { processes, mostBytes: (own + shared) * 1024 + this.inMemoryFiles() };
  }

  /** Measures memory exactly, but slowly. `mostBytes` counts a page again for each process that shares it. */
  async exactMemory(): Promise<number> {
    const [own = 0, shared = 0] = await this.sum('smaps_rollup', ['Pss_Anon', 'Pss_Shmem']);
    return own * 1024 + Math.max(shared * 1024, this.inMemoryFiles());
  }

  /** Includes what its ended processes wrote. */
  async bytesWritten(): Promise<number> {
    const [bytes = 0] = await this.sum('io', ['wchar']);
    return bytes;
  }

  /** Measures files that are open but have no name any more, so that no walk finds them. */
  async unlinkedBytes(): Promise<number> {
    const sizes = new Map<string, number>();
    for (const folder of this.processFolders()) {
      for (const descriptor of attempt(() => readdirSync(`${folder}/fd`)) ?? []) {
        const stats = attempt(() => statSync(`${folder}/fd/${descriptor}`));
        if (stats?.isFile() && stats.nlink === 0) sizes.set(`${stats.dev} ${stats.ino}`, bytesOnDisk(stats));
        await breathe();
      }
    }
    return [...sizes.values()].reduce((total, bytes) => total + bytes, 0);
  }

  private inMemoryFiles(): number {
    const stats = attempt(() => statfsSync(`${this.root}/dev`));
    return stats ? (stats.blocks - stats.bfree) * stats.bsize : 0;
  }

  private processFolders(): string[] {
    const names = attempt(() => readdirSync(`${this.root}/proc`)) ?? [];
    return names.filter((name) => /^\d+$/.test(name)).map((pid) => `${this.root}/proc/${pid}`);
  }

  /** Adds up each of `fields` in one file of every process. */
  private async sum(file: string, fields: readonly string[]): Promise<number[]> {
    const patterns = fields.map((field) => new RegExp(`^${field}:\\s*(\\d+)`, 'm'));
    let totals = fields.map(() => 0);
    for (const folder of this.processFolders()) {
      const content = attempt(() => readFileSync(`${folder}/${file}`, 'latin1')) ?? '';
      totals = patterns.map((pattern, index) => (totals[index] ?? 0) + Number(pattern.exec(content)?.[1] ?? 0));
      await breathe();
    }
    return totals;
  }
}
