import { describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { bubblewrapFolders, bubblewraps } from '../sandbox/old-bubblewrap.ts';
import { choose, REVISIONS } from '../support/project.ts';
import { CASES, CONDA } from './cases.mjs';
import { noToolchains, workplace } from './world.ts';

const FETCH = 'curl -fsS http://npm.test/mirror/two';
const withoutSetUp = { ...CASES.npm, setUp: undefined, test: 'echo quack one' };

describe.skipIf(noSandbox() || noToolchains())('an install is known by its effect', () => {
  test.for(REVISIONS)('a connection to the registry asks once, and goes on after the yes: %s', async (revision) => {
    const agent = await (await workplace(withoutSetUp)).connect({ revision });
    const other = await agent.run('curl -sS http://other.test/');
    expect(other.text).toContain('I refused its connections to other.test:80');
    expect(agent.questions).toEqual([]);

    expect(await agent.passes(`${FETCH} && ${FETCH}`)).toContain('"name":"two"');
    await agent.passes('npm install two --no-audit');
    expect(agent.questions.map(({ message }) => message)).toEqual([
      expect.stringMatching(/registry of npm.*npm\.test\?\n.*Every command.*curl -fsS/s),
    ]);
  });

  test('a yes to an install opens its registry until the landing, whose install shows how it goes', async () => {
    const manifest = { name: 'pond', scripts: { postinstall: 'echo slowly; sleep $(cat src/delay)' } };
    const files = { ...CASES.npm.files, 'package.json': JSON.stringify(manifest), 'src/delay': '0' };
    const agent = await (await workplace({ ...withoutSetUp, files })).connect();
    await agent.passes('npm install two');
    await agent.passes(`${FETCH}; echo 3 > src/delay`);
    expect(agent.questions).toMatchObject([{ message: expect.stringContaining('A yes also opens npm.test') }]);

    const progress = [];
    await agent.call('submit', { summary: 'Add two' }, { onprogress: ({ message }) => progress.push(message) });
    expect(progress).toContainEqual(expect.stringMatching(/`npm ci` has run for \d+ s\. slowly/));
    await agent.passes(FETCH);
    expect(agent.questions).toHaveLength(3);
  });

  test('while the person is busy the connection fails, and the reply says how to go on', async () => {
    const { connect, bare, duckgate } = await workplace(withoutSetUp);
    const agent = await connect({ elicit: null });
    const failed = await agent.run(`${FETCH} || ${FETCH}`);
    const [, id] = /Call `wait` with id "(\w+)"/.exec(failed.text) ?? expect.unreachable(failed.text);
    expect(failed.exit_code).toBe(22);

    await bare(`${duckgate} approve ${id}`);
    expect(await agent.succeeds('wait', { id })).toContain('may connect to npm.test');
    await agent.passes(FETCH);
  });

  test('a no holds, and a check never asks', async () => {
    const { connect, bare, duckgate } = await workplace(withoutSetUp);
    await bare(
      `sed -i '/^checks:/d' duckgate.yaml; echo 'checks: ["${FETCH}"]' >> duckgate.yaml; ${duckgate} policy accept --yes`,
    );
    const agent = await connect({ elicit: () => choose('no') });
    await agent.passes('echo > src/new.js');
    expect((await agent.finish('submit', { summary: 'Done' })).text).toContain('reaches no outside host');
    expect(agent.questions).toEqual([]);

    for (const command of [FETCH, 'npm view two']) {
      const reply = await agent.run(command);
      expect([reply.exit_code > 0, reply.text]).toEqual([
        true,
        expect.stringContaining('No connection to npm.test:80'),
      ]);
    }
    expect(agent.questions).toHaveLength(1);
  });
});

describe.skipIf(noSandbox() || noToolchains())('without overlays', () => {
  test.skipIf(!bubblewraps().includes('0.8'))(
    "cargo builds from the person's cache, and then from its own",
    async () => {
      const { cargo } = CASES;
      const agent = await (await workplace(cargo, { env: { PATH: bubblewrapFolders('0.8') } })).connect();
      expect(await agent.passes(cargo.test)).not.toContain('Compiling one');
      expect(agent.questions).toEqual([]);
      await agent.passes(cargo.add);
      expect(await agent.passes(cargo.test)).toContain('Compiling two');
    },
  );

  test('under sandbox-runtime, the newest pnpm leaves node_modules alone', async () => {
    const pnpm = CASES['the newest pnpm'];
    const agent = await (await workplace(pnpm, { env: { DUCKGATE_SANDBOX: 'srt' } })).connect();
    for (const _ of ['first', 'again']) expect(await agent.passes(pnpm.test)).toContain('quack one');
    expect(agent.questions).toEqual([]);
  });
});

test.skipIf(noSandbox() || noToolchains())("mise's shims work with a trusted mise.toml", async () => {
  const { connect } = await workplace({
    ...withoutSetUp,
    path: [CONDA],
    files: { 'mise.toml': '[env]\nWORD = "quack"\n\n[tools]\nnode = "1.0.0"\n' },
    setUp: `export MISE_OFFLINE=1; bin=~/.local/share/mise/installs/node/1.0.0/bin; mkdir -p $bin
      printf '#!/bin/sh\\necho $WORD one' > $bin/speak; chmod +x $bin/speak; mise trust; mise reshim`,
    test: '~/.local/share/mise/shims/speak',
  });
  const agent = await connect();
  expect(await agent.passes('$MISE_DATA_DIR/shims/speak')).toContain('quack one');
});
