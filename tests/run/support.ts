import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { personEnv } from '../sandbox/private-git.ts';
import { CLI, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

export const KEY = 'sk-dummy-key-of-the-made-up-person';
export const PACKAGES = realpathSync('node_modules');

/** `call TOOL JSON [REVISION]` prints a tool's reply. It claims to have a dialog, and says yes in it. */
const CALL = `#!/usr/bin/env node
const { Client, StreamableHTTPClientTransport } = require('${PACKAGES}/@modelcontextprotocol/client');
const [name, args = '{}', pin] = process.argv.slice(2);
const options = { capabilities: { elicitation: { form: {} } }, ...(pin && { versionNegotiation: { mode: { pin } } }) };
const client = new Client({ name: 'script', version: '1' }, options);
client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { answer: 'yes' } }));
const requestInit = { headers: { authorization: 'Bearer ' + process.env.MCP_TOKEN } };
client.connect(new StreamableHTTPClientTransport(new URL(process.env.DUCKGATE_MCP_URL), { requestInit })).then(async () => {
  if (!name) console.log((await client.listTools()).tools.map((tool) => tool.name).join(' '));
  else {
    const { content, _meta } = await client.callTool({ name, arguments: JSON.parse(args) });
    console.log(_meta['duckgate/outcome'].status + ': ' + content[0].text);
  }
  process.exit();
});
`;

/** A folder for `PATH`, with `call`, and a `claude` that is only a shell. */
function programs() {
  const folder = scratch({ call: CALL, claude: '#!/bin/sh\nexec bash --norc\n' });
  for (const name of ['call', 'claude']) chmodSync(join(folder, name), 0o755);
  return folder;
}

export function runPolicy({ shell = {}, tools = [], ...settings } = {}) {
  const entry = { name: 'shell_exec', allowed_commands: ['*'], toolchain_paths: [PACKAGES], git_history: true };
  return {
    mode: 'draft',
    may_request: ['paths', 'domains', 'ports'],
    deny_paths: ['secrets/**'],
    allowed_tools: [
      { name: 'fs_read', paths: ['src/**', '.gitignore', '.claude/**', '.mcp.json'] },
      { name: 'fs_write', paths: ['src/**'] },
      { ...entry, ...shell },
      ...tools,
    ],
    ...settings,
  };
}

/** Starts a shell that reads its commands from the test. `sh` runs one, and gives what it printed. */
export function shellOf([program, ...args], options) {
  const child = spawn(program, args, { ...options, detached: true });
  let [stdout, stderr, count] = ['', '', 0];
  child.stdout.on('data', (chunk) => (stdout += chunk));
  child.stderr.on('data', (chunk) => (stderr += chunk));
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, stdout, stderr }));
  onTestFinished(() => child.kill('SIGKILL') && ended.then(() => {}));
  async function sh(script) {
    const [from, mark] = [stdout.length, `[end ${++count}]\n`];
    child.stdin.write(`{\n${script}\n} 2>&1 </dev/null; printf '[end %s]\\n' ${count}\n`);
    await expect.poll(() => (stdout.includes(mark) ? mark : stdout + stderr), { timeout: 60_000 }).toBe(mark);
    return stdout.slice(from, stdout.indexOf(mark)).trim();
  }
  return {
    ...{ child, sh, ended },
    told: () => stderr,
    call: (tool, args = {}, revision = '') => sh(`call ${tool} '${JSON.stringify(args)}' ${revision}`),
    exit: (status = 0) => child.stdin.end(`exit ${status}\n`) && ended,
  };
}

/** A repository with one commit, on a branch of its own, and a policy under which `run` works. */
export async function runProject({ policy = runPolicy(), files = {}, env = {} } = {}) {
  const home = await project({
    policy,
    files: { 'src/a.js': 'a\n', 'docs/guide.md': 'The guide\n', 'secrets/key.txt': 'SECRET\n', ...files },
    env: { ...personEnv, HOME: scratch(), PATH: `${programs()}:${process.env.PATH}`, ...env },
  });
  const options = { cwd: home.root, env: home.env };
  const person = async (script) => (await promisify(execFile)('bash', ['--norc', '-ec', script], options)).stdout;
  await person('git init -qb work; git config user.name Pat; git config user.email pat@example.com');
  await person('git add -A; git commit -qm Start');
  return {
    ...home,
    person,
    drafts: () => home.json('draft', 'list'),
    start: (...words) =>
      shellOf([process.execPath, CLI, 'run', ...(words.length > 0 ? words : ['--', 'bash'])], options),
  };
}

/** A provider on loopback that notes each request. `respond` answers it. */
export async function provider(respond = (_request, response) => response.end('{}')) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    respond(request, response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return { requests, url, env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY } };
}

/** A shell line that posts to the model's API, as a client would. */
export const post = (body, { route = '/v1/messages', key = '${ANTHROPIC_AUTH_TOKEN:-$ANTHROPIC_API_KEY}' } = {}) =>
  `curl -sSi -H "authorization: Bearer ${key}" -d '${JSON.stringify(body)}' "$ANTHROPIC_BASE_URL${route}"`;
