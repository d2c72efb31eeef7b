import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { installPackages } from '../../scripts/setup.mjs';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { gitDay, set } from './git-day.ts';

const PACKAGES = fileURLToPath(new URL('hook-packages', import.meta.url));
const hook = (name, body) => `printf '#!/bin/sh\\n%s\\n' '${body}' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;

describe.skipIf(noSandbox())('hooks in a draft', () => {
  beforeAll(() => installPackages(PACKAGES), 300_000);

  test("husky, lint-staged and commitlint refuse to the agent, and a formatter's change is in the review", async () => {
    const day = gitDay({
      files: {
        '.gitignore': 'node_modules\n',
        '.husky/pre-commit': 'lint-staged\n',
        '.husky/commit-msg': 'commitlint --edit "$1"\n',
        'package.json': JSON.stringify({
          'lint-staged': { '*.js': 'sed -i s/var/const/' },
          commitlint: { rules: { 'type-empty': [2, 'never'] } },
        }),
      },
      prepare: `cp -a ${PACKAGES}/node_modules .; node_modules/.bin/husky`,
    });
    const refused = await day.tryRun('echo "var a" > src/a.js; git add -A; git commit -m "no type"');
    expect(refused).toMatchObject({ exit_code: 1, text: expect.stringContaining('type may not be empty') });

    await day.run('echo "var b" > src/b.js; git add -A; git commit -q --no-verify -m "no type"');
    const skipped = await day.submit();
    expect(skipped).toMatchObject({ code: 'hook_failed', question: undefined });
    expect(skipped.text).toMatch(/commit-msg hook.*type may not be empty/s);

    await day.run('git commit -q --amend --no-verify -m "feat: add"');
    const { shown } = await day.land({ message: 'style: format' });
    expect(shown).toMatch(/\+const a.*\+const b/s);
    expect([day.log(), day.person('git status --porcelain')]).toEqual([['style: format', 'feat: add', 'Start'], '']);
  });

  test.each(['confined', 'run'])(
    "under `%s` a hook sees what the draft installed, and cannot touch the person's",
    async (hooks) => {
      const day = gitDay({
        git: { hooks },
        files: { '.gitignore': 'node_modules\n', 'node_modules/old': 'theirs' },
        prepare: `${hook('pre-commit', 'rm -f node_modules/old; node_modules/lint $(git diff --cached --name-only)')}
        ${hook('commit-msg', 'printf "\\\\nChecked: yes\\\\n" >> "$1"')}; ${hook('post-commit', 'touch outside')}`,
      });
      await day.run(
        `echo '! grep -n TODO "$@"' > node_modules/lint; chmod +x node_modules/lint; ${set('a', 2, 'TODO')}; rm .git/hooks/*`,
      );
      expect(await day.submit({ message: 'Fix' })).toMatchObject({
        code: 'hook_failed',
        text: expect.stringContaining('2:TODO'),
      });
      await day.run(set('a', 2, 'done'));
      expect((await day.land({ message: 'Fix' })).shown).toContain('Fix\n\nChecked: yes');
      expect(day.person('git log -1 --format=%B; git status --porcelain; ls node_modules')).toBe(
        'Fix\n\nChecked: yes\n\nold',
      );
    },
  );

  test('a hook sees the branch that the commit goes to', async () => {
    const day = gitDay({
      prepare: `git switch -q main; ${hook('pre-commit', '[ $(git branch --show-current) != main ]')}`,
    });
    await day.run(set('a', 2, 'two'));
    await day.land({ message: 'Fix', branch: 'fix' });
    expect(day.log('fix')).toEqual(['Fix', 'Start']);
  });

  test('`skip` tells the agent and the person', async () => {
    const day = gitDay({ git: { hooks: 'skip' }, prepare: hook('pre-commit', 'false') });
    expect((await day.tryRun(`${set('a', 2, 'two')}; git commit -am Two`)).text).toContain('skips git hooks');
    expect((await day.land()).shown).toContain('Skips git hooks (pre-commit)');
  });

  test.skipIf(missing('ssh-keygen', 'sudo apt-get install openssh-client'))('SSH-signed commits verify', async () => {
    const keys = scratch();
    const day = gitDay({
      prepare: `ssh-keygen -qt ed25519 -N '' -f ${keys}/id; echo "pat@example.com $(cat ${keys}/id.pub)" > ${keys}/signers
        git config gpg.format ssh; git config user.signingKey ${keys}/id; git config gpg.ssh.allowedSignersFile ${keys}/signers; git config commit.gpgSign true`,
    });
    await day.run(`${set('a', 2, 'two')}; git commit -qam One; ${set('b', 2, 'two')}`);
    day.person(`mv ${keys}/id ${keys}/away`);
    expect((await day.submit({ message: 'Two' })).text).toContain('git commit-tree did not work');
    expect(day.log()).toEqual(['Start']);
    day.person(`mv ${keys}/away ${keys}/id`);
    await day.land({ message: 'Two' });
    expect(day.person("git log --format='%s %G?'")).toBe('Two G\nOne G\nStart N');
  });
});
