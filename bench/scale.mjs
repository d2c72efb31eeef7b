// Ten times the files, and a log of a million rows, beside the usual size.
import { ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { interleave, reportRatio } from './support/measure.mjs';
import { CLI, env, internals, makeProject, plantTree, startDuckgate, writeFile } from './support/servers.mjs';
import { calling, hasLines } from './support/work.mjs';

const { Project, appendLog } = await internals(`
  export { Project } from './project/project.ts';
  export { appendLog } from './store/log.ts';
`);

function projectOfSize(files, rows) {
  const root = makeProject();
  plantTree(root, files);
  writeFile(root, 'tests/a.ts', 'round 0.\n');
  const { store } = new Project({ root });
  store.transaction(() => {
    for (let row = 0; row < rows; row++) {
      appendLog(store, {
        id: `c${row >> 1}`,
        role: 'worker',
        task: `t${row >> 9}`,
        tool: 'fs_read',
        status: row % 2 ? 'done' : 'started',
        subject: 'src/a.ts',
      });
    }
  });
  store.close();
  return root;
}

const roots = [projectOfSize(200_000, 1_000_000), projectOfSize(20_000, 100_000)];
const servers = await Promise.all(roots.map((root) => startDuckgate(root)));

/** `job` is how much larger the work itself is. */
async function compare(work, job, rounds, contenders) {
  reportRatio(`${work} (the job is ${job}×)`, await interleave(rounds, contenders), { against: 'a tenth of the size' });
}
const callingBoth = (tool, argsOf, lines) => servers.map(calling(tool, argsOf, hasLines(lines)));
const running = (args, expected) =>
  roots.map((cwd) => () => {
    const output = execFileSync(process.execPath, [CLI, ...args], { cwd, env, encoding: 'utf8' });
    return () => ok(output.includes(expected));
  });

await compare(
  'start',
  1,
  20,
  roots.map((root) => async () => (await startDuckgate(root)).stop),
);
await compare(
  'read',
  1,
  1000,
  callingBoth('fs_read', () => ({ path: 'tests/a.ts' }), 1),
);
await compare(
  'edit',
  1,
  500,
  callingBoth(
    'fs_edit',
    (round) => ({ path: 'tests/a.ts', old_text: ` ${round}.`, new_text: ` ${round + 1}.`, purpose: 'Count' }),
    1,
  ),
);
await compare(
  'list',
  1,
  1000,
  callingBoth('fs_list', () => ({ path: 'src/area0/part0' }), 100),
);
await compare(
  'find by name',
  10,
  10,
  callingBoth('fs_search', () => ({ glob: 'needle-*.ts' }), 20),
);
await compare(
  'search content',
  10,
  10,
  callingBoth('fs_search', () => ({ query: 'NEEDLE' }), 20),
);
await compare('duckgate log', 1, 10, running(['log'], 'fs_search'));
await compare('duckgate log --task', 1, 10, running(['log', '--task', 't1'], 'fs_read'));
await compare('duckgate log verify', 10, 2, running(['log', 'verify'], 'intact'));
await Promise.all(servers.map((server) => server.stop()));
