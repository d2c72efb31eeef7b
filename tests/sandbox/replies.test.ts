import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { commitAll, git } from './world.ts';

const FILES = { 'src/a.txt': 'a\n', '.gitignore': 'dist\n*.gz\n' };
const connect = (host) => `node -e "net.connect(1, '${host}')"`;

describe.skipIf(noSandbox())('what a command is told', () => {
  test('a file that a failed command moved into its output stays where it was', async () => {
    const gate = await gated(project(FILES, anyCommand()));
    expect((await gate.run('mkdir dist; mv src/a.txt dist/; exit 1')).text).toContain('nothing that it wrote was kept');
    expect([gate.read('src/a.txt'), existsSync(join(gate.root, 'dist'))]).toEqual(['a\n', false]);
  });

  test('a question about a deletion says what will not be kept in its place', async () => {
    const gate = await gated(project(FILES, anyCommand({}, { mode: undefined })));
    await gate.runAnswering('gzip src/a.txt', 'yn');
    expect(JSON.stringify(gate.questions.at(-1))).toContain('also wrote src/a.txt.gz, which will not be kept');
  });

  test('a connection that failed inside the sandbox is explained by the key that allows it', async () => {
    const offline = await gated(project(FILES, anyCommand()));
    expect((await offline.run(connect('127.0.0.1'))).text).toContain('`local_ports`');
    expect((await offline.run(connect('203.0.113.1'))).text).toContain('`domains`');
    expect((await offline.run('echo ECONNREFUSED')).text).not.toContain('`local_ports`');
    const online = await gated(project(FILES, anyCommand({ domains: ['files.example.com'] })));
    expect((await online.run(connect('203.0.113.1'))).text).toContain('HTTPS_PROXY');
  });

  test('git_history lets git run as a command, on the real commits', async () => {
    const root = project(FILES, anyCommand({ git_history: true }));
    const reply = await (await gated(root)).run('git log --format=%s');
    expect(reply.text).toContain(`Output:\n${git(root, 'log', '--format=%s')}`);
  });

  test("a workspace's hidden package is named, with the key that shows it", async () => {
    const top = scratch({ 'core/index.js': '', 'app/src/a.txt': '', 'app/duckgate.yaml': anyCommand() });
    commitAll(top);
    mkdirSync(join(top, 'node_modules'));
    symlinkSync('../core', join(top, 'node_modules/core'));
    expect((await (await gated(join(top, 'app'))).run('true')).text).toContain('../core (to show: toolchain_paths)');
  });
});
