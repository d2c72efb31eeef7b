import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { NO_WAIT, policyWith } from '../core/support.ts';
import { CLI, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

export const WITH_HUB = { ...NO_WAIT, channels: ['inbox', 'hub'] };

/** Calls a hub's API with one token: `{ status, body }`. With a body, the default method is POST. */
export const caller =
  (url, token) =>
  async (path, body?, method = body === undefined ? 'GET' : 'POST') => {
    const headers = { authorization: `Bearer ${token}` };
    const sent = typeof body === 'string' ? body : JSON.stringify(body);
    const response = await fetch(`${url}/api/${path}`, { method, headers, body: sent });
    return { status: response.status, body: await response.json() };
  };

/** A person at a hub's API. */
export function personOn(url, token) {
  const call = caller(url, token);
  const open = async () => (await call('v1/requests')).body;
  return {
    call,
    open,
    history: async () => (await call('v1/history')).body.entries,
    answer: (id, choice, more = {}) => call(`v1/requests/${id}/answer`, { choice, ...more }),
    /** Waits until exactly this many are open, and gives them. */
    async sees(count) {
      await expect.poll(async () => (await open()).length).toBe(count);
      return open();
    },
  };
}

/** The `env` for a process whose wall clock is off, and the way to `shift` it again. */
export function shiftedClock(milliseconds = 0) {
  const file = join(scratch(), 'shift');
  const shift = (by) => writeFileSync(file, String(by));
  shift(milliseconds);
  const preload = new URL('../faults/shifted-clock.mjs', import.meta.url);
  return { shift, env: { CLOCK_SHIFT_FILE: file, NODE_OPTIONS: `--import ${preload}` } };
}

/** The account that runs a hub. With a `database`, that is PostgreSQL. */
export async function operator({ database = undefined, env = {} } = {}) {
  const home = await project({ env: { ...env, ...(database && { DUCKGATE_HUB_DATABASE: database }) } });

  /** Starts one replica: `{ url, listening, stop, errors }`. */
  async function serve(...args) {
    const command = [CLI, 'hub', 'serve', '--json', '--port', '0', ...args];
    const child = spawn(process.execPath, command, { cwd: home.root, env: home.env });
    const exited = once(child, 'exit');
    let errors = '';
    child.stderr.on('data', (chunk) => (errors += chunk));
    async function stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    }
    onTestFinished(async () => void (await stop()));
    const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited.then(() => [])]);
    if (!line) throw new Error(`duckgate hub serve did not start: ${errors}`);
    return { ...JSON.parse(line), stop, errors: () => errors };
  }

  const token = async (...args) => (await home.json('hub', 'token', ...args)).token;
  return { ...home, serve, token };
}

/** A project on a machine that has joined the hub, as CI does. */
export function joinedProject(url, token, { files = {}, env = {}, ...settings } = {}) {
  const policy = policyWith({ approval: WITH_HUB, ...settings });
  return project({ policy, files, env: { DUCKGATE_HUB: url, DUCKGATE_HUB_TOKEN: token, ...env } });
}

/** Waits out a call that is `pending`. */
export async function outcomeOf(agent, { id }) {
  let outcome;
  async function status() {
    outcome = await agent.call('wait', { id });
    return outcome.status;
  }
  await expect.poll(status).not.toBe('pending');
  return outcome;
}

const both = (words) => ({ en: words, ja: words });

/** A request as a gate sends it, for tests of the hub alone. */
export function sample(serial, { summary = 'May I?', body = '+new', question = {}, ...more } = {}) {
  return {
    ...{ id: `call${serial}`, serial, project: 'pond', language: 'en' },
    ...{ role: 'worker', tool: 'fs_write', task: 'task', created: Date.now(), expires: Date.now() + 600_000 },
    question: {
      ...{ summary: both(summary), purpose: 'Tidy up', risk: 'high', risks: [], scope: both('One file') },
      previews: [{ kind: 'diff', title: 'src/a.js', body }],
      ...question,
    },
    ...more,
  };
}

/** Collects the lines of a stream: `{ status, lines, hasEnded() }`. */
export async function follow(url, token, path) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const response = await fetch(`${url}/api/${path}`, {
    headers: { authorization: `Bearer ${token}` },
    signal: stop.signal,
  });
  const lines = [];
  let [rest, hasEnded] = ['', false];
  async function read() {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const parts = (rest + chunk).split('\n');
      rest = parts.pop();
      lines.push(...parts.map((line) => JSON.parse(line)).filter((line) => line !== 'beat'));
    }
  }
  const end = () => (hasEnded = true);
  read().then(end, end);
  return { status: response.status, lines, hasEnded: () => hasEnded, leave: () => stop.abort() };
}
