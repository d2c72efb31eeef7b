// The file tools, with policy, log and undo journal on, beside the unguarded reference server.
import { ok } from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { closeSync, fsyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { makeProject, plantTree, startDuckgate, startPeer } from './support/servers.mjs';
import { calling, FOUR_KB, fileWork, hasLines } from './support/work.mjs';

const against = 'server-filesystem';
const root = makeProject();
const work = fileWork(root);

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
for (const [name, { flags, ...calls }] of Object.entries(work)) {
  const server = flags ? await startDuckgate(root, { flags }) : ours;
  // A live edit waits for the disk, which the peer never does.
  const goal = name === 'edit 4 KB' ? undefined : 1;
  reportRatio(name, await interleave(2000, [calls.ours(server), calls.theirs(theirs)]), { against, goal });
  if (flags) await server.stop();
}

// The gate answers this from memory, so it shows what is left for the policy, the log and the work.
async function callNothing() {
  const { isError } = await ours.request('tools/call', { name: 'wait', arguments: { id: 'none', offset: 1 } });
  return () => ok(isError);
}
reportRatio(
  '  for scale, a call that does nothing',
  await interleave(2000, [callNothing, work['read 4 KB'].theirs(theirs)]),
  {
    against: `${against} reading`,
  },
);

const probe = openSync(join(root, 'tests/probe'), 'w');
function flush() {
  writeSync(probe, FOUR_KB);
  fsyncSync(probe);
}
reportAlone('  for scale, one write and fsync on this disk', ...(await interleave(1000, [flush])));
closeSync(probe);

plantTree(root, 20_000);
const finders = [
  calling('fs_search', () => ({ path: 'src', glob: 'needle-*.ts' }), hasLines(20))(ours),
  calling('search_files', () => ({ path: join(root, 'src'), pattern: '**/needle-*.ts' }), hasLines(20))(theirs),
];
reportRatio('find by name in 20,000 files', await interleave(10, finders), { against, goal: 1 / 30 });

async function bareRipgrep() {
  const { stdout } = await promisify(execFile)(rgPath, ['--line-number', '--fixed-strings', 'NEEDLE', 'src'], {
    cwd: root,
  });
  return () => hasLines(20)(stdout);
}
const searchers = [calling('fs_search', () => ({ path: 'src', query: 'NEEDLE' }), hasLines(20))(ours), bareRipgrep];
reportRatio('search content in 20,000 files', await interleave(50, searchers), { against: 'ripgrep', goal: 1.2 });
await Promise.all([ours.stop(), theirs.stop()]);

// Memory comes from /proc. Fresh servers, so that the searches above do not count against either.
if (process.platform === 'linux') {
  const servers = [await startDuckgate(root), await startPeer(root)];
  const reads = work['read 4 KB'];
  await interleave(10_000, [reads.ours(servers[0]), reads.theirs(servers[1])], { warmUp: 0 });
  const sizes = servers.map((server) => ({ median: server.megabytes() }));
  reportRatio('memory after 10,000 reads', sizes, { against, goal: 1, unit: 'MB' });
  await Promise.all(servers.map((server) => server.stop()));
}
