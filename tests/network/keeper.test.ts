import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cannotRun, USERS, world } from './world.ts';

const keeperOf = ({ enter }) => Number(/\/proc\/(\d+)/.exec(enter[1])[1]);
// A process that has ended has no root, even before it is collected.
const isRunning = (pid) => existsSync(`/proc/${pid}/root/proc`);

describe.skipIf(cannotRun).each(USERS)('as %s, the keeper', (user) => {
  test('has none of the gate’s variables and one capability, and dies with a gate that is killed', async () => {
    const { gate, network } = await world({ user, variables: async () => ({ TOKEN: 'made-up' }) });
    const pid = keeperOf(network);
    expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('TOKEN');
    expect(readFileSync(`/proc/${pid}/status`, 'utf8')).toMatch(/CapEff:\s+0+1000\n/);
    expect(isRunning(pid)).toBe(true);
    await gate.stop();
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('once dead, lets nothing run, even if another keeper gets its pid', async () => {
    const { gate, network } = await world({ user });
    process.kill(keeperOf(network), 'SIGKILL');
    await expect.poll(() => gate.call('alive', network.id)).toBe(false);
    await expect(gate.call('proxy', network.id, {})).rejects.toThrow('private network has ended');
    await expect(gate.call('publish', network.id, 5173)).rejects.toThrow('private network has ended');
    expect(await network.inside('echo ran')).toMatchObject({ status: 1, output: expect.stringMatching(/^nsenter/) });

    const stranger = await gate.openNetwork();
    const reused = network.enter.map((word) => word.replaceAll(`/${keeperOf(network)}/`, `/${keeperOf(stranger)}/`));
    expect((await gate.outside(`${stranger.enter.join(' ')} echo ran`)).output).toBe('ran\n');
    expect((await gate.outside(`${reused.join(' ')} echo ran`)).output).toMatch(/^nsenter.*No such file/);
  });
});

describe.skipIf(cannotRun)('a network', () => {
  test('that is closed leaves no keeper and no published port, even one that was still opening', async () => {
    const { gate, network } = await world();
    await gate.call('publish', network.id, 5173);
    await Promise.allSettled([gate.call('publish', network.id, 5174), gate.call('close', network.id)]);
    await expect.poll(() => isRunning(keeperOf(network))).toBe(false);
    const { output } = await gate.outside('for port in 5173 5174; do curl -s http://localhost:$port; echo $?; done');
    expect(output).toBe('7\n7\n');
  });

  test.each([
    ['/nowhere/bwrap', 'ENOENT'],
    ['/bin/false', 'exit code 1'],
  ])('that %s cannot start is an error with the cause', async (bwrap, cause) => {
    const { gate } = await world();
    await expect(gate.call('open', { ...gate.programs, bwrap })).rejects.toMatchObject({
      code: 'sandbox_failed',
      message: expect.stringContaining(cause),
    });
  });
});
