import { describe, expect, test } from 'vitest';
import { npmRegistry } from '../support/registry.ts';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { workplace } from './session.ts';

const files = {
  '.gitignore': '.env\nsecrets\ndist\nnode_modules\n',
  'package.json': JSON.stringify({ name: 'pond', scripts: { build: 'node src/build.js', dev: 'node src/dev.js' } }),
  'src/page.js': "module.exports = 'Hello from ' + require('aa');\n",
  'src/build.js': `const fs = require('fs');
console.log(fs.existsSync('dist/page.txt') ? 'rebuilt' : 'first build');
fs.mkdirSync('dist', { recursive: true });
fs.writeFileSync('dist/page.txt', require('./page.js'));
`,
  'src/dev.js': `const server = require('http').createServer((_, reply) => reply.end(require('fs').readFileSync('dist/page.txt')));
server.listen(0, '127.0.0.1', () => console.log('port ' + server.address().port));
`,
};

describe.skipIf(cannotJail).each(['claude', 'codex'])('%s', (name) => {
  test('edits, builds twice, serves, installs and lands, as an ordinary user', async () => {
    const place = workplace(name, { runsCommands: true, files, registry: await npmRegistry() });
    const { person } = place;
    await person(`git config user.name Test; git config user.email test@example.com
      npm install aa; git add -A; git commit -qm Start
      duckgate init --preset daily --client ${name} --yes`);
    const model = await place.headless();
    const call = (tool, args) => model.call(CLIENTS[name].gate(tool, args));
    const run = (command, more = {}) => call('shell_exec', { command, purpose: 'Work', ...more });
    const edit = (old_text, new_text) => call('fs_edit', { path: 'src/page.js', old_text, new_text, purpose: 'Work' });
    async function approved(reply) {
      const pending = async () => JSON.parse(await person('duckgate pending --json'));
      await expect.poll(pending).toHaveLength(1);
      const [{ id }] = await pending();
      const told = await person(`duckgate approve ${id}`);
      await reply;
      return told;
    }

    await edit('Hello', 'Quack');
    expect(await run('npm run build')).toContain('first build');
    expect(await run('npm run build')).toContain('rebuilt');

    const [, id] = /Started as job (\w+)/.exec(await run('npm run dev', { background: true }));
    const [, port] = /port (\d+)/.exec(await call('job_output', { id, wait_for: 'port ' }));
    const fetchPage = `node -e "fetch('http://127.0.0.1:${port}').then((page) => page.text()).then(console.log)"`;
    expect(await run(fetchPage)).toContain('Quack from aa 1.0.0');

    await approved(run('npm install bb'));
    await edit("'aa'", "'bb'");
    expect(await run(`npm run build && ${fetchPage}`)).toContain('Quack from bb 1.0.0');
    expect(await person('ls node_modules; git status --short src package.json')).toBe('aa\n');

    expect(await approved(call('submit', { summary: 'Quack' }))).toContain('I ran `npm ci`');
    expect(await person('npm run build; cat dist/page.txt')).toMatch(/first build\nQuack from bb 1\.0\.0$/);
  });
});
