// What confinement costs. Needs a build (`npm run build`), Linux, bubblewrap, socat and ripgrep.
// Usage: node bench/sandbox.mjs [rounds]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { repository } from '../scripts/setup.mjs';

const ROUNDS = Number(process.argv[2] ?? 15);
const SOURCE_FILES = 20_000;
const TEST_FILES = 10;
const POLICY = `
mode: trusted
deny_paths: [".env*", "*.pem", "secrets/**"]
allowed_tools:
  - { name: fs_read, paths: ["src/**", "tests/**"] }
  - { name: shell_exec, allowed_commands: ["true", "npm test"], read_project: true, output_paths: ["dist/**"] }
`;

const base = realpathSync(mkdtempSync(join(tmpdir(), 'duckgate-bench-')));
const root = join(base, 'project');
const run = (program, ...args) => execFileSync(program, args, { cwd: root, stdio: 'pipe', env });
const env = { PATH: process.env.PATH, HOME: base, CLAUDE_CODE_TMPDIR: base, npm_config_update_notifier: 'false' };
const moduleAt = (index) => `src/part${index % 40}/group${index % 1000}/module${index}.js`;

function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

function makeProject() {
  write('duckgate.yaml', POLICY);
  write('.gitignore', 'node_modules\ndist\n.env\n');
  write('.env', 'TOKEN=made-up\n');
  write('secrets/key.pem', 'made-up\n');
  write('package.json', JSON.stringify({ type: 'module', scripts: { test: 'vitest run --dir tests' } }));
  for (let index = 0; index < SOURCE_FILES; index++) write(moduleAt(index), `export default ${index};\n`);
  for (let file = 0; file < TEST_FILES; file++) {
    const cases = Array.from({ length: 10 }, (_, offset) => file * 10 + offset).map(
      (index) =>
        `test('${index}', async () => expect((await import('../${moduleAt(index)}')).default).toBe(${index}));`,
    );
    write(`tests/${file}.test.js`, ["import { expect, test } from 'vitest';", ...cases].join('\n'));
  }
  run('cp', '-a', realpathSync(join(repository, 'node_modules')), join(root, 'node_modules'));
  run('git', 'init', '-q');
  run('git', 'add', '-A');
  // Otherwise the disk is still busy with all this while we measure.
  run('sync');
}

async function connect(backend) {
  const client = new Client({ name: 'bench', version: '1' });
  const args = [join(repository, 'dist/cli.js'), 'serve', '--root', root, '--trust-policy'];
  const serverEnv = { ...env, DUCKGATE_STATE_DIR: join(base, `state-${backend}`), DUCKGATE_SANDBOX: backend };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: serverEnv }));
  const exec = async (command) => {
    const result = await client.callTool({ name: 'shell_exec', arguments: { command, purpose: 'Measure' } });
    if (result._meta['duckgate/outcome'].exit_code !== 0) throw new Error(result.content[0].text);
  };
  return { exec, close: () => client.close() };
}

async function time(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Takes turns, so that a busy moment hits all alike. The first run of each is reported apart. */
async function compare(title, contenders) {
  const entries = Object.entries(contenders).map(([name, action]) => ({ name, action, times: [] }));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { action, times } of round % 2 ? entries.toReversed() : entries) times.push(await time(action));
  }
  console.log(`\n${title} (median of ${ROUNDS})`);
  return entries.map(({ name, times: [first, ...later] }) => {
    const median = later.sort((a, b) => a - b)[Math.floor(later.length / 2)];
    console.log(`  ${name.padEnd(28)} ${median.toFixed(0).padStart(6)} ms   first run ${first.toFixed(0)} ms`);
    return median;
  });
}

function judge(what, ratio, goal) {
  console.log(`  ${what}: ${ratio.toFixed(3)} (goal: at most ${goal.toFixed(3)}) ${ratio <= goal ? 'met' : 'MISSED'}`);
  if (ratio > goal) process.exitCode = 1;
}

try {
  makeProject();
  const settings = join(base, 'srt.json');
  const filesystem = { denyRead: ['**/.env*', '**/*.pem', 'secrets'], allowWrite: ['.'], denyWrite: [] };
  const network = { allowedDomains: [], deniedDomains: [] };
  writeFileSync(settings, JSON.stringify({ network, filesystem }));
  const literalSettings = join(base, 'srt-literal.json');
  writeFileSync(
    literalSettings,
    JSON.stringify({ network, filesystem: { ...filesystem, denyRead: ['.env', 'secrets'] } }),
  );
  const srt = join(repository, 'node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js');
  const [overlay, copy] = [await connect('overlay'), await connect('copy')];

  const [gated, literal, patterns] = await compare(`\`true\` on ${SOURCE_FILES} files plus node_modules`, {
    'Duckgate, overlay': () => overlay.exec('true'),
    'srt, two denied paths': () => run(process.execPath, srt, '--settings', literalSettings, '-c', 'true'),
    'srt, the same deny patterns': () => run(process.execPath, srt, '--settings', settings, '-c', 'true'),
    'Duckgate, copy': () => copy.exec('true'),
  });
  judge('overlay / the faster srt', gated / Math.min(literal, patterns), 1 / 3);

  // The view of the project is used again while no folder has changed. A new file makes Duckgate ask git afresh.
  let added = 0;
  const [afterChange, srtAgain] = await compare('`true` just after a file was added', {
    'Duckgate, overlay': () => {
      write(`src/added${added++}.js`, '');
      return overlay.exec('true');
    },
    'srt, two denied paths': () => run(process.execPath, srt, '--settings', literalSettings, '-c', 'true'),
  });
  console.log(`  overlay / srt: ${(afterChange / srtAgain).toFixed(3)}`);

  const [confined, bare] = await compare(`\`npm test\`: vitest, ${TEST_FILES * 10} tests in ${TEST_FILES} files`, {
    'Duckgate, overlay': () => overlay.exec('npm test'),
    bare: () => run('npm', 'test'),
  });
  judge('overlay / bare', confined / bare, 1.1);
  await Promise.all([overlay.close(), copy.close()]);
} finally {
  rmSync(base, { recursive: true, force: true, maxRetries: 10 });
}
