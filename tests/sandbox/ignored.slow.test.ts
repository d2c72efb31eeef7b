import { describe, expect, test } from 'vitest';
import { brief, edit, move, read, remove, write } from '../core/support.ts';
import { daily } from '../drafts/daily.ts';
import { noSandbox } from './gated.ts';

const IGNORED = ['config/secrets.yml', 'infra/terraform.tfvars', 'src/serviceAccountKey.json', 'src/private/notes.md'];
const FILES = {
  '.gitignore': 'secrets.yml\n*.tfvars\nserviceAccountKey.json\nprivate\ngenerated\n*.log\n',
  ...Object.fromEntries(IGNORED.map((path) => [path, 'PRIVATE\n'])),
  ...{ 'config/app.yml': 'plain\n', 'infra/main.tf': 'plain\n', 'src/generated/api.js': 'generated\n' },
};
const search = ['fs_search', { query: 'PRIVATE', include_ignored: true }];

describe.skipIf(noSandbox())('what git ignores', () => {
  test.for(['draft', 'trusted'])('is hidden from every tool in %s mode, unless a pattern names it', async (mode) => {
    const { agent, ...home } = await daily({ files: FILES, mode });
    // Each on a server that has not met the file yet.
    const key = 'src/serviceAccountKey.json';
    for (const call of [search, edit(key, 'PRIVAT E', 'x'), move('src/private', 'src/public')]) {
      const reply = await (await home.connect()).finish(...call);
      expect([reply.text.includes('PRIVATE'), brief(reply)]).toEqual([
        false,
        call === search ? 'done' : 'denied/not_allowed',
      ]);
    }
    await home.person('ln -s serviceAccountKey.json src/link; echo PRIVATE > src/late.log');
    for (const call of [
      ...[...IGNORED, 'src/link', 'src/late.log'].map((path) => read(path)),
      write(key),
      remove(key),
    ]) {
      expect(brief(await agent.finish(...call)), JSON.stringify(call)).toBe('denied/not_allowed');
    }
    expect((await agent.run('grep -Rs PRIVATE .; cat src/generated/api.js config/app.yml')).text).toMatch(
      /Output:\ngenerated\nplain\n$/,
    );
    expect(await agent.text('src/generated/api.js')).toBe('generated\n');
    expect((await home.run(['check', 'fs_read', JSON.stringify({ path: key })])).stdout).toContain('Git ignores');
    expect(home.read(key)).toBe('PRIVATE\n');
  });

  test('is named in the call that asks for it, and one yes shows just that', async () => {
    const { agent } = await daily({ files: FILES });
    for (const call of [
      read('config/secrets.yml'),
      ['fs_list', { path: 'config' }],
      ['fs_search', { query: 'PRIVATE', path: 'config' }],
    ]) {
      expect((await agent.finish(...call)).text).toMatch(/request_access.*"config\/secrets\.yml"/);
    }
    const { risks } = await agent.approved('request_access', { read_paths: ['config/secrets.yml'], purpose: 'See it' });
    expect(risks).toContain('often private: config/secrets.yml.');
    expect(await agent.text('config/secrets.yml')).toBe('PRIVATE\n');
    expect((await agent.run('grep -Rl PRIVATE .')).text).toMatch(/Output:\n\.\/config\/secrets\.yml\n$/);
  });

  test('is hidden again when access ends, though a command has changed it', async () => {
    const { agent } = await daily({ files: FILES });
    await agent.approved('request_access', { read_paths: ['config/secrets.yml'], purpose: 'See it' });
    await agent.run('echo more | tee -a config/secrets.yml src/a.js');
    expect(await agent.text('config/secrets.yml')).toBe('PRIVATE\nmore\n');
    await agent.land();
    expect(brief(await agent.finish(...read('config/secrets.yml')))).toBe('denied/not_allowed');
    expect((await agent.run('grep -Rs PRIVATE .')).exit_code).toBe(1);
  });

  test('can be read back by the agent that wrote it', async () => {
    const { agent } = await daily({ files: FILES, mode: 'trusted' });
    expect(
      [await agent.finish(...write('src/own.log')), await agent.finish(...edit('src/own.log', 'new', 'mine'))].map(
        brief,
      ),
    ).toEqual(['done', 'done']);
    expect(await agent.text('src/own.log')).toBe('mine\n');
  });

  test('stays hidden on a branch whose rules lack it, also after a restart, until git tracks it', async () => {
    const { agent, ...home } = await daily({ files: FILES, mode: 'trusted' });
    await home.person('git switch -qc loose; : > .gitignore; git commit -qam Loose; git switch -q main');
    expect(brief(await agent.finish('git', { operation: 'branch', branch: 'loose', purpose: 'Look' }))).toBe('done');
    expect(home.read('.gitignore')).toBe('');
    for (const each of [agent, await home.connect()]) {
      const replies = [
        ...(await Promise.all(IGNORED.map(each.text))),
        await each.finish(...search),
        await each.run('grep -Rs PRIVATE .'),
      ];
      replies.push(
        await each.finish('git', { operation: 'diff' }),
        await each.finish('git', { operation: 'commit', message: 'All', purpose: 'Keep' }),
      );
      expect(JSON.stringify(replies)).not.toContain('PRIVATE');
    }
    expect(await home.person('git grep -c PRIVATE HEAD || true')).toBe('');
    await home.person('git add config/secrets.yml');
    expect(await agent.text('config/secrets.yml')).toBe('PRIVATE\n');
  });
});
