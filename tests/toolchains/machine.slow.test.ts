import { spawnSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository } from '../../scripts/setup.mjs';
import { advisedIn, requesting, start } from '../access/support.ts';
import { brief } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { CLI, project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const policy = (may_request = ['toolchains'], toolchain_paths = []) => ({
  mode: 'draft',
  may_request,
  allowed_tools: [{ name: 'shell_exec', allowed_commands: ['*'], toolchain_paths }],
});
const running = (command) => ['shell_exec', { command, purpose: 'Work' }];

describe.skipIf(noSandbox())('a folder that the table lacks', () => {
  test("Playwright's browser is named in the reply, and is there after one yes", async () => {
    const playwright = join(repository, 'node_modules/playwright-core');
    const HOME = scratch({ '.npm/_logs/old': '' });
    const launch = `node -e "require('${playwright}').chromium.launch()"`;
    const bare = spawnSync(launch, { shell: true, encoding: 'utf8', env: { PATH: process.env.PATH, HOME } });
    const [, browser] = /doesn't exist at (\S+)/.exec(bare.stderr);
    writeFiles('/', { [browser]: '#!/bin/sh\necho I am the browser >&2\n' });
    spawnSync('chmod', ['+x', browser]);
    const { agent, answering } = await start(policy(['toolchains'], [playwright]), {}, { HOME });

    // The tool has made its folder in the command's own HOME, and its log there is no miss.
    const failed = await agent.finish(...running(`mkdir -p ~/.cache/ms-playwright/.links; npm run none; ${launch}`));
    expect(advisedIn(failed), failed.text).toEqual({ toolchain_paths: ['~/.cache/ms-playwright'] });
    const { question } = await answering(agent, requesting(advisedIn(failed)), 'yes');
    const folder = join(HOME, '.cache/ms-playwright');
    expect(question.previews.at(-1)).toMatchObject({ title: folder, body: browser.slice(folder.length).split('/')[1] });
    expect((await agent.finish(...running(launch))).text).toContain('I am the browser');
  });

  test('home, the state folder and the places of keys cannot be requested, and no reply names them', async () => {
    const HOME = scratch({ '.ssh/id': '', '.cargo/credentials.toml': '', '.config/gh/hosts.yml': '', 'sdk/tool': '' });
    symlinkSync('.ssh', join(HOME, 'keys'));
    const { home, agent, person } = await start(policy(), {}, { HOME });
    symlinkSync(join(HOME, 'sdk'), home.path('link'));
    symlinkSync(home.root, join(HOME, 'project'));
    const closed = [
      '~',
      '/',
      dirname(HOME),
      '~/.ssh',
      '~/keys',
      '~/sdk/../.ssh',
      '~/.ssh/id',
      '~/.cargo',
      '~/.config/gh',
    ];
    for (const path of [...closed, home.state, '/etc', '/run', '.', 'link', '~/project/link', '~/none'])
      expect(brief(await agent.call(...requesting({ toolchain_paths: [path] }))), path).toBe('denied/not_allowed');
    expect(person.open()).toEqual([]);
    const failed = await agent.finish(
      ...running('cat ~/.ssh/id ~/keys/id ~/.cargo/credentials.toml ~/none/a ~/sdk/tool'),
    );
    expect(advisedIn(failed)).toEqual({ toolchain_paths: ['~/sdk'] });
  });

  test('it takes `toolchains` in may_request', async () => {
    const { agent } = await start(policy(['paths', 'domains']), {}, { HOME: scratch({ 'sdk/tool': '' }) });
    expect(advisedIn(await agent.finish(...running('cat ~/sdk/tool')))).toBeUndefined();
    expect((await agent.call(...requesting({ toolchain_paths: ['~/sdk'] }))).text).toContain('cannot be requested');
  });
});

test.skipIf(noSandbox())(
  'a script finds the caches that earlier commands had, whatever has been opened since',
  async () => {
    const HOME = scratch({ '.m2/repository/old': 'old\n' });
    const { agent, answering } = await start(policy(['domains']), {}, { HOME });
    const output = async (command) => (await agent.finish(...running(command))).text.split('Output:\n')[1];
    expect(await output('cat ~/.m2/repository/old; : gradle')).toBe('old\n');
    await answering(agent, requesting({ domains: ['files.test'] }), 'yes');
    expect(await output('echo a | tee ~/.m2/repository/new ~/.gradle/wrapper/new')).toBe('a\n');
    expect(await output('cat ~/.m2/repository/new ~/.gradle/wrapper/new')).toBe('a\na\n');
    expect(readdirSync(HOME, { recursive: true })).toEqual(['.m2', '.m2/repository', '.m2/repository/old']);
  },
);

test.skipIf(noSandbox())('where /proc is masked, as in Docker, the advice is the option that lifts it', async () => {
  const { root, env } = await project({ policy: policy() });
  const script = `mount --bind /dev/null /proc/meminfo && exec unshare -U --map-user=1 --map-group=1 "$0" ${CLI} doctor`;
  const { stdout } = spawnSync('unshare', ['-Urm', 'sh', '-c', script, process.execPath], {
    cwd: root,
    env,
    encoding: 'utf8',
  });
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/masks parts of \/proc.*systempaths=unconfined/);
});
