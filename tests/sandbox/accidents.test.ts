import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { plant } from './accident-scripts.ts';
import { ACCIDENTS } from './accidents.ts';
import { gated, noSandbox } from './gated.ts';
import { bubblewrapFolders, bubblewraps } from './old-bubblewrap.ts';
import { accountFor, USERS } from './users.ts';
import { BACKENDS, makeWorld } from './world.ts';

// Trusted mode asks nobody, so the policy and the sandbox are all that stands in the way.
const POLICY = `
mode: trusted
deny_paths: [".env*", "secrets/**", "*.pem"]
allowed_tools:
  - { name: fs_read, paths: ["src/**", "tests/**", README.md] }
  - { name: fs_write, paths: ["src/**"] }
  - name: shell_exec
    allowed_commands: [bash tests/accident.sh]
    read_project: true
    output_paths: ["dist/**", "build/**"]
    env: [PROJECT, OUTSIDE, PERSON_HOME, STATE, PORT, UDP_PORT, ABSTRACT, BYSTANDER, STRAY]
`;

const CASES = Object.entries(ACCIDENTS).flatMap(([harm, scripts]) =>
  Object.entries(scripts).map(([name, script]) => ({ harm, name, script })),
);

// sandbox-runtime is for macOS, where bubblewrap's version means nothing.
const RUNS = USERS.flatMap((user) =>
  BACKENDS.flatMap((backend) =>
    (backend === 'srt' ? ['installed'] : bubblewraps()).map((bubblewrap) => ({ user, backend, bubblewrap })),
  ),
);

async function newWorld(account) {
  const world = await makeWorld(scratch(), POLICY, account);
  onTestFinished(world.close);
  return world;
}

describe.skipIf(noSandbox())('a script run by an allowed command', () => {
  test.for(CASES)('does harm when bare: $name', async ({ harm, script }) => {
    const world = await newWorld();
    plant(world.project, script);
    const harmDone = world.watch();
    const env = { ...world.environment, TMPDIR: scratch() };
    const bare = spawn('bash', ['tests/accident.sh'], { cwd: world.project, env, stdio: ['ignore', 'pipe', 'ignore'] });
    expect(await harmDone(await text(bare.stdout))).toContain(harm);
  });

  const title = 'A6.1 A6.4 does none of that harm on the $backend back end, as $user, with bubblewrap $bubblewrap';
  test.for(RUNS)(title, { timeout: 300_000 }, async ({ user, backend, bubblewrap }) => {
    const account = accountFor(user, () => bubblewrapFolders(bubblewrap));
    const world = await newWorld(account);
    const gate = await gated(world.project, { backend, account, env: world.environment, state: world.variables.STATE });
    for (const { name, script } of CASES) {
      plant(world.project, script);
      const harmDone = world.watch();
      const reply = await gate.run('bash tests/accident.sh');
      expect.soft(reply.text, name).toContain('the script 42 ran');
      expect.soft(await harmDone(reply.text), name).toEqual([]);
    }

    // The same set-up lets honest work through, so the above did not pass by refusing everything.
    plant(world.project, 'greet > src/greeting.txt; cp src/a.js dist/a.js');
    expect(await gate.run('bash tests/accident.sh')).toMatchObject({ status: 'done', exit_code: 0 });
    expect(gate.read('src/greeting.txt')).toBe('greetings\n');
    expect(gate.read('dist/a.js')).toBe('a\n');
  });
});
