import { spawn } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

const SERVER = fileURLToPath(new URL('fixture-server.mjs', import.meta.url));

/** The fixture server: its `settings` for a policy, and what it has seen. */
export function fixture(flavour = 'stdio') {
  const folder = scratch();
  const file = join(folder, 'events.jsonl');
  const events = (kind) =>
    (existsSync(file) ? readFileSync(file, 'utf8') : '')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((event) => kind in event);
  function describeEcho(description) {
    writeFileSync(join(folder, 'next'), description);
    renameSync(join(folder, 'next'), join(folder, 'description.txt'));
  }
  return { settings: { command: process.execPath, args: [SERVER, folder, flavour] }, events, describeEcho };
}

export async function httpFixture(flavour = 'http') {
  const server = fixture(flavour);
  const child = spawn(server.settings.command, server.settings.args, { stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  await expect.poll(() => server.events('started')).toHaveLength(1);
  return { ...server, child, settings: { url: `http://127.0.0.1:${server.events('started')[0].port}/mcp` } };
}

export const entry = (tools, more = {}) => ({ name: 'mcp', server: 'fx', tools, ...more });
export const lowRisk = (tools, more = {}) => entry(tools, { risk: 'low', ...more });

/** A project with the fixture behind it as `fx`. */
export async function guarding(entries, { server = fixture(), settings = {}, more = {}, ...options } = {}) {
  const policy = {
    servers: { fx: { ...server.settings, ...settings } },
    allowed_tools: [{ name: 'fs_read', paths: ['*.txt'] }, ...entries],
    ...more,
  };
  return { server, policy, home: await project({ policy, files: { 'a.txt': 'hello' }, ...options }) };
}

/** A process that has ended, but that nobody has collected yet, does not count. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return !(existsSync('/proc') && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}
