import { describe, expect, test } from 'vitest';
import { brief, read, write } from '../core/support.ts';
import { daily } from '../drafts/daily.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { project } from '../support/project.ts';
import { up } from '../support/up.ts';
import { call as callPage } from '../web/fixture.ts';

const PASSWORD = 'REVEALED-password-1';
const FILES = {
  '.gitignore': '.env\ndist\n',
  '.env': `PORT=3000\nAPI_KEY=CANARY-key\nDATABASE_URL=postgres://app:${PASSWORD}@localhost/shop\n`,
  '.env.test': 'TOKEN=CANARY-tracked\n',
};
const outputOf = ({ text }) => text.split('Output:\n')[1];
const asking = (more) => ({ env_files: [{ path: '.env', ...more }], purpose: 'Run the app' });

describe.skipIf(noSandbox())('.env files under daily', () => {
  test('commands get stand-ins, which follow the person and never land', async () => {
    const { agent, ...home } = await daily({ files: FILES });
    const first = await agent.run('cat .env .env.test');
    expect(outputOf(first)).toMatch(/^PORT=3000\nAPI_KEY=standin\w+\nDATABASE_URL=postgres:\S+\nTOKEN=standin\w+\n$/);
    expect(first.text).toMatch(/In \.env, these hold stand-ins.*API_KEY, DATABASE_URL.*request_access/);
    for (const call of [read('.env'), read('.env.test'), write('.env.test')])
      expect(brief(await agent.finish(...call))).toBe('denied/denied_path');
    const history = await agent.run('git log -p; git show HEAD:.env.test; git diff; grep -rs CANARY .; git status -s');
    expect(history.text).not.toContain('CANARY');

    const { job_id: id } = await agent.run('until grep NEW .env; do sleep 0.1; done', { background: true });
    await home.person('echo NEW=CANARY-new >> .env');
    expect((await agent.finish('job_output', { id, wait_for: 'NEW' })).text).toMatch(/NEW=standin/);

    const edited = await agent.run('sed -i s/TOKEN/MINE/ .env.test; rm .env; cp .env.test src/settings.txt');
    expect([edited.status, edited.text]).toEqual(['done', expect.stringContaining('.env.test is generated')]);
    expect(outputOf(await agent.run('cat .env.test; wc -l < .env'))).toMatch(/^TOKEN=standin\w+\n4\n$/);
    await agent.run('sed -i s/PORT/MINE/ .env');
    expect((await agent.finish('submit', { summary: 'Done', include: ['.env'] })).text).toContain(
      'nothing that can land',
    );
    const { risks } = await agent.land({ despite_checks: true });
    expect(risks).toContain('stand-in for a .env value in src/settings.txt');
    expect(await home.person('git status -s')).toBe('?? src/settings.txt\n');
    expect(home.read('.env')).toBe(`${FILES['.env']}NEW=CANARY-new\n`);

    await home.person(`echo 'BAD="open' >> .env`);
    const broken = await agent.run('cat .env');
    expect([broken.exit_code, broken.text]).toEqual([1, expect.stringContaining('line 5 is not one KEY=value')]);
  });

  test('one question reveals a key for the task, and its value is masked and flagged', async () => {
    const { agent, ...home } = await daily({ files: FILES });
    const { request, risks } = await agent.approved('request_access', asking({ reveal: ['DATABASE_URL'] }));
    expect(request.summary).toContain('read the real value of DATABASE_URL in .env');
    expect(risks).toMatch(/^The agent can read the real value of DATABASE_URL/);
    const shown = await agent.run(`grep -c ${PASSWORD.slice(0, 8)} .env; grep DATA .env | tee src/url.txt`);
    expect(outputOf(shown)).toBe('1\nDATABASE_URL=[masked]\n');
    await agent.run(`grep -o 'REV[^@]*' .env > src/url.txt`);
    expect(await home.cli('log', '--json')).not.toContain(PASSWORD);
    // In a process that has run no command.
    expect(await home.cli('draft', 'show', await home.draftId())).toMatch(
      /secret.*src\/url\.txt|src\/url\.txt.*secret/,
    );
    await agent.land({ despite_checks: true });
    expect(outputOf(await agent.run('grep DATA .env'))).toContain('standin');
  });

  test('a yes can be saved into the policy, and a file that appeared later can be requested', async () => {
    const { agent, ...home } = await daily({ files: FILES });
    await home.person('echo KEY=CANARY-late > src/.env.local');
    const call = 'request_access {"env_files":[{"path":"src/.env.local"}]}';
    expect((await agent.run('cat src/.env.local')).text).toContain(call);
    const wish = { path: 'src/.env.local', send: { KEY: ['api.test'] } };
    const { request, told } = await agent.asking('request_access', { env_files: [wish], purpose: 'Call it' });
    const page = await up(home);
    const words = 'send KEY of src/.env.local to api.test without seeing it';
    expect((await home.cli('pending')).replace(/\s+/g, ' ')).toContain(words);
    const atPage = `requests/${request.request.split('.')[1]}`;
    expect(JSON.stringify((await callPage(page, atPage)).body)).toContain(words);
    await callPage(page, `${atPage}/answer`, { choice: 'save' });
    await told();
    expect(JSON.stringify((await callPage(page, 'permissions')).body).replaceAll('`', '')).toContain(words);
    expect(home.read('duckgate.yaml')).toContain('{path: src/.env.local, send: {KEY: [api.test]}}');
    expect(outputOf(await (await home.connect()).run('cat src/.env.local'))).toMatch(/^KEY=standin/);
    for (const path of ['id_rsa', '../.env', '.git/.env', '.env*'])
      expect((await agent.finish('request_access', { env_files: [{ path }], purpose: 'See' })).status).toMatch(
        /denied|failed/,
      );
  });

  test('outside a draft, output that holds a stand-in is not kept', async () => {
    const { agent, ...home } = await daily({ files: FILES, mode: 'trusted' });
    const baked = await agent.run('mkdir dist; cp .env dist/app.js');
    expect([brief(baked), home.exists('dist')]).toEqual([expect.stringContaining('unsafe_output'), false]);
    await agent.run('mkdir -p dist; grep PORT .env > dist/app.js');
    expect(home.read('dist/app.js')).toBe('PORT=3000\n');
  });

  test('a listed file is hidden though no rule denies it, and is shown in a folder that is hidden', async () => {
    const shell = { name: 'shell_exec', allowed_commands: ['*'], except_paths: ['app.env'] };
    const home = await project({
      files: { 'app.env': 'KEY=CANARY\n', 'private/a/.env': 'KEY=CANARY\n', 'private/a/other': 'CANARY\n' },
      policy: {
        mode: 'trusted',
        deny_paths: ['private/'],
        allowed_tools: [
          { name: 'fs_read', paths: ['**'] },
          { ...shell, env_files: ['./app.env', 'private/a/.env'] },
        ],
      },
    });
    const agent = await home.connect();
    expect(brief(await agent.finish(...read('app.env')))).toBe('denied/denied_path');
    const found = await agent.finish('shell_exec', { command: 'cat app.env; grep -r . private', purpose: 'Look' });
    expect(outputOf(found)).toMatch(/^KEY=standin\w+\nprivate\/a\/\.env:KEY=standin\w+\n$/);
  });
});

test('accepting, lint and the docs say in plain words what is opened', async () => {
  const env_files = [{ path: '.env.local', reveal: ['JWT_SECRET'], send: { KEY: 'api.test' } }];
  const shell = { name: 'shell_exec', except_paths: ['/.env'], env_files, registry_logins: true };
  const home = await project({ policy: { deny_paths: ['.env*'], allowed_tools: [shell] }, accept: false });
  const accepted = await home.cli('policy', 'accept', '--yes');
  await home.cli('policy', 'docs');
  for (const told of [accepted, home.read('ai/allowed-tools.md').replaceAll('`', '')]) {
    expect(told).toContain('read the real value of JWT_SECRET in .env.local');
    expect(told).toContain('send KEY of .env.local to api.test without seeing it');
    expect(told).toContain('with your logins in .npmrc');
    expect(told).toMatch(/commands, and so the agent,( may)? read all of:? \/\.env/);
  }
  const { stdout } = await home.run(['policy', 'lint', '--json']);
  expect(stdout.match(/secret_readable/g)).toHaveLength(2);
  expect(stdout).toContain('read every value in .env.');
});
