import { equal, match } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from './servers.mjs';

/** A contender for `interleave` that calls a tool, and checks the reply's text off the clock. */
export const calling = (tool, argsOf, check) => (server) => async (round) => {
  const { text } = await server.call(tool, argsOf(round));
  return () => check(text, round);
};

export const hasLines = (count) => (text) =>
  equal(
    text
      .replace(/\n\[[^\n]*\]$/, '')
      .trim()
      .split('\n').length,
    count,
  );

export const FOUR_KB = Array.from({ length: 99 }, (_, line) =>
  `const line${line} = 'forty bytes or so, each';\n`.padStart(41),
).join('');

/** Plants the files for everyday calls, and gives each as Duckgate and as its peer spell it. `flags` are for `serve`. */
export function fileWork(root) {
  const contentAt = (round) => `${FOUR_KB}// round ${round}.\n`;
  for (const name of ['read', 'ours', 'theirs', 'drafted', 'theirs-again'])
    writeFile(root, `tests/${name}.ts`, contentAt(0));
  for (let index = 0; index < 100; index++) writeFile(root, `tests/list/file-${index}.ts`, '');

  const isContent = (text) => equal(text, contentAt(0));
  const isEdited = (path) => (_text, round) => equal(readFileSync(join(root, path), 'utf8'), contentAt(round + 1));
  const mark = (round) => `round ${round}.`;
  const ourEdit = (path, check) =>
    calling(
      'fs_edit',
      (round) => ({ path, old_text: mark(round), new_text: mark(round + 1), purpose: 'Count' }),
      check,
    );
  const theirEdit = (path) =>
    calling(
      'edit_file',
      (round) => ({ path: join(root, path), edits: [{ oldText: mark(round), newText: mark(round + 1) }] }),
      isEdited(path),
    );
  return {
    'read 4 KB': {
      ours: calling('fs_read', () => ({ path: 'tests/read.ts' }), isContent),
      theirs: calling('read_text_file', () => ({ path: join(root, 'tests/read.ts') }), isContent),
    },
    'list 100 entries': {
      ours: calling('fs_list', () => ({ path: 'tests/list' }), hasLines(100)),
      theirs: calling('list_directory', () => ({ path: join(root, 'tests/list') }), hasLines(100)),
    },
    'edit 4 KB': { ours: ourEdit('tests/ours.ts', isEdited('tests/ours.ts')), theirs: theirEdit('tests/theirs.ts') },
    'edit 4 KB in a draft': {
      flags: ['--mode', 'draft'],
      // Each round's edit fits only if the last one was made.
      ours: ourEdit('tests/drafted.ts', (text) => match(text, /in the draft/)),
      theirs: theirEdit('tests/theirs-again.ts'),
    },
  };
}
