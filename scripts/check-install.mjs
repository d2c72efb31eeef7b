// Installs the last commit elsewhere, from a git URL and from `npm pack`, and uses what was installed.
import { equal, match } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { repository } from './setup.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'duckgate-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const env = { ...process.env, DUCKGATE_STATE_DIR: join(scratch, 'state') };
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8' });

const TYPED_USE = `import { openGate, type Outcome } from 'duckgate';
const gate = openGate({ trustPolicy: true, ask: ({ risk }) => ({ choice: risk === 'high' ? 'no' : 'yes' }) });
export const outcome: Outcome = await gate.call('fs_read', { path: 'src/ducks.js' });
// @ts-expect-error: fails if the types are missing, as everything is then allowed
openGate({ mode: 'reckless' });
`;

async function check(name, source) {
  const root = join(scratch, name);
  cpSync(join(repository, 'examples/pond'), root, { recursive: true });
  run(root, 'npm', 'install', '--no-audit', '--no-fund', '--loglevel=error', source);

  const client = new Client({ name: 'check', version: '1' });
  const command = join(root, 'node_modules/.bin/duckgate');
  await client.connect(new StdioClientTransport({ command, args: ['serve', '--trust-policy'], cwd: root, env }));
  const { content } = await client.callTool({ name: 'fs_search', arguments: { query: 'Honk' } });
  await client.close();
  match(content[0].text, /^src\/geese\.js:1:/);
  match(run(root, command, 'demo'), /7 ducks/);
  match(readFileSync(join(root, 'node_modules/duckgate/dist/sbom.cdx.json'), 'utf8'), /"pkg:npm\/zod@/);

  writeFileSync(join(root, 'use.ts'), TYPED_USE);
  const compiler = join(repository, 'node_modules/typescript/bin/tsc');
  equal(run(root, process.execPath, compiler, '--strict', '--noEmit', '--module', 'nodenext', 'use.ts'), '');
  console.log(`Installed from ${name}: serve, demo, the SBOM and the library's types work.`);
}

const [{ filename }] = JSON.parse(run(repository, 'npm', 'pack', '--json', '--pack-destination', scratch));
await check('a-tarball', join(scratch, filename));
await check('a-git-url', `git+${pathToFileURL(repository)}`);
