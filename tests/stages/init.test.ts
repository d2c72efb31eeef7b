import { readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startRepository } from '../git/repository.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { terminal } from '../support/terminal.ts';
import { expectVerdicts, read, run, write } from './verdicts.ts';

const SHOP = {
  'package.json': JSON.stringify({
    scripts: { test: 'node --test', lint: 'eslint .', typecheck: 'tsc', 'build:watch': 'tsc -w', deploy: 'sh go.sh' },
  }),
  'package-lock.json': '{}',
  '.gitignore': 'dist/\n/.env\n',
  '.env': 'TOKEN=1',
  'src/cart.js': '',
  'src/.env.local': 'TOKEN=2',
  'tests/cart.test.js': '',
  'tests/.env.test': 'MODE=test',
  'secrets/load.js': '',
  'invoices/2026.csv': '',
  'scripts/release.js': '',
  'dist/cart.js': '',
};

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('init', () => {
  test('G12, G14: a Node project gets three stages, accepted, that keep secrets and lock files out', async () => {
    const shop = await project({ files: SHOP });
    startRepository(shop.root);
    await shop.cli('init', '--yes');

    const agent = await shop.connect();
    expect(await agent.call('fs_read', { path: 'src/cart.js' })).toMatchObject({ status: 'done' });
    const secrets = ['.env', 'src/.env.local', 'tests/.env.test', 'secrets/load.js', 'package-lock.json'].map(read);
    await expectVerdicts(shop, {
      allow: [read('tests/cart.test.js'), read('ai/allowed-tools.md'), { tool: 'git', args: { operation: 'diff' } }],
      ask: [run('npm test'), { tool: 'git', args: { operation: 'branch', branch: 'fix' } }],
      deny: [...secrets, read('invoices/2026.csv'), read('dist/cart.js'), write('src/a.js'), run('npm run lint')],
    });
    expect(await shop.json('policy', 'lint')).toEqual([]);
    expect(await shop.cli('policy', 'test')).toContain('1 of 1');
    const [allowed, forbidden] = shop.read('ai/allowed-tools.md').split('\n## ').slice(1);
    expect(allowed).toMatch(/`src\/\*\*`.*`tests\/\*\*`[\s\S]*`npm test \*`/);
    for (const rule of ['`secrets/`', '`.env*`', '`package-lock.json`', '`rm`', '`push --force`']) {
      expect(forbidden).toContain(rule);
    }

    await shop.cli('stage', 'promote', '--anyway', '--yes');
    await expectVerdicts(shop, {
      ask: [write('src/a.js'), write('tests/a.js'), run('npm run lint'), run('npm run typecheck')],
      deny: [
        ...[write('package.json'), write('scripts/release.js'), write('src/yarn.lock')],
        ...[run('npm run deploy'), run('npm run build:watch'), run('ls')],
        { tool: 'pr_create', args: { title: 'Fix', body: '' } },
      ],
    });
    const { stages } = parse(shop.read('duckgate.yaml'));
    expect(stages.map(({ name }) => name)).toEqual(['observe', 'edit', 'ship']);
    expect(stages[0].allowed_tools[1]).toMatchObject({ read_project: true, output_paths: ['dist/**'] });
    expect(stages[1].allowed_tools[0].max_files).toBe(30);
  });

  test('the offers let commands do more, and the file tools no more', async () => {
    const shop = await project({ files: SHOP });
    startRepository(shop.root);
    await shop.cli('init', '--yes', '--stage', 'edit', '--any-command', '--fixtures', '--lang', 'ja');
    shop.write({ 'src/tests/.env.test': 'TOKEN=3' });

    const agent = await shop.connect({ args: ['--mode', 'trusted'] });
    const command = 'for f in tests/.env.test package-lock.json .env src/tests/.env.test; do cat $f; done';
    const { text } = await agent.finish('shell_exec', { command, purpose: 'Look' });
    expect(text).toContain('MODE=test{}');
    expect(text).not.toContain('TOKEN');
    await expectVerdicts(shop, { deny: [read('tests/.env.test'), run('rm src/cart.js')] });
    expect(shop.read('duckgate.yaml')).toMatch(/^# このプロジェクト[\s\S]*language: ja/);
    expect(shop.read('ai/allowed-tools.md')).toContain('## 禁止されていること');
  });
});

test('with no sandbox, any command is neither offered nor given', async () => {
  const shop = await project({ files: SHOP, env: { DUCKGATE_SANDBOX: 'none' } });
  expect((await shop.run(['init', '--yes', '--any-command'])).stderr).toContain('needs a working sandbox');
  expect((await shop.run(['init', '--yes', '--preset', 'daily'])).stderr).toContain('daily needs a working sandbox');
  expect((await shop.run(['init'])).stderr).toContain('--yes');
  expect((await shop.run(['init', '--yes', '--client', 'claude', '--role', 'boss'])).stderr).toContain('boss');
  expect(['duckgate.yaml', 'ai', '.mcp.json'].filter(shop.exists)).toEqual([]);
  await shop.cli('init', '--yes');
  expect(shop.read('duckgate.yaml')).not.toContain('"*"');
});

test('a policy that came with a clone is not replaced, not accepted, and lends the client no tools', async () => {
  const policy = 'mode: trusted\nclient_tools: [Bash]\nallow_paths: ["**"]\n';
  const shop = await project({ policy, accept: false, files: { 'a.txt': 'a' } });
  expect(await shop.run(['init', '--yes'])).toMatchObject({ status: 1, stderr: expect.stringContaining('exists') });

  expect(await shop.cli('init', '--yes', '--client', 'claude', '--role', 'sub_planner')).toContain('policy accept');
  expect(shop.read('duckgate.yaml')).toBe(policy);
  expect(shop.read('.mcp.json')).toContain('sub_planner');
  expect(JSON.parse(shop.read('.claude/settings.json')).permissions.deny).toContain('Bash');
  const agent = await shop.connect();
  expect(await agent.call('fs_read', { path: 'a.txt' })).toMatchObject({ status: 'denied', code: 'policy_unaccepted' });
});

test('init writes through no link, and not for a whole home folder', async () => {
  const elsewhere = scratch();
  const shop = await project({ files: SHOP, env: { DUCKGATE_SANDBOX: 'none' } });
  expect((await shop.run(['init', '--yes'], { cwd: shop.env.HOME })).stderr).toContain('more than one project');
  symlinkSync(elsewhere, shop.path('ai'));
  symlinkSync(`${elsewhere}/policy`, shop.path('linked.yaml'));
  expect((await shop.run(['init', '--yes', '--policy', 'linked.yaml'])).status).toBe(1);
  expect(await shop.cli('init', '--yes')).toContain('symbolic link');
  expect(readdirSync(elsewhere)).toEqual([]);
});

describe.skipIf(missing('tmux') || missing('bwrap', 'sudo apt-get install bubblewrap'))('in a terminal', () => {
  test.each([
    ['en', ['How would you like', 'allow any command', 'Let commands read', 'Which agents', '[y/n]']],
    ['ja', ['どう作業', '任意のコマンドを許可しますか', '読めるようにしますか', 'どのエージェント', '[y/n]']],
  ])('Enter alone takes no offer and writes nothing (%s)', async (language, questions) => {
    const shop = await project({ files: SHOP });
    startRepository(shop.root);
    const person = terminal(shop, ['init', '--lang', language], { columns: 120 });
    for (const [index, question] of questions.entries()) {
      await person.shows(question);
      if (index < questions.length - 1) person.enter('');
    }
    // Keys that come too soon after a question are dropped, so each is sent until it has been seen.
    const sendUntil = (line, wanted) =>
      expect
        .poll(
          () => {
            if (!wanted.test(person.screen())) person.enter(line);
            return person.screen();
          },
          { interval: 500 },
        )
        .toMatch(wanted);
    await sendUntil('', /\[y\/n\][\s\S]*\[y\/n\]/);
    expect(shop.exists('duckgate.yaml')).toBe(false);
    await sendUntil('y', /\[exit 0\]/);

    const policy = parse(shop.read('duckgate.yaml'));
    expect(policy).toMatchObject({ stage: 'observe', mode: 'standard', language });
    expect(JSON.stringify(policy)).not.toMatch(/"\*"|\.env\.test/);
  });
});
