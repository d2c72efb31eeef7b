import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { Project } from '../../src/project/project.ts';
import { readLog } from '../../src/store/log.ts';

/** A policy that reads and writes `src/`. `reading` and `writing` add keys to the two entries. */
export function policyWith({ reading = {}, writing = {}, ...settings } = {}) {
  return {
    ...settings,
    allowed_tools: [
      { name: 'fs_read', paths: ['src/**'], ...reading },
      { name: 'fs_write', paths: ['src/**'], ...writing },
    ],
  };
}

/** Everything is allowed and nothing is asked, so whatever is refused is refused by Duckgate itself. */
export const WIDE_OPEN = policyWith({ mode: 'trusted', reading: { paths: ['**'] }, writing: { paths: ['**'] } });

/** Calls return `pending` at once, so that a test can answer at its own pace. */
export const NO_WAIT = { wait: '0s' };

const purpose = 'Tidy up';

// Each gives a tool's name and its arguments: `agent.call(...read('src/a.js'))`.
export const read = (path, more = {}) => ['fs_read', { path, ...more }];
export const write = (path, content = 'new\n') => ['fs_write', { path, content, purpose }];
export const edit = (path, old_text, new_text, more = {}) => [
  'fs_edit',
  { path, old_text, new_text, purpose, ...more },
];
export const move = (from, to) => ['fs_move', { from, to, purpose }];
export const remove = (path) => ['fs_delete', { path, purpose }];
export function batch(...calls) {
  const changes = calls.map(([tool, { purpose: _, ...args }]) => ({ op: tool.slice('fs_'.length), ...args }));
  return ['fs_batch', { changes, purpose }];
}

export const numberedLines = (count, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}.\n`).join('');

/** `status`, or `status/code`. */
export const brief = ({ status, code }) => (code ? `${status}/${code}` : status);

/** Opens the project in the test's own process, on the same store as its servers. */
export function openProject({ root, state }, options = {}) {
  vi.stubEnv('DUCKGATE_STATE_DIR', state);
  const opened = new Project({ root, lang: 'en', ...options });
  vi.unstubAllEnvs();
  onTestFinished(() => opened.close());
  return opened;
}

/** The person at the inbox, without the cost of a process for each glance. */
export function personAt(home) {
  const { store } = openProject(home);
  const open = () => openRequests(store);
  async function next() {
    await expect.poll(() => open().length).toBeGreaterThan(0);
    return open()[0];
  }
  return {
    store,
    open,
    next,
    /** Answers the oldest request, and gives it. */
    async answer(choice, comment?) {
      const request = await next();
      answerRequest(store, request.serial, { choice, comment }, 'inbox');
      return request;
    },
    /** Every row, oldest first. */
    log: (id?) => readLog(store, { id, after: 0, limit: 1_000_000 }),
  };
}

/** All that is in a folder, with modes and link targets. */
export function snapshot(root, folder = '') {
  return Object.fromEntries(
    readdirSync(join(root, folder)).flatMap((name) => {
      const path = join(folder, name);
      const stats = lstatSync(join(root, path));
      const mode = (stats.mode & 0o777).toString(8);
      if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(join(root, path))}`]];
      if (stats.isDirectory()) return [[path, mode], ...Object.entries(snapshot(root, path))];
      return [[path, `${mode} ${readFileSync(join(root, path), 'latin1')}`]];
    }),
  );
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
