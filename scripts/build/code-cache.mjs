import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';

const call = (name, args) => ({ method: 'tools/call', params: { name, arguments: args } });
const FIRST_REQUESTS = [
  {
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'build', version: '1' } },
  },
  { method: 'tools/list', params: {} },
  call('fs_read', { path: 'src/ducks.js' }),
  call('fs_list', { path: 'src' }),
];

async function actAsClient({ stdin, stdout }) {
  const replies = createInterface({ input: stdout })[Symbol.asyncIterator]();
  for (const [id, request] of FIRST_REQUESTS.entries()) {
    stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`);
    await replies.next();
  }
  stdin.end();
}

/** Gives each bundle a typical start on the example project, and keeps the compiled code. */
export async function saveCodeCaches() {
  const scratch = mkdtempSync(join(tmpdir(), 'duckgate-build-'));
  const [root, loader] = [join(scratch, 'pond'), join(scratch, 'loader.mjs')];
  async function warmUp(bundle, args, drive = ({ stdin }) => stdin.end()) {
    const command = [resolve('scripts/build/warm-up.mjs'), loader, resolve(`dist/${bundle}.bundle`), ...args];
    const env = { ...process.env, DUCKGATE_STATE_DIR: join(scratch, 'state') };
    const child = spawn(process.execPath, command, {
      cwd: root,
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
      timeout: 120_000,
    });
    const [[status]] = await Promise.all([once(child, 'exit'), drive(child)]);
    if (status !== 0) throw new Error(`The built \`duckgate ${args[0]}\` did not run (status ${status}).`);
  }
  try {
    cpSync('examples/pond', root, { recursive: true });
    await build({ entryPoints: [resolve('src/cli/bundle.ts')], outfile: loader, format: 'esm' });
    await Promise.all([
      warmUp('serve', ['serve', '--trust-policy'], actAsClient),
      warmUp('hook', ['hook', 'claude'], ({ stdin }) => stdin.end('{"tool_name": "Bash", "tool_input": {}}')),
    ]);
    // Each run adds to the code that the one before it saved.
    await warmUp('program', ['policy', 'accept', '--yes']);
    await warmUp('program', ['log']);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
