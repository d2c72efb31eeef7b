// The file tools, with policy, log and undo journal on, beside the unguarded reference server.
import { equal, ok } from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { closeSync, fsyncSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { makeProject, plantTree, startDuckgate, startPeer, writeFile } from './support/servers.mjs';

const against = 'server-filesystem';
const root = makeProject();
const filler = Array.from({ length: 99 }, (_, line) =>
  `const line${line} = 'forty bytes or so, each';\n`.padStart(41),
).join('');
const contentAt = (round) => `${filler}// round ${round}.\n`;
for (const name of ['read', 'ours', 'theirs']) writeFile(root, `tests/${name}.ts`, contentAt(0));
for (let index = 0; index < 100; index++) writeFile(root, `tests/list/file-${index}.ts`, '');

const starting = (start, tool) => async () => {
  const server = await start(root);
  return () => {
    ok(server.tools.includes(tool));
    return server.stop();
  };
};
const starts = await interleave(30, [starting(startDuckgate, 'fs_read'), starting(startPeer, 'read_text_file')]);
reportRatio('start to first tools/list', starts, { against, goal: 0.7 });

const [ours, theirs] = [await startDuckgate(root), await startPeer(root)];
const calling = (server, tool, argsOf, check) => async (round) => {
  const { text } = await server.call(tool, argsOf(round));
  return () => check(text, round);
};
const hasLines = (count) => (text) => equal(text.trim().split('\n').length, count);

const isContent = (text) => equal(text, contentAt(0));
const readers = (first, second) => [
  calling(first, 'fs_read', () => ({ path: 'tests/read.ts' }), isContent),
  calling(second, 'read_text_file', () => ({ path: join(root, 'tests/read.ts') }), isContent),
];
reportRatio('read 4 KB', await interleave(2000, readers(ours, theirs)), { against, goal: 1 });

const edited = (name) => (_text, round) =>
  equal(readFileSync(join(root, `tests/${name}.ts`), 'utf8'), contentAt(round + 1));
const [from, to] = [(round) => `round ${round}.`, (round) => `round ${round + 1}.`];
const probe = openSync(join(root, 'tests/probe'), 'w');
const [ourEdit, theirEdit, flush] = await interleave(1000, [
  calling(
    ours,
    'fs_edit',
    (round) => ({ path: 'tests/ours.ts', old_text: from(round), new_text: to(round), purpose: 'Count' }),
    edited('ours'),
  ),
  calling(
    theirs,
    'edit_file',
    (round) => ({ path: join(root, 'tests/theirs.ts'), edits: [{ oldText: from(round), newText: to(round) }] }),
    edited('theirs'),
  ),
  () => {
    writeSync(probe, filler);
    fsyncSync(probe);
  },
]);
closeSync(probe);
reportRatio('edit 4 KB', [ourEdit, theirEdit], { against, goal: 1 });
reportAlone('  for scale, one write and fsync on this disk', flush);

const listers = [
  calling(ours, 'fs_list', () => ({ path: 'tests/list' }), hasLines(100)),
  calling(theirs, 'list_directory', () => ({ path: join(root, 'tests/list') }), hasLines(100)),
];
reportRatio('list 100 entries', await interleave(2000, listers), { against, goal: 1 });

plantTree(root, 20_000);
const finders = [
  calling(ours, 'fs_search', () => ({ path: 'src', glob: 'needle-*.ts' }), hasLines(20)),
  calling(theirs, 'search_files', () => ({ path: join(root, 'src'), pattern: '**/needle-*.ts' }), hasLines(20)),
];
reportRatio('find by name in 20,000 files', await interleave(10, finders), { against, goal: 1 / 30 });

async function bareRipgrep() {
  const { stdout } = await promisify(execFile)(rgPath, ['--line-number', '--fixed-strings', 'NEEDLE', 'src'], {
    cwd: root,
  });
  return () => hasLines(20)(stdout);
}
const searchers = [calling(ours, 'fs_search', () => ({ path: 'src', query: 'NEEDLE' }), hasLines(20)), bareRipgrep];
reportRatio('search content in 20,000 files', await interleave(50, searchers), { against: 'ripgrep', goal: 1.2 });
await Promise.all([ours.stop(), theirs.stop()]);

// Memory comes from /proc. Fresh servers, so that the searches above do not count against either.
if (process.platform === 'linux') {
  const servers = [await startDuckgate(root), await startPeer(root)];
  await interleave(10_000, readers(...servers), { warmUp: 0 });
  const sizes = servers.map((server) => ({ median: server.megabytes() }));
  reportRatio('memory after 10,000 reads', sizes, { against, goal: 1, unit: 'MB' });
  await Promise.all(servers.map((server) => server.stop()));
}
