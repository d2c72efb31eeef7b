import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installPackages } from '../../scripts/setup.mjs';
import { edit, personAt } from '../core/support.ts';
import { missing } from '../support/programs.ts';
import { browser, shows } from '../web/browser.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { freePort, noPostgres, SERVER_PACKAGES, startPostgres } from './servers.ts';
import { git } from './world.ts';

const APP = {
  '.gitignore': 'node_modules\n.env*\n',
  '.env': 'VITE_TOKEN=hunter2\n',
  'package.json': JSON.stringify({ type: 'module', scripts: { dev: 'vite', test: 'node --test' } }),
  'index.html': '<h1></h1><script type="module" src="/src/main.js"></script>\n',
  'src/main.js': "document.querySelector('h1').textContent = 'first ' + import.meta.env.VITE_TOKEN;\n",
  'test/orders.js': `import assert from 'node:assert';
import { test } from 'node:test';
import pg from 'pg';

test('stores an order', async () => {
  const database = new pg.Client(process.env.DATABASE_URL);
  await database.connect();
  await database.query('create table if not exists orders (total int); insert into orders values (21)');
  const { rows } = await database.query('select sum(total) from orders');
  await database.end();
  assert.equal(rows[0].sum, process.env.TOTAL);
});
`,
};

function app(shell) {
  const root = project(APP, anyCommand(shell));
  execFileSync('cp', ['-a', join(SERVER_PACKAGES, 'node_modules'), root]);
  return gated(root);
}

describe.skipIf(noSandbox())('a web app', () => {
  const open = browser();
  beforeAll(() => installPackages(SERVER_PACKAGES));

  test.skipIf(missing('chromium'))(
    "Vite's page opens, and reloads on the agent's edit and the person's save",
    async () => {
      const port = await freePort();
      const gate = await app({ publish_ports: [port] });
      const { job_id: id } = await gate.run(`npm run dev -- --port ${port}`, { background: true });
      const started = await gate.finish('job_output', { id, wait_for: `localhost:${port}` });
      expect(started, started.text).toMatchObject({ running: true });

      const page = await open(`http://localhost:${port}/`);
      await shows(page, 'h1', /^first undefined$/);
      await gate.call(...edit('src/main.js', 'first', 'second'));
      await shows(page, 'h1', 'second');

      // As editors save: to a new file, which then takes the old one's place.
      writeFileSync(join(gate.root, 'src/main.js~'), gate.read('src/main.js').replace('second', 'third'));
      renameSync(join(gate.root, 'src/main.js~'), join(gate.root, 'src/main.js'));
      await shows(page, 'h1', 'third');

      const stopped = await gate.finish('job_stop', { id });
      expect(stopped, stopped.text).toMatchObject({ status: 'done', running: false });
      await expect(fetch(`http://localhost:${port}/`)).rejects.toThrow();
      expect(git(gate.root, 'status', '--porcelain')).toBe(' M src/main.js\n');
      expect(gate.read('src/main.js')).toContain('third');
    },
  );

  test.skipIf(noPostgres())('its tests reach PostgreSQL, and not the listener beside it', async () => {
    const port = await startPostgres();
    let visits = 0;
    const neighbour = createServer((socket) => socket.end(String(++visits))).listen(0, '127.0.0.1');
    await once(neighbour, 'listening');
    onTestFinished(() => void neighbour.close());
    const allowed_commands = ['npm test *'];
    const gate = await app({ local_ports: [port], allowed_commands, env: ['DATABASE_URL', 'TOTAL'] });
    const tests = (at, total) =>
      gate.run(`DATABASE_URL=postgres://app@localhost:${at}/postgres TOTAL=${total} npm test`);

    // The second run finds the first one's row.
    for (const total of [21, 42]) {
      const reply = await tests(port, total);
      expect(reply, reply.text).toMatchObject({ exit_code: 0, text: expect.stringMatching(/pass 1\n/) });
    }
    const refused = await tests(neighbour.address().port, 0);
    expect([refused.exit_code, refused.text, visits]).toEqual([1, expect.stringContaining('ECONNREFUSED'), 0]);
    const rows = personAt(gate).log();
    const reached = rows.filter(({ tool, status }) => tool === 'connect' && status === 'done');
    expect(reached.map(({ subject }) => subject)).toEqual([`localhost:${port}`, `localhost:${port}`]);
  });
});
