import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { tryGit } from './run.ts';

/** Git's three-way merge of a file's bytes. Nothing if they conflict, are binary, or git is not installed. */
export async function mergeFile(root: string, versions: { base: Buffer; ours: Buffer; theirs: Buffer }) {
  const scratch = await mkdtemp(join(tmpdir(), 'duckgate-merge-'));
  try {
    for (const [name, bytes] of Object.entries(versions)) await writeFile(join(scratch, name), bytes);
    const place = { root, top: scratch, filtersOff: [], hooksOff: [] };
    const { exitCode, stdout } = await tryGit(place, ['merge-file', '--stdout', 'ours', 'base', 'theirs']);
    return exitCode === 0 ? stdout : undefined;
  } catch (error) {
    if (error instanceof Problem && error.code === 'git_missing') return undefined;
    throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
