import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ProjectTree } from '../../src/git/project-tree.ts';
import { lintPolicy } from '../../src/policy/lint/index.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { dailySurvey } from '../../src/setup/daily.ts';
import { draftPolicy } from '../../src/setup/policy-text.ts';
import { startRepository } from '../git/repository.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { npmRegistry } from '../support/registry.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { terminal } from '../support/terminal.ts';
import { expectVerdicts, read, run, write } from './verdicts.ts';

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));
const git = (operation, more = {}) => ({ tool: 'git', args: { operation, ...more } });
const noSandbox = missing('bwrap', 'sudo apt-get install bubblewrap');

const VITE_APP = {
  'package.json': JSON.stringify({ name: 'shop', scripts: { dev: 'vite', build: 'vite build', test: 'vitest' } }),
  '.gitignore': 'dist\nnode_modules\n.env\nnotes.md\n',
  'vite.config.ts': 'export default { server: { port: 4000 } }',
  ...empty('index.html', 'public/logo.svg', 'src/main.ts', 'tsconfig.app.json', 'scripts/release.js'),
  ...empty('.env', '.env.example', 'notes.md', 'package-lock.json', 'certs/site.pem', '.github/workflows/ci.yml'),
};

/** Whatever is found must also make a policy that lint has nothing against. */
async function surveyOf(files, addresses = []) {
  const root = scratch(files);
  const found = await dailySurvey(await ProjectTree.read(root), (_row, _project, isReplaced) =>
    isReplaced ? [] : addresses,
  );
  const source = draftPolicy(found, { stage: 'edit', anyCommand: 'taken', fixtures: 'impossible' }, 'ja');
  expect(lintPolicy(parsePolicy(source, 'duckgate.yaml'), { root, paths: [], scripts: new Map() })).toEqual([]);
  return found;
}

test.each([
  [
    'a pnpm workspace',
    {
      'package.json': '{}',
      '.npmrc': '@shop:registry=https://user:secret@npm.example.org:8443/shop/\n',
      'apps/web/package.json': JSON.stringify({ scripts: { dev: 'next dev -p 3100' } }),
      'apps/api/package.json': JSON.stringify({ scripts: { dev: 'vite build --watch' } }),
      ...empty('pnpm-workspace.yaml', 'apps/web/src/a.ts', 'apps/web/public/a.svg'),
    },
    ['https://packages.example.com/'],
    {
      ports: [3100],
      writable: expect.arrayContaining(['apps/*/{src,test,tests,docs}/**', 'apps/web/public/**']),
      installs: [
        {
          domains: ['packages.example.com', 'npm.example.org:8443'],
          manifests: ['package.json', 'pnpm-lock.yaml', 'pnpm-workspace.yaml', 'apps/*/package.json'],
          dependencies: ['node_modules/**', 'apps/*/node_modules/**'],
        },
      ],
    },
  ],
  [
    "a project's own registry, which is no plain host",
    { 'package.json': '{}', '.npmrc': 'registry=https://*.example.org\n@a:registry=https://${TOKEN}.example.org\n' },
    ['https://packages.example.com/'],
    { installs: [{ manager: 'npm', domains: [] }] },
  ],
  [
    'Django with uv',
    {
      'uv.lock':
        'source = { registry = "https://index.example.com/simple" }\nsdist = { url = "https://files.example.com/a" }',
      ...empty('pyproject.toml', 'manage.py', 'config/settings.py', 'config/live.yml', 'templates/a.html'),
    },
    [],
    {
      ports: [8000],
      writable: expect.arrayContaining(['config/**/*.py', 'templates/**', 'tests/**']),
      installs: [{ domains: ['index.example.com', 'files.example.com'], dependencies: ['.venv/**'] }],
    },
  ],
  [
    'Go, whose settings cannot be had',
    empty('go.mod', 'main.go', 'vendor/modules.txt'),
    [],
    {
      writable: expect.arrayContaining(['*.go', 'internal/**']),
      installs: [{ domains: [], manifests: ['go.mod', 'go.sum', 'vendor/**'] }],
    },
  ],
  ['an empty folder', {}, [], { installs: [], readable: ['**'] }],
])('daily fits %s', async (_name, files, addresses, expected) => {
  expect(await surveyOf(files, addresses)).toMatchObject(expected);
});

