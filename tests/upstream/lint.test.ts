import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('A6.1 policy lint rejects a server or a notify command that an agent could rewrite', async () => {
  const home = await project({ files: { 'src/a.js': '', 'tools/server.js': '' }, env: { SOURCES: 'src' } });
  symlinkSync('../src/a.js', home.path('tools/link.js'));
  symlinkSync(process.execPath, home.path('src/out'));
  const rejected = {
    program: { command: './src/server' },
    absolute: { command: home.path('src/server') },
    script: { command: 'node', args: ['--no-warnings', 'src/server'] },
    flag: { command: 'node', args: ['--import=./src/a.js', 'tools/server.js'] },
    inShell: { command: 'sh', args: ['-c', 'cd . && node src/a.js'] },
    variable: { command: 'node', args: ['${SOURCES}/a.js'] },
    environment: { command: 'dbhub', env: { NODE_OPTIONS: '--require ./src/a.js' } },
    searchPath: { command: 'dbhub', env: { PATH: 'src:/usr/bin' } },
    module: { command: 'python3', args: ['-m', 'src.server'] },
    linkInto: { command: 'node', args: ['tools/link.js'] },
    linkOutOf: { command: 'src/out' },
    buildOutput: { command: 'node', args: ['dist/server.js'] },
    laterStage: { command: 'node', args: ['lib/server.js'] },
    launcher: { command: 'npx', args: ['-y', 'dbhub'] },
    manifest: { command: 'uv', args: ['run', 'server'] },
  };
  const accepted = {
    installed: { command: 'dbhub', args: ['--dsn', 'src/app.db', 'src'] },
    readOnly: { command: 'node', args: ['tools/server.js', 'src/app.db'] },
    denied: { command: 'node', args: ['src/guarded/server.js'] },
    otherManifest: { command: 'uv', args: ['--directory', '/opt/server', 'run', 'server'] },
    remote: { url: 'http://127.0.0.1/src/a.js' },
  };
  const policy = {
    allowed_tools: [
      { name: 'fs_write', paths: ['src/**', 'package.json', 'pyproject.toml'], deny_paths: ['src/guarded/**'] },
      { name: 'shell_exec', allowed_commands: ['make'], output_paths: ['dist/**'] },
    ],
    stages: [{ name: 'now' }, { name: 'later', allowed_tools: [{ name: 'fs_write', paths: ['lib/**'] }] }],
  };
  async function lint(more) {
    await home.setPolicy({ ...policy, ...more }, { accept: false });
    const { status, stdout } = await home.run(['policy', 'lint', '--json']);
    const errors = JSON.parse(stdout).filter(({ level }) => level === 'error');
    return [status, errors.map(({ message }) => message.split(' ')[0])];
  }

  const approval = { notify: { command: 'sh', args: ['src/notify.sh'] } };
  const owners = [...Object.keys(rejected).map((name) => `servers.${name}`), 'approval.notify'];
  expect(await lint({ servers: { ...rejected, ...accepted }, approval })).toEqual([1, owners]);
  expect(await lint({ servers: accepted, approval: { notify: { command: 'notify-send' } } })).toEqual([0, []]);
});

test('the question that accepts a policy warns of such a server', async () => {
  const policy = {
    allowed_tools: [{ name: 'fs_write', paths: ['src/**'] }],
    servers: { db: { command: 'node', args: ['src/server.js'] } },
  };
  const home = await project({ policy, accept: false });
  const { message } = JSON.parse((await home.run(['policy', 'lint', '--json'])).stdout).find(
    ({ level }) => level === 'error',
  );
  const unwrapped = (text) => text.replace(/\s+/g, '');
  expect(unwrapped(await home.cli('policy', 'accept', '--yes'))).toContain(unwrapped(message));
});
