// What the working copy costs. It needs Linux, bubblewrap, make and gcc.
// AGAINST=path/to/dist/cli.js also holds it against another build, such as the last release.
import { equal, match } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { confined, largeProject, runIn, WHOLE_VIEW } from './support/large-project.mjs';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { env, internals, startDuckgate, writeFile } from './support/servers.mjs';

const C_FILES = 30;
const IN_DRAFT = { mode: 'draft', mostFiles: 1000 };
const root = largeProject(20_000, IN_DRAFT);
const run = runIn(root);

const { WorkingCopy, takeBerth } = await internals(`
  export { WorkingCopy } from './working-copy/working-copy.ts';
  export { takeBerth } from './working-copy/spares.ts';`);

function settle() {
  run('sync');
  // A virtual machine hands free memory back to its host, and the next copy may or may not wait a second to regain it.
  run(process.execPath, '-e', 'Buffer.alloc(1.5e9, 1)');
}
async function openCopy(state) {
  const copy = new WorkingCopy(
    root,
    takeBerth(state, undefined, () => false),
    undefined,
    WHOLE_VIEW,
  );
  await copy.follow();
  return async () => {
    equal(readdirSync(join(copy.files, 'src')).length, 40);
    await copy.close();
    settle();
  };
}
// Nothing is removed in between, as ext4 is slow to use a file's place again just after that.
function plainCopy(round) {
  writeFile(env.HOME, `made/plain${round}/.keep`, '');
  run('cp', '-a', ...readdirSync(root).filter((name) => name !== '.git'), join(env.HOME, `made/plain${round}`));
  return settle;
}
await (await openCopy(join(env.HOME, 'made/spare')))();
const making = [
  (round) => openCopy(join(env.HOME, `made/state${round}`)),
  plainCopy,
  () => openCopy(join(env.HOME, 'made/spare')),
];
const [made, plain, takenUp] = await interleave(9, making, { warmUp: 0 });
reportRatio('making the copy', [made, plain], { against: '`cp -a`', goal: 1.5 });
reportRatio('taking up a spare', [takenUp, made], { against: 'making one', goal: 0.2 });
rmSync(join(env.HOME, 'made'), { recursive: true });
run('sync');

const server = await startDuckgate(root);
reportAlone("a server's first `true`", ...(await interleave(1, [confined(server, 'true')], { warmUp: 0 })));

let added = 0;
const afterNewFile = (each) => () => {
  writeFile(root, `src/added${added++}.js`, '');
  return confined(each, 'true')();
};
const reading = (each) => () => each.call('fs_read', { path: 'src/part1/group1/module1.js' }).then(() => {});
const editing = (each) => (round) =>
  each
    .call('fs_write', { path: 'src/part2/group2/module2.js', content: `${round}\n`, purpose: 'Measure' })
    .then(() => {});
const WORK = [
  ['`true`', 300, (each) => confined(each, 'true')],
  ['`true` just after a file was added', 15, afterNewFile],
  ['a read', 5000, reading],
  ['an edit', 1000, editing],
];
if (process.env.AGAINST) {
  const variables = { DUCKGATE_STATE_DIR: `${env.DUCKGATE_STATE_DIR}-other` };
  // `--trust-policy` would spare it the look at the store that each call of this build has.
  const cli = process.env.AGAINST;
  execFileSync(process.execPath, [cli, 'policy', 'accept', '--yes'], { cwd: root, env: { ...env, ...variables } });
  const other = await startDuckgate(root, { cli, variables });
  for (const [work, rounds, call] of WORK) {
    reportRatio(work, await interleave(rounds, [server, other].map(call)), { against: 'the other build', goal: 1 });
  }
  await other.stop();
}

const sourceOf = (index, value) => `#include <stdio.h>\nint f${index}(void) { return printf("${value}"); }\n`;
for (let index = 0; index < C_FILES; index++) writeFile(root, `src/c/f${index}.c`, sourceOf(index, ''));
writeFile(root, 'src/c/main.c', 'int main(void) { return 0; }\n');
writeFile(root, 'src/c/.gitignore', '*.o\napp\n');
writeFile(root, 'src/c/Makefile', 'app: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -o $@ $^\n');
run('cp', '-a', 'src/c', join(env.HOME, 'c'));
const compiledOne = (output) => equal(output.match(/ -c /g).length, 1, output);
await confined(server, 'make -C src/c', (text) => match(text, /-o app/))().then((check) => check());
run('make', '-C', join(env.HOME, 'c'));
async function rebuild(round) {
  await server.call('fs_write', { path: 'src/c/f1.c', content: sourceOf(1, `round ${round}`), purpose: 'Measure' });
  return confined(server, 'make -C src/c', compiledOne)();
}
function rebuildBare(round) {
  writeFile(env.HOME, 'c/f1.c', sourceOf(1, `round ${round}`));
  const output = run('make', '-C', join(env.HOME, 'c'));
  return () => compiledOne(output);
}
const [inside, bare, nothing] = await interleave(30, [rebuild, rebuildBare, confined(server, 'true')]);
reportAlone('an edit and a bare `make`', bare);
reportRatio('an edit and `make`', [inside, { median: 1.2 * bare.median + nothing.median }], {
  against: '1.2 times bare, plus `true`:',
  goal: 1,
});

const large = await startDuckgate(largeProject(200_000, IN_DRAFT));
reportAlone('the first `true` on 200,000 files', ...(await interleave(1, [confined(large, 'true')], { warmUp: 0 })));
reportRatio(
  '`true` on 200,000 files',
  await interleave(
    40,
    [large, server].map((each) => confined(each, 'true')),
  ),
  {
    against: '20,000',
    goal: 2,
  },
);
reportAlone("that server's memory", { median: large.megabytes() }, { goal: 300, unit: 'MB' });
reportAlone('  at its peak', { median: large.megabytes('VmHWM') }, { unit: 'MB' });
for (const each of [server, large]) await each.stop();