describe.skipIf(noSandbox)('presets', () => {
  test("daily: a Vite app can be worked on, and installs from the person's own registry", async () => {
    const shop = await project({ files: VITE_APP, env: { npm_config_registry: await npmRegistry() } });
    startRepository(shop.root);
    shop.write({ 'untracked.csv': '' });
    expect(await shop.cli('init', '--yes', '--preset', 'daily')).toContain(
      'Commit duckgate.yaml and ai/allowed-tools.md',
    );
    expect(await shop.json('policy', 'lint')).toEqual([]);
    const policy = parse(shop.read('duckgate.yaml'));
    expect(policy).toMatchObject({
      mode: 'draft',
      stage: 'edit',
      may_request: ['paths', 'commands', 'domains', 'ports', 'secrets', 'toolchains'],
    });
    expect(policy.stages[1].allowed_tools[1]).toMatchObject({ git_history: true, publish_ports: [4000] });

    await shop.cli('mode', 'trusted', '--yes');
    await expectVerdicts(shop, {
      allow: [
        ...['vite.config.ts', '.env.example', 'package-lock.json', '.github/workflows/ci.yml', 'untracked.csv'].map(
          read,
        ),
        ...['index.html', 'public/a.svg', 'tests/a.ts', 'CHANGELOG.md', 'scripts/README', 'CHANGES.txt'].map(write),
        ...['rm -r src/old && git log -3', 'for f in src/*; do wc -l $f; done'].map(run),
      ],
      deny: [
        ...['.env', 'src/.env.local', 'certs/site.pem', 'notes.md'].map(read),
        ...['package.json', 'package-lock.json', 'vite.config.ts', 'scripts/release.js'].map(write),
        ...[write('.github/workflows/ci.yml'), write('.github/workflows/CHANGELOG.yml'), run('sudo ls'), git('push')],
      ],
    });

    const agent = await shop.connect();
    const installed = await agent.finish('shell_exec', { command: 'npm install left --no-audit', purpose: 'Add it' });
    expect(installed, installed.text).toMatchObject({ status: 'done', exit_code: 0 });
    expect(shop.read('package.json')).toContain('"left"');
    expect(shop.exists('node_modules/left/index.js')).toBe(true);

    execFileSync('git', ['remote', 'add', 'origin', scratch()], { cwd: shop.root });
    await agent.finish('git', { operation: 'branch', branch: 'fix', purpose: 'Work' });
    await expectVerdicts(shop, { ask: [git('push')] });
  });

  test("daily: a day's ordinary calls pass, and each git command that is denied names a call", async () => {
    const shop = await project({
      files: {
        'package.json': JSON.stringify({ workspaces: ['packages/*'] }),
        'packages/core/package.json': '{}',
        ...empty('AGENTS.md', 'packages/core/src/a.ts', 'packages/core/src/b.ts'),
      },
    });
    startRepository(shop.root);
    await shop.cli('init', '--yes', '--preset', 'daily');
    const source = shop.path('packages/core/src');
    const lines = [
      `cd ${shop.root} && npm run check 2>&1 | grep -E "error|warning" | head -5`,
      `mkdir -p ${source}/util && cp ${source}/a.ts ${source}/util/ && rm ${source}/a.ts`,
      `cd ${source}\n# Mend the imports\nfor f in *.ts; do sed -i 's|./a|./util/a|' "$f"; done; echo "done"`,
      'cd packages/core && npx tsx -e "console.log(1)" > /tmp/out 2>/dev/null; wc -l $(find . -name "*.ts")',
      'git status && git log --oneline -5 && git diff HEAD -- packages && git checkout -- .',
    ];
    await expectVerdicts(shop, {
      allow: [...lines.map(run), ...['AGENTS.md', 'packages/core/docs/plan.txt', 'packages/core/NOTES.md'].map(write)],
    });
    const reasonFor = async ({ tool, args }) =>
      JSON.parse((await shop.run(['check', '--json', tool, JSON.stringify(args)])).stdout).reason;
    expect(await reasonFor(run('git checkout -b work'))).toMatch(/`git` tool.*"branch":"work"/);
    expect(await reasonFor(run('git add -A && git commit -m "Move a"'))).toMatch(/`git` tool.*"message":"Move a"/);
    expect(await reasonFor(run('git rebase main'))).toContain('there is no `git` tool call');
    expect(await reasonFor(read('/etc/hostname'))).toContain('No call reaches there');
  });

  test('a package manager is asked for its settings, outside the project', async () => {
    const bin = scratch({
      go: '#!/bin/sh\n[ -e go.mod ] || echo "https://me:secret@mods.example.com,direct\nsums.example.com"\n',
    });
    chmodSync(`${bin}/go`, 0o755);
    const shop = await project({ files: empty('go.mod', 'main.go'), env: { PATH: `${bin}:${process.env.PATH}` } });
    expect(await shop.cli('init', '--yes', '--preset', 'daily')).toContain(
      'may reach mods.example.com, sums.example.com,',
    );
    expect(shop.read('duckgate.yaml')).not.toContain('me:secret');
  });

  test("the person's pip index and Go proxy are passed on without their logins, and whole only where they may be reached", async () => {
    const domains = ['index.example.com', 'mods.example.com'];
    const shop = await project({
      policy: { mode: 'trusted', allowed_tools: [{ name: 'shell_exec', allowed_commands: ['env', 'cat *'], domains }] },
      env: {
        PIP_INDEX_URL: 'https://me:secret@index.example.com/simple',
        UV_DEFAULT_INDEX: 'https://other.example.com/token/simple',
      },
    });
    writeFiles(shop.env.HOME, { '.config/go/env': 'GOPROXY=https://mods.example.com/go,direct\nGOSUMDB=off\n' });
    const { text } = await (await shop.connect()).finish('shell_exec', {
      command: 'env; cat /run/duckgate/home/.config/go/env',
      purpose: 'Look',
    });
    expect(text.match(/^(PIP_INDEX_URL|UV_DEFAULT_INDEX|GOPROXY|GOSUMDB)=.*/gm).sort()).toEqual([
      'GOPROXY=https://mods.example.com/go,direct',
      'GOSUMDB=off',
      'PIP_INDEX_URL=https://index.example.com/simple',
      'UV_DEFAULT_INDEX=https://other.example.com',
    ]);
  });

  test('careful: pages, assets and tool settings can be read from edit on, and the settings not written', async () => {
    const shop = await project({ files: VITE_APP });
    const app = ['index.html', 'public/logo.svg', 'vite.config.ts', 'tsconfig.app.json'];
    await shop.cli('init', '--yes', '--preset', 'careful');
    await expectVerdicts(shop, { deny: app.map(read) });
    await shop.cli('stage', 'promote', '--anyway', '--yes');
    await expectVerdicts(shop, {
      allow: app.map(read),
      ask: app.slice(0, 2).map(write),
      deny: app.slice(2).map(write),
    });
  });
});

describe.skipIf(missing('tmux') || noSandbox)('in a terminal', () => {
  test('Ctrl-D ends the question as Ctrl-C does, and its second answer is daily', async () => {
    const shop = await project({ files: { 'src/a.js': '' } });
    for (const key of ['C-c', 'C-d']) {
      const person = terminal(shop, ['init']);
      await person.shows('How would you like');
      person.press(key);
      await person.shows('[exit 1]');
    }
    const person = terminal(shop, ['init', '--client', 'gemini'], { rows: 200 });
    await person.shows('How would you like');
    person.press('Down');
    person.enter('');
    await person.shows('Shall I add a hook to your own settings');
    person.enter('');
    await person.shows('mode: draft');
    expect(person.screen()).not.toContain('--subfolder');
  });
});
