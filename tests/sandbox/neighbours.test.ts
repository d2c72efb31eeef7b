import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { stagesOf } from '../support/store.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';

const start = (backend) => gated(project({ 'src/a.txt': 'a\n' }, anyCommand()), { backend });

describe.skipIf(noSandbox())('others that use the state folder', () => {
  test("a Duckgate in a container leaves a running command's copy alone", async () => {
    const gate = await start('copy');
    const held = await gate.runHeld('echo more >> src/a.txt');

    // It shares the state folder, and sees none of our processes.
    const container = ['--unshare-pid', '--dev-bind', '/', '/', '--proc', '/proc'];
    const env = { PATH: process.env.PATH, HOME: scratch(), DUCKGATE_STATE_DIR: gate.state };
    const lint = [process.execPath, CLI, 'policy', 'lint'];
    expect(spawnSync('bwrap', [...container, ...lint], { cwd: gate.root, env }).status).toBe(0);

    expect(await held.finish()).toMatchObject({ status: 'done', exit_code: 0 });
    expect(gate.read('src/a.txt')).toBe('a\nmore\n');
  });

  test('a folder that nobody owns is cleared, and a live one is not', async () => {
    const gate = await start('copy');
    await gate.run('true');
    const live = readdirSync(stagesOf(gate));
    mkdirSync(join(stagesOf(gate), 'abandoned'));
    gate.cli('policy', 'lint');
    expect(readdirSync(stagesOf(gate))).toEqual(live);
  });

  test.for(['overlay', 'copy'])('a stage that vanishes fails only its own command on %s', async (backend) => {
    const gate = await start(backend);
    await gate.run('true');
    const home = join(stagesOf(gate), readdirSync(stagesOf(gate))[0], 'task/home');
    const reply = gate.run('touch ~/started; sleep 300');
    await expect.poll(() => existsSync(join(home, 'started'))).toBe(true);
    rmSync(stagesOf(gate), { recursive: true });
    expect(await reply).toMatchObject({ status: 'failed', code: 'sandbox_failed' });
    expect((await gate.run('cat src/a.txt')).text).toMatch(/^a$/m);
  });

  test('a copy that vanishes as its command ends is not taken for a deletion', async () => {
    const gate = await start('copy');
    await gate.run('true');
    const home = join(readdirSync(stagesOf(gate))[0], 'task/home');
    const reply = gate.run('touch ~/started; until [ -e ~/go ]; do sleep 0.01; done');
    await expect.poll(() => existsSync(join(stagesOf(gate), home, 'started'))).toBe(true);
    const away = join(scratch(), 'away');
    renameSync(stagesOf(gate), away);
    writeFileSync(join(away, home, 'go'), '');
    expect(await reply).toMatchObject({ status: 'failed', code: 'sandbox_failed' });
    expect(gate.read('src/a.txt')).toBe('a\n');
  });
});
