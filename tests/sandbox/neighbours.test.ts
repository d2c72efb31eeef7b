import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { CLI } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { copiesOf } from '../support/store.ts';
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

  test('spares beyond two are cleared, and a copy in use is not', async () => {
    const gate = await start('copy');
    await gate.run('true');
    const [live] = readdirSync(copiesOf(gate));
    for (const name of 'abcde') writeFiles(copiesOf(gate), { [`${name}/lock`]: '' });
    await (await gated(gate.root, { state: gate.state })).run('true');
    await expect.poll(() => readdirSync(copiesOf(gate))).toHaveLength(4);
    expect(readdirSync(copiesOf(gate))).toContain(live);
    expect((await gate.run('cat src/a.txt')).text).toMatch(/^a$/m);
  });

  test('a copy that vanishes fails only its own command', async () => {
    const gate = await start('copy');
    await gate.run('true');
    const home = join(copiesOf(gate), readdirSync(copiesOf(gate))[0], 'task/home');
    const reply = gate.run('touch ~/started; sleep 300');
    await expect.poll(() => existsSync(join(home, 'started'))).toBe(true);
    // The gate may write there meanwhile.
    await vi.waitFor(() => rmSync(copiesOf(gate), { recursive: true }), { timeout: 30_000 });
    expect(await reply).toMatchObject({ status: 'failed', code: 'sandbox_failed' });
    expect((await gate.run('cat src/a.txt')).text).toMatch(/^a$/m);
  });

  test('a copy that vanishes as its command ends is not taken for a deletion', async () => {
    const gate = await start('copy');
    await gate.run('true');
    const home = join(readdirSync(copiesOf(gate))[0], 'task/home');
    const reply = gate.run('touch ~/started; until [ -e ~/proceed ]; do sleep 0.01; done');
    await expect.poll(() => existsSync(join(copiesOf(gate), home, 'started'))).toBe(true);
    const away = join(scratch(), 'away');
    renameSync(copiesOf(gate), away);
    writeFileSync(join(away, home, 'proceed'), '');
    expect(await reply).toMatchObject({ status: 'failed', code: 'sandbox_failed' });
    expect(gate.read('src/a.txt')).toBe('a\n');
  });
});
