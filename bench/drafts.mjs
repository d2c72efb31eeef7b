// What a draft costs beside the live project. The confined command needs Linux and bubblewrap.
import { equal, match, ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { env, internals, makeProject, plantTree, startDuckgate } from './support/servers.mjs';
import { calling, hasLines } from './support/work.mjs';

const CHANGED = 500;
const IN_DRAFT = { flags: ['--mode', 'draft'] };
const purpose = 'Measure';

function projectOf(files) {
  const root = makeProject({ mostFiles: 1000 });
  plantTree(root, files);
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
  ])
    execFileSync('git', args, { cwd: root, env });
  execFileSync('sync');
  return root;
}
const fileAt = (index) => `src/area${Math.floor(index / 2000)}/part${Math.floor(index / 100)}/file-${index}.ts`;
const editOf = (path) => ({ path, old_text: 'third', new_text: 'fourth', replace_all: true });
const [small, large] = [20_000, 200_000].map(projectOf);

// A new server's first edit opens the draft. Taking the edit back leaves nothing for the next one to resume.
const opening = (root) => {
  let starting = startDuckgate(root, IN_DRAFT);
  const open = async () => {
    const server = await starting;
    const { text } = await server.call('fs_edit', { ...editOf(fileAt(1)), purpose });
    return async () => {
      match(text, /^Done: /);
      await server.call('fs_edit', { ...editOf(fileAt(1)), old_text: 'fourth', new_text: 'third', purpose });
      await server.stop();
      starting = startDuckgate(root, IN_DRAFT);
      await starting;
    };
  };
  return Object.assign(open, { stop: async () => (await starting).stop() });
};
const openers = [large, small].map(opening);
reportRatio('opening a draft on 200,000 files', await interleave(30, openers), { against: '20,000', goal: 1.1 });
for (const opener of openers) await opener.stop();

const servers = [await startDuckgate(small, IN_DRAFT), await startDuckgate(small)];
const [drafting] = servers;
const changes = Array.from({ length: CHANGED }, (_, index) => ({ op: 'edit', ...editOf(fileAt(1 + index * 40)) }));
await drafting.call('fs_batch', { changes, purpose });

const reading = (index) => calling('fs_read', () => ({ path: fileAt(index) }), hasLines(20));
const WORK = [
  ['read of a changed file', 2000, reading(41)],
  ['read of another file', 2000, reading(42)],
  ['search', 50, calling('fs_search', () => ({ path: 'src', query: 'NEEDLE' }), hasLines(20))],
  [
    'confined `true`',
    50,
    calling(
      'shell_exec',
      () => ({ command: 'true', purpose }),
      (text) => match(text, /Exit code 0/),
    ),
  ],
];
for (const [work, rounds, call] of WORK) {
  const times = await interleave(rounds, servers.map(call));
  reportRatio(`${work}, with ${CHANGED} changed files`, times, { against: 'live', goal: 1.2 });
}

const { Project, openRequests } = await internals(`
  export { Project } from './project/project.ts';
  export { openRequests } from './approvals/requests.ts';`);
const project = new Project({ root: small });
let round = 0;
async function submit() {
  round += 1;
  const asked = new Promise((resolve) => {
    const stop = project.store.notifier.listen(() => {
      const [request] = openRequests(project.store);
      if (request) resolve([request, stop()]);
    });
  });
  const ending = drafting.request('tools/call', { name: 'submit', arguments: { summary: `Round ${round}` } });
  const [request] = await asked;
  return async () => {
    equal(request.question.review.files.length, CHANGED);
    // A change withdraws the review.
    await drafting.call('fs_write', { path: fileAt(1), content: `${round}\n`, purpose });
    ok((await ending).isError);
  };
}
reportAlone(
  `from submit until its review of ${CHANGED} files is in the inbox`,
  ...(await interleave(1, [submit], { warmUp: 0 })),
  { goal: 500 },
);
reportAlone('  the same once the server is warm', ...(await interleave(10, [submit], { warmUp: 0 })), { goal: 500 });
project.close();
for (const server of servers) await server.stop();
