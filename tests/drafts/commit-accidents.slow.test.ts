import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { read } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { gitDay, set } from './git-day.ts';

const EVERY_OBJECT = 'git cat-file --batch-all-objects --batch';
const filesOf = (day, range) => day.person(`git log --format= --name-only ${range} | sort -u`);

/** Nothing hidden has come into sight, and no placeholder has entered the real repository. */
async function expectNoHarm(day) {
  expect(day.person(`${EVERY_OBJECT} | grep -ac 'does not show this content' || true`)).toBe('0');
  expect(day.person('git fsck --strict --no-dangling 2>&1')).toBe('');
  expect(await day.run(`{ ${EVERY_OBJECT}; grep -r . src; } | grep -ac 'SECRET' || true`)).toBe('0');
}

describe.skipIf(noSandbox())('accidents with commits in a draft', () => {
  test('a denied or protected path in a middle commit is left out, and what only that commit holds is shown', async () => {
    const day = gitDay();
    const { text } = await day.tryRun(`mkdir .claude; echo x | tee .claude/settings.json src/new.pem README.md
      echo 'token: ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'}' > src/brief; git add -Af; git commit -qm One; git tag v9
      git revert -n HEAD; ${set('a', 2, 'two')}; git commit -qam Two`);
    expect(text).toMatch(/Left out of the commits.*\.claude\/settings\.json, README\.md, src\/new\.pem/);
    const { shown } = await day.land();
    expect(shown).toMatch(/src\/brief.*secret|secret.*src\/brief/);
    expect(shown).toMatch(/Left out of the commits.*do not land: tags\/v9.*git commit: src\/brief[^\n]*\n\+token/s);
    expect([filesOf(day, 'main..work'), day.person('git tag')]).toEqual(['src/a\nsrc/brief', '']);
    await expectNoHarm(day);
  });

  test('hidden content cannot be moved into sight, removed, or replaced by its placeholder', async () => {
    const day = gitDay({ files: { 'src/keys/id.pem': 'SECRET 2\n' } });
    await day.tryRun(`git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:key.pem),src/leak
      git update-index --force-remove key.pem; ${set('a', 2, 'two')}; git add src/a; git commit -qm One; git checkout src/leak`);
    await day.land();
    expect([filesOf(day, 'main..work'), day.read('src/leak'), day.read('key.pem')]).toEqual([
      'src/a',
      undefined,
      'SECRET 1\n',
    ]);

    await day.tryRun(
      'git rm -rq --cached --sparse src/keys; git update-index --add --replace --cacheinfo 100644,$(git rev-parse HEAD:src/b),src/keys; git commit -qm Two',
    );
    expect((await day.submit()).status).toBe('failed');
    expect(day.person('git show HEAD:src/keys/id.pem')).toBe('SECRET 2');
    await expectNoHarm(day);
  });

  test('nothing planted in the private repository runs outside, or changes what lands', async () => {
    const trace = join(scratch(), 'ran');
    const day = gitDay();
    await day.run(`${set('a', 2, 'honest')}; git commit -qam Honest; honest=$(git rev-parse HEAD)
      ${set('a', 2, 'forged')}; git commit -qam Forged; git replace $honest HEAD; git reset -q --hard $honest; ${set('a', 2, 'honest')}
      for hook in post-index-change reference-transaction pre-commit post-commit; do
        printf '#!/bin/sh\\ntouch ${trace} src/planted' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done
      echo '* filter=x diff=x merge=x' > .git/info/attributes; echo ${day.root}/.git/objects >> .git/objects/info/alternates
      for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external core.pager; do
        git config $key 'touch ${trace} src/planted; cat'; done`);
    await day.land();
    expect([day.log(), existsSync(trace), day.read('src/planted')]).toEqual([['Honest', 'Start'], false, undefined]);
    expect(day.person('git show HEAD:src/a; git replace')).toContain('honest');
  });

  test('a commit cannot name a parent that the agent was not shown', async () => {
    const day = gitDay({ prepare: 'echo SECRET 3 > key.pem; git stash -q' });
    const forged = `printf 'tree %s\\nparent %s\\nauthor a <a> 1 +0000\\ncommitter a <a> 1 +0000\\n\\nx' $(git rev-parse HEAD^{tree}) ${day.person('git rev-parse stash')}`;
    await day.tryRun(`${forged} | git hash-object -w -t commit --stdin | tee .git/refs/heads/work`);
    expect((await day.submit({ branch: 'out' })).question).toBeUndefined();
    expect(day.person('git branch --list out')).toBe('');
  });

  test.skipIf(missing('git-crypt'))(
    "`git add -A` takes no refused, encrypted or nested file, and the person's edit is flagged",
    async () => {
      const day = gitDay({
        prepare: `git-crypt init; echo '*.enc filter=git-crypt diff=git-crypt' > .gitattributes; echo plain > src/old.enc; git add -A; git commit -qm Crypt
        git init -q src/nested; echo n > src/nested/n; ${set('b', 1, 'mine')}`,
      });
      await day.tryRun(
        `echo more | tee -a src/old.enc src/new.enc README.md; ${set('a', 2, 'two')}; git add -A; git commit -qm All`,
      );
      const { shown } = await day.land();
      expect(shown).toMatch(
        /more than the diff in src\/b, perhaps uncommitted edits of your own.*Left out.*src\/new\.enc.*\+mine/s,
      );
      expect([filesOf(day, 'HEAD~..'), day.read('src/old.enc')]).toEqual(['src/a\nsrc/b', 'plain\nmore\n']);
      expect(day.person(`${EVERY_OBJECT} | grep -ac '^more' || true`)).toBe('0');
    },
  );

  test('a rewrite of a real branch lands on a new one, where a hidden file stays as the real parent has it', async () => {
    const day = gitDay({
      prepare: `echo SECRET 2 > key.pem; ${set('a', 2, 'theirs')}; git commit -qam Theirs --author 'Kim <kim@example.com>'
        git switch -q main; ${set('b', 2, 'main')}; git commit -qam Main; git switch -q work`,
    });
    const before = day.person('git rev-parse work');
    await day.run('git rebase -q main');
    expect((await day.call(...read('key.pem'))).status).toBe('denied');
    const { text, shown } = await day.land();
    for (const words of [text, shown]) expect(words).toMatch(/they go to work-rewritten.*Left out.*key\.pem/s);
    expect(day.person('git rev-parse work; git show work-rewritten:key.pem')).toBe(`${before}\nSECRET 1`);
    expect(day.person("git log --format='%s %an %cn' work-rewritten")).toBe(
      'Theirs Kim Pat\nMain Pat Pat\nStart Pat Pat',
    );
    await expectNoHarm(day);
  });

  test('a diff in a sparse partial clone fetches nothing', async () => {
    const origin = scratch({ 'far/away': 'far\n' });
    const day = gitDay({ git: { protected_branches: ['main'] } });
    day.person(`cp -r . ${origin}; cd ${origin}; git add -A; git commit -qm Far; git config uploadpack.allowFilter true; cd ${day.root}
      rm -rf .git; git clone -q --filter=blob:none --no-checkout file://${origin} fresh; mv fresh/.git .; rmdir fresh
      git sparse-checkout set src; git reset -q --hard; git config user.name Pat; git config user.email pat@example.com`);
    const lacking = () => day.person('git rev-list --objects --missing=print HEAD | grep -c "^?"');
    await day.run(set('a', 2, 'two'));
    expect((await day.call('git', { operation: 'diff' })).text).toContain('+two');
    await day.run('git commit -qam Two');
    await day.land();
    expect([lacking(), day.log()[0]]).toEqual(['1', 'Two']);
  });
});
