// Run once for each new version of the store, after a build. It adds tests/fixtures/store-vN.db, and never replaces one.
import { execFileSync } from 'node:child_process';
import { constants, copyFileSync, cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { openGate } from 'duckgate';
import { repository } from './setup.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'duckgate-fixture-'));
const [root, state] = [join(scratch, 'pond'), join(scratch, 'state')];
process.env.DUCKGATE_STATE_DIR = state;
cpSync(join(repository, 'tests/fixtures/store-project'), root, { recursive: true });
const cli = (...args) =>
  execFileSync(process.execPath, [join(repository, 'dist/cli.js'), ...args], { cwd: root, encoding: 'utf8' });

cli('policy', 'accept', '--yes');
const { id } = JSON.parse(cli('task', 'new', 'カモを数える', '--paths', 'src/**', '--json'));
const gate = openGate({
  root,
  lang: 'en',
  ask: ({ tool }) => ({ choice: tool === 'fs_delete' ? 'no' : 'grant', comment: 'Keep it' }),
});
await gate.call('task_accept', { id });
await gate.call('fs_read', { path: '.env' });
await gate.call('fs_delete', { path: 'src/geese.txt', purpose: 'Tidy up' });
await gate.call('fs_write', { path: 'src/ducks.txt', content: '7 羽\n', purpose: 'Count' });
await gate.call('task_report', { summary: 'Counted' });
await gate.close();

// A draft that waits for its review.
const drafting = openGate({ root, lang: 'en', mode: 'draft' });
await drafting.call('fs_write', { path: 'src/swans.txt', content: '2 羽\n', purpose: 'Count' });
await drafting.call('submit', { summary: 'Counted the swans' }, { wait: 2000 });
await drafting.close();

const [folder] = readdirSync(state);
const database = new DatabaseSync(join(state, folder, 'duckgate.db'));
const { user_version: version } = database.prepare('PRAGMA user_version').get();
// The project's own path is the one thing in a store that differs from machine to machine.
database.exec("UPDATE policies SET file = '/project/duckgate.yaml'; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
database.close();
copyFileSync(
  join(state, folder, 'duckgate.db'),
  join(repository, `tests/fixtures/store-v${version}.db`),
  constants.COPYFILE_EXCL,
);
rmSync(scratch, { recursive: true });
