import { equal } from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { repository } from '../../scripts/setup.mjs';

export const CLI = join(repository, 'dist/cli.js');
export const peerFile = (path) => join(repository, 'bench/peers/node_modules', path);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'duckgate-bench-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.env.DUCKGATE_STATE_DIR = join(scratch, 'state');
mkdirSync(join(scratch, 'home'));
export const env = {
  PATH: process.env.PATH,
  HOME: join(scratch, 'home'),
  DUCKGATE_STATE_DIR: process.env.DUCKGATE_STATE_DIR,
};

export function writeFile(root, path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

/** A project whose policy is accepted, with denials and budgets to check as a real one has. */
export function makeProject({ mode = 'trusted', mostFiles = 30, mostLines = 200 } = {}) {
  const root = mkdtempSync(join(scratch, 'project-'));
  const policy = `mode: ${mode}
deny_paths: [".env*", "*.pem", "secrets/"]
allowed_tools:
  - { name: fs_read, paths: ["src/**", "tests/**"] }
  - { name: fs_write, paths: ["src/**", "tests/**"], max_files: ${mostFiles}, max_lines_per_file: ${mostLines} }
  - name: shell_exec
    allowed_commands: [npm test, make *, "true"]
    deny_commands: [rm -rf]
    read_project: true
    output_paths: ["dist/**"]
`;
  writeFile(root, 'duckgate.yaml', policy);
  execFileSync(process.execPath, [CLI, 'policy', 'accept', '--yes'], { cwd: root, env });
  return root;
}

/** Source files of about 1 KB, 100 to a folder. Twenty are named `needle-N.ts`, and hold the word NEEDLE. */
export function plantTree(root, count) {
  const body = 'export const value = compute(first, second, third);\n'.repeat(20);
  for (let index = 0; index < count; index++) {
    const marked = index % (count / 20) === 0;
    const folder = `src/area${Math.floor(index / 2000)}/part${Math.floor(index / 100)}`;
    writeFile(root, `${folder}/${marked ? 'needle' : 'file'}-${index}.ts`, marked ? `${body}// NEEDLE\n` : body);
  }
}

/** The barest MCP client, so that the time is the server's. Resolves once the tools are listed. */
async function startServer(args, cwd, variables) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...env, ...variables },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const waiting = new Map();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { id, result, error } = JSON.parse(line);
    if (error) throw new Error(error.message);
    waiting.get(id)?.(result);
    waiting.delete(id);
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let lastId = 0;
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ id: lastId, method, params });
    });

  await request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  const { tools } = await request('tools/list', {});
  return {
    tools: tools.map(({ name }) => name),
    pid: child.pid,
    request,
    async call(name, args) {
      const { content, isError, _meta } = await request('tools/call', { name, arguments: args });
      equal(Boolean(isError), false, content[0]?.text);
      return { text: content[0].text, ..._meta?.['duckgate/outcome'] };
    },
    megabytes: (field = 'VmRSS') =>
      Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024,
    async stop() {
      child.stdin.end();
      await once(child, 'exit');
    },
  };
}

export const startDuckgate = (root, { nodeFlags = [], variables = {}, flags = [], cli = CLI } = {}) =>
  startServer([...nodeFlags, cli, 'serve', ...flags], root, variables);
export const startPeer = (root) =>
  startServer([peerFile('@modelcontextprotocol/server-filesystem/dist/index.js'), root], root);

/** Parts of the source that the package does not export. `exports` is a module's text, with paths from `src`. */
export async function internals(exports) {
  const outfile = join(repository, '.cache', `bench-${process.pid}.mjs`);
  const stdin = { contents: exports, resolveDir: join(repository, 'src') };
  await build({ stdin, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
  const module = await import(pathToFileURL(outfile));
  rmSync(outfile);
  return module;
}
