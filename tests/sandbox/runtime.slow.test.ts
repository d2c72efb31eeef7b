import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { runtimeLaunch } from '../../src/sandbox/runtime.ts';
import { missing } from '../support/programs.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';

const onMacOS = process.platform === 'darwin';
const FILES = { '.gitignore': '.venv\n', 'src/shop.py': 'print("from the shop")\n' };

// These run on macOS too, where they try the real profile.
describe.skipIf(!onMacOS && noSandbox())('under sandbox-runtime', () => {
  test.skipIf(missing('python3'))(
    "a virtual environment's scripts and editable installs work, and those it gains name the project",
    async () => {
      const install = { command: '.venv/bin/python src/install.py', output_paths: ['.venv/**'] };
      const root = project(
        { ...FILES, 'src/install.py': 'import sys\nopen(".venv/bin/added", "w").write("#!" + sys.executable)\n' },
        anyCommand({ allowed_commands: ['*', install] }),
      );
      execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: root });
      const [python] = readdirSync(join(root, '.venv/lib'));
      const script = `#!${root}/.venv/bin/python\nimport shop\n`;
      writeFiles(root, { '.venv/bin/pytest': script, [`.venv/lib/${python}/site-packages/shop.pth`]: `${root}/src\n` });
      chmodSync(join(root, '.venv/bin/pytest'), 0o755);

      const gate = await gated(root, { backend: 'srt' });
      for (const _ of ['on a new copy', 'on a used one']) {
        expect(await gate.run('.venv/bin/pytest')).toMatchObject({
          exit_code: 0,
          text: expect.stringContaining('from the shop'),
        });
      }
      expect(await gate.run(install.command)).toMatchObject({ status: 'done', exit_code: 0 });
      expect([gate.read('.venv/bin/added'), gate.read('.venv/bin/pytest')]).toEqual([
        `#!${root}/.venv/bin/python`,
        script,
      ]);
    },
  );

  test('a command has temporary files, here-documents, and sockets as long as those of tsx', async () => {
    const listen = `const folder = os.tmpdir() + '/tsx-501'; fs.mkdirSync(folder); const path = folder + '/99999.pipe';
      const server = net.createServer((peer) => peer.end('heard')).listen(path, () => net.connect(path).on('data', (said) => (console.log(String(said)), server.close())))`;
    const gate = await gated(
      project({ 'src/listen.js': `const [os, fs, net] = ['os', 'fs', 'net'].map(require);\n${listen}` }, anyCommand()),
      { backend: 'srt' },
    );
    const { text } = await gate.run(
      'file=$(mktemp) && cat > "$file" <<END && cat "$file" && node src/listen.js\nkept\nEND',
    );
    expect(text).toContain('kept\nheard');
  });

  test.skipIf(onMacOS)('a package that holds a name which is not UTF-8 fails no command', async () => {
    const root = project({ '.gitignore': 'node_modules\n', 'node_modules/dep/index.js': 'dep\n' }, anyCommand());
    writeFileSync(Buffer.from(`${root}/node_modules/dep/caf\xe9`, 'latin1'), '');
    const gate = await gated(root, { backend: 'srt' });
    expect(await gate.run('cat node_modules/dep/index.js')).toMatchObject({ status: 'done', exit_code: 0 });
  });

  test.skipIf(onMacOS)('a trial run that fails gives its own cause, not a missing package', async () => {
    const broken = scratch({ bwrap: '#!/bin/sh\necho "nested sandboxes are refused" >&2; exit 1\n' });
    chmodSync(join(broken, 'bwrap'), 0o755);
    const gate = await gated(project(FILES, anyCommand()), {
      backend: 'srt',
      env: { PATH: `${broken}:${process.env.PATH}` },
    });
    const { code, text } = await gate.run('true');
    expect([code, text]).toEqual(['no_sandbox', expect.stringContaining('nested sandboxes are refused')]);
    expect(text).not.toContain('--include=optional');
  });
});

test.skipIf(onMacOS)('what is handed to the sandbox of macOS, as far as it can be seen from elsewhere', async () => {
  const [root, folder, system] = [scratch(), scratch(), scratch()];
  const programs = scratch({ getconf: `#!/bin/sh\necho ${system}/\n` });
  chmodSync(join(programs, 'getconf'), 0o755);
  vi.stubEnv('PATH', `${programs}:${process.env.PATH}`);
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', platform);
    vi.unstubAllEnvs();
  });
  const machine = { covered: [], mounts: [], links: new Map(), variables: {} };
  const spec = {
    root,
    stateFolder: scratch(),
    script: 'true',
    setup: [],
    cwd: root,
    environment: {},
    machine,
    binds: [],
  };
  const launch = (network) =>
    runtimeLaunch({
      ...spec,
      files: scratch(),
      scratch: folder,
      dependencies: [],
      network,
      home: scratch(),
      tmp: scratch(),
    });

  const offline = await launch(false);
  const [profile, [tmp]] = [offline.argv.at(-1), readdirSync(system)];
  expect(profile).toContain(`(allow network-bind (local unix-socket (subpath "${system}/${tmp}")))`);
  expect(profile).toMatch(/JAVA_TOOL_OPTIONS=-Djava.net.preferIPv4Stack=true.*env -i \$\{JAVA_TOOL_OPTIONS/s);
  expect(profile).toContain('sh-thd');
  expect(profile).not.toContain('trustd.agent');
  expect(readFileSync(join(folder, 'variables'), 'utf8')).toContain(`DIRHELPER_USER_DIR_SUFFIX=${tmp}`);
  offline.cleanUp();
  await expect.poll(() => existsSync(join(system, tmp))).toBe(false);
  expect((await launch(true)).argv.at(-1)).toContain('trustd.agent');
});
