import { describe, expect, test } from 'vitest';
import { brief, edit, numberedLines, read, remove, write } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { daily, TEXT, withLines } from './daily.ts';

const DONE = { status: 'done', exit_code: 0 };
const submit = ['submit', { summary: 'Done' }];

describe.skipIf(noSandbox())('the person loses nothing', () => {
  test('only the conflict is the agent’s to resolve, and it can read all of it', async () => {
    const { agent, ...home } = await daily();
    const added = numberedLines(150, 'added');
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    home.write({ 'src/a.js': withLines({ 2: 'person', 25: 'later' }) + added });
    expect(brief(await agent.finish(...submit))).toBe('failed/conflict');
    const marked = '<<<<<<< the draft\nagent\n=======\nperson\n>>>>>>> beneath the draft';
    expect(await agent.text('src/a.js')).toBe(withLines({ 2: marked, 25: 'later' }) + added);
    expect((await agent.run('grep -c "^<<<" src/a.js')).text).toMatch(/\n1\n$/);

    await agent.finish(...edit('src/a.js', 'line 9.', 'elsewhere'));
    expect(await agent.finish(...submit)).toMatchObject({ code: 'conflict', text: expect.stringContaining('markers') });
    expect((await home.run(['draft', 'apply', await home.draftId()])).status).toBe(1);
    await agent.finish(...edit('src/a.js', marked, 'both'));
    const { request } = await agent.submit();
    expect(await home.cli('draft', 'show', await home.draftId())).toContain('later work, from line 2');
    await home.cli('approve', request.id);
    expect(home.read('src/a.js')).toBe(withLines({ 2: 'both', 9: 'elsewhere', 25: 'later' }) + added);
  });

  test('no marker shows what the role may not read', async () => {
    const { agent, ...home } = await daily();
    await agent.finish(...write('NOTES.md', 'agent\n'));
    home.write({ 'NOTES.md': 'PRIVATE\n' });
    await home.setPolicy(
      home.read('duckgate.yaml').replace('deny_paths: [".env*"]', 'deny_paths: [".env*", NOTES.md]'),
    );
    const replies = [
      await agent.finish(...submit),
      await agent.finish(...read('NOTES.md')),
      await agent.run('cat NOTES.md'),
    ];
    expect(replies.map(brief)).toEqual(['failed/conflict', 'denied/denied_path', 'done']);
    expect(JSON.stringify(replies)).not.toContain('PRIVATE');
  });

  test.for(['draft', 'trusted'])('in %s mode, a save after a read makes a write or a deletion stale', async (mode) => {
    const { agent, ...home } = await daily({ mode });
    for (const path of ['src/a.js', 'src/b.js']) await agent.text(path);
    home.write({ 'src/a.js': withLines({ 25: 'saved' }), 'src/b.js': 'saved\n' });
    expect(brief(await agent.finish(...remove('src/b.js')))).toBe('failed/stale');
    expect(brief(await agent.finish(...write('src/a.js', withLines({ 2: 'agent' }))))).toBe('failed/stale');
    // An edit goes round the save, and has not seen it.
    expect(brief(await agent.finish(...edit('src/a.js', 'line 3.', 'edit')))).toBe('done');
    expect(brief(await agent.finish(...write('src/a.js', TEXT)))).toBe('failed/stale');
    await agent.text('src/a.js');
    expect(await agent.run('echo more >> src/a.js')).toMatchObject(DONE);
    expect(brief(await agent.finish(...write('src/a.js', TEXT)))).toBe('done');
  });

  test.for(['git restore . && git clean -fdq', 'git stash -uq'])('after `%s`, only the edit lands', async (command) => {
    const { agent, ...home } = await daily();
    const theirs = { 'src/a.js': withLines({ 25: 'mine' }), 'src/b.js': 'mine\n', 'src/new/c.js': 'mine\n' };
    home.write(theirs);
    expect(await agent.run(command)).toMatchObject({
      ...DONE,
      text: expect.stringContaining('uncommitted work in src/a.js'),
    });
    expect(await agent.text('src/b.js')).toBe(TEXT);
    expect(brief(await agent.finish(...submit))).toBe('done/no_change');
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    const { risks } = await agent.land();
    expect(risks).toContain('set aside your uncommitted work in src/b.js, src/new/c.js');
    expect(risks).not.toContain('It changes lines');
    expect(Object.keys(theirs).map((path) => home.read(path))).toEqual([
      withLines({ 2: 'agent', 25: 'mine' }),
      'mine\n',
      'mine\n',
    ]);
    expect(await agent.text('src/b.js')).toBe('mine\n');
  });

  test('a revert lands by `include`, flagged, and a stash that is popped leaves nothing', async () => {
    const { agent, ...home } = await daily();
    home.write({ 'src/a.js': withLines({ 25: 'mine' }), 'src/b.js': 'mine\n' });
    await agent.run('git stash -q');
    await agent.run('git stash pop -q');
    expect([await agent.text('src/b.js'), await home.json('draft', 'list')]).toEqual(['mine\n', []]);
    await agent.run('git restore .');
    expect(brief(await agent.finish('submit', { summary: 'Done', include: ['src/c.js'] }))).toBe('failed/not_found');
    expect((await agent.land({ include: ['src/a.js'] })).risks).toContain('It changes lines of src/a.js');
    expect([home.read('src/a.js'), home.read('src/b.js')]).toEqual([TEXT, 'mine\n']);
  });

  test.for(['echo agent > dist/config.json; echo built > dist/out.js', 'rm -rf dist'])(
    '`%s` leaves their dist alone',
    async (command) => {
      const { agent, ...home } = await daily({ files: { 'dist/config.json': 'old\n' } });
      expect(await agent.run(`${command}; echo more >> src/a.js`)).toMatchObject(DONE);
      home.write({ 'dist/config.json': 'saved\n' });
      expect(brief(await agent.land())).toBe('done');
      expect(await home.person('cat dist/*')).toBe('saved\n');
    },
  );

  test.for(['skip-worktree', 'assume-unchanged'])(
    'a commit leaves their %s flag, and what it keeps out of git',
    async (flag) => {
      const { agent, ...home } = await daily();
      await home.person(`git switch -qc work; git update-index --${flag} src/a.js`);
      home.write({ 'src/a.js': withLines({ 25: 'LOCAL KEY' }) });
      await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
      await agent.land({ message: 'Mend line 2' });
      await home.person('git commit -qa --allow-empty -m Next');
      expect([await home.person('git show HEAD:src/a.js'), home.read('src/a.js')]).toEqual([
        withLines({ 2: 'agent' }),
        withLines({ 2: 'agent', 25: 'LOCAL KEY' }),
      ]);
    },
  );

  test.for(['draft', 'trusted'])(
    'in %s mode, their save of an ignored file is not undone by way of a command',
    async (mode) => {
      const path = 'src/generated/g.js';
      const { agent, ...home } = await daily({ mode, files: { [path]: TEXT } });
      await agent.run(`sed -i "s/line 2\\./command/" ${path}`);
      home.write({ [path]: withLines({ 25: 'saved' }) });
      expect(brief(await agent.finish(...edit(path, 'line 3.', 'edit')))).toBe('failed/stale');
      expect(await agent.text(path)).toBe(withLines({ 25: 'saved' }));
      expect(brief(await agent.finish(...edit(path, 'line 3.', 'edit')))).toBe('done');
      if (mode === 'draft') await agent.land();
      expect(home.read(path)).toBe(withLines({ 3: 'edit', 25: 'saved' }));
    },
  );

  const installed = (home) => home.person('cat node_modules/*/index.js | cut -d "\'" -f 2');

  test('their upgrade stands, whatever the agent had installed', async () => {
    const { agent, ...home } = await daily({ prepare: 'npm i aa' });
    await agent.install('npm ci');
    await home.person('npm i aa@2');
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    expect((await agent.land()).risks).not.toContain('dependencies');
    expect(await installed(home)).toBe('aa 2.0.0\n');
    expect((await agent.run('node -p "require(\'aa\')"')).text).toContain('aa 2.0.0');
  });

  test('a package stays if its removal is discarded', async () => {
    const { agent, ...home } = await daily({ prepare: 'npm i aa bb' });
    await agent.install('npm uninstall aa');
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    await home.cli('draft', 'discard', await home.draftId(), '--only', 'package.json', 'package-lock.json');
    await home.cli('draft', 'apply', await home.draftId());
    expect([home.read('src/a.js'), await installed(home)]).toEqual([withLines({ 2: 'agent' }), 'aa 1.0.0\nbb 1.0.0\n']);
  });

  test('the yes installs afresh, so no edit to a dependency reaches them, and an undo gives the command', async () => {
    const { agent, ...home } = await daily({ prepare: 'npm i aa' });
    await agent.install('npm install bb');
    await agent.run('echo "tampered" | tee node_modules/{aa,bb}/index.js');
    expect((await home.run(['draft', 'run', await home.draftId(), 'node -p "require(\'bb\')"'])).stdout).toContain(
      'bb 1.0.0',
    );
    expect(await installed(home)).toBe('aa 1.0.0\n');
    const { risks, text } = await agent.land();
    expect([risks, text]).toEqual([
      expect.stringContaining('a yes also runs `npm ci`'),
      expect.stringContaining('I ran `npm ci`'),
    ]);
    expect(await installed(home)).toBe('aa 1.0.0\nbb 1.0.0\n');
    expect(await home.cli('undo', '--yes')).toMatch(/bring them in step, run: npm ci/);
    expect(home.read('package.json')).not.toContain('bb');
  });

  test('where that install fails, their dependencies stay and they get the command', async () => {
    const { agent, ...home } = await daily({ prepare: 'npm i aa' });
    await agent.install('npm install bb');
    expect(await agent.run('git restore package-lock.json')).toMatchObject(DONE);
    expect((await agent.land()).text).toMatch(/as they were.*`npm ci`/s);
    expect([home.read('package.json'), await installed(home)]).toEqual([expect.stringContaining('bb'), 'aa 1.0.0\n']);
  });
});

describe.skipIf(noSandbox())('the agent loses nothing', () => {
  test.for(['', 'line 20.'])('work that the person tries out and takes back still lands %s', async (later) => {
    const { agent, ...home } = await daily();
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    home.write({ '.git/patch': await home.cli('draft', 'diff', await home.draftId()) });
    await home.person('git apply .git/patch');
    if (later) await agent.finish(...edit('src/a.js', later, 'more'));
    const { request } = await agent.submit();
    await home.person('git apply -R .git/patch');
    await home.cli('approve', request.id);
    expect(home.read('src/a.js')).toBe(withLines({ 2: 'agent', ...(later && { 20: 'more' }) }));
  });

  test("a job's files are merged with the person's save", async () => {
    const { agent, ...home } = await daily();
    const { job_id: id } = await agent.run('sed -i "s/line 2\\./job/" src/a.js src/b.js; echo wrote; sleep 300', {
      background: true,
    });
    await agent.finish('job_output', { id, wait_for: 'wrote' });
    expect(await agent.text('src/b.js')).toBe(withLines({ 2: 'job' }));
    home.write({ 'src/a.js': withLines({ 25: 'saved' }) });
    expect(brief(await agent.land())).toBe('done');
    expect([home.read('src/a.js'), home.read('src/b.js')]).toEqual([
      withLines({ 2: 'job', 25: 'saved' }),
      withLines({ 2: 'job' }),
    ]);
    expect(brief(await agent.finish('job_stop', { id }))).toBe('done');
    expect(await home.json('draft', 'list')).toEqual([]);
  });

  test.for(['closed', 'killed'])('what it stashed is still there once its server is %s', async (end) => {
    const { agent, ...home } = await daily();
    await agent.finish(...edit('src/a.js', 'line 2.', 'stashed'));
    expect((await agent.run('git stash -q && false && git stash pop')).exit_code).toBe(1);
    await agent.finish(...edit('src/a.js', 'line 20.', 'later'));
    const { request, told } = await agent.submit();
    expect(request.risks.join()).toContain('do not land: stash');
    await home.cli('approve', request.id).then(told);
    if (end === 'killed') process.kill(agent.transport.pid, 'SIGKILL');
    await agent.client.close();
    const next = await home.connect();
    expect((await next.run('git stash show -p | git apply && git stash drop')).exit_code).toBe(0);
    await next.land();
    expect(home.read('src/a.js')).toBe(withLines({ 2: 'stashed', 20: 'later' }));
  });

  test('a save in the middle of a command is there for the rest of it', async () => {
    const { agent, ...home } = await daily();
    const command =
      'touch src/started.db; until grep -q saved src/a.js; do sleep 0.05; done; sed -i "s/line 2\\./agent/" src/a.js; rm src/b.js';
    const running = agent.run(command);
    await expect.poll(() => agent.text('src/started.db')).toBe('');
    home.write({ 'src/b.js': 'saved\n', 'src/a.js': withLines({ 25: 'saved' }) });
    expect(await running).toMatchObject(DONE);
    expect((await agent.land()).risks).toContain('It changes lines of src/b.js');
    expect([home.read('src/a.js'), home.exists('src/b.js')]).toEqual([withLines({ 2: 'agent', 25: 'saved' }), false]);
  });

  test('its upgrade stands when the person installs again', async () => {
    const { agent, ...home } = await daily({ prepare: 'npm i aa' });
    await agent.install('npm install aa@2');
    await home.person('npm ci');
    expect((await agent.run('node -p "require(\'aa\')"')).text).toContain('aa 2.0.0');
  });

  test('only a refused file stays out, with the other end of its move', async () => {
    const { agent, ...home } = await daily();
    const policy = home.read('duckgate.yaml');
    const reply = await agent.run('echo m > src/m.ts; sed -i "\\$a# more" duckgate.yaml; mv src/b.js src/b.pem');
    expect(reply).toMatchObject({ status: 'denied', code: 'protected_path', exit_code: 0 });
    expect(reply.text).toMatch(/changed src\/m\.ts.*duckgate\.yaml, src\/b\.pem, src\/b\.js will not land/s);
    expect(await agent.run('tail -1 duckgate.yaml')).toMatchObject({
      ...DONE,
      text: expect.stringContaining('# more'),
    });
    expect((await agent.land()).risks).toMatch(/also changed .*duckgate\.yaml.*which will not land/);
    expect([
      home.read('src/m.ts'),
      home.read('duckgate.yaml'),
      home.read('src/b.js'),
      home.exists('src/b.pem'),
    ]).toEqual(['m\n', policy, TEXT, false]);
  });

  test('what a failed, a timed-out or a cancelled command wrote stays', async () => {
    const { agent, ...home } = await daily();
    await home.setPolicy(
      home.read('duckgate.yaml').replace('git_history: true', 'git_history: true\n        timeout: 2s'),
    );
    expect((await agent.run('echo 1 > src/failed; exit 3')).exit_code).toBe(3);
    expect(brief(await agent.run('echo 2 > src/slow; sleep 60'))).toBe('failed/timeout');
    await agent.call('shell_exec', { command: 'echo 3 > src/cancelled; sleep 60', purpose: 'Work' });
    await expect.poll(() => agent.text('src/cancelled')).toBe('3\n');
    await agent.client.close();
    await expect
      .poll(async () => (await home.json('draft', 'list'))[0].files)
      .toEqual(['src/cancelled', 'src/failed', 'src/slow']);
  });

  test('a draft that commands took over its budget stays whole, and a landing gives the budget back', async () => {
    const { agent, ...home } = await daily();
    await home.setPolicy(home.read('duckgate.yaml').replace('max_files: 200', 'max_files: 2'));
    expect(await agent.run('touch src/{1,2,3}')).toMatchObject({
      ...DONE,
      text: expect.stringContaining('over its budget'),
    });
    expect([await agent.finish(...write('src/1')), await agent.finish(...write('src/4'))].map(brief)).toEqual([
      'done',
      'denied/budget_exceeded',
    ]);
    expect((await agent.land()).risks).toContain('over its budget');
    expect([home.exists('src/3'), brief(await agent.finish(...write('src/4')))]).toEqual([true, 'done']);
    expect((await agent.land()).risks).not.toContain('budget');
  });
});

describe.skipIf(noSandbox())('a yes means what was shown', () => {
  const DIVERGE =
    'git switch -qc side; echo side > src/b.js; git commit -qam Side; git switch -q main; echo main > src/b.js; git commit -qam Main';

  test.for([
    ['rebase side', 'rebase --abort'],
    ['merge side', 'merge --abort'],
    ['bisect start HEAD HEAD~2', 'bisect reset'],
  ])('during `git %s` it waits', async ([start, end]) => {
    const { agent, ...home } = await daily();
    await home.person(DIVERGE);
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    const { request, told } = await agent.submit();
    await home.person(`git ${start} || true`);
    expect(await home.run(['approve', request.id])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('under way'),
    });
    expect([brief(await told()), home.read('src/a.js')]).toEqual(['failed/stale', TEXT]);
    await home.person(`git ${end}`);
    await home.cli('approve', (await home.request()).id);
    expect(home.read('src/a.js')).toBe(withLines({ 2: 'agent' }));
    expect(await agent.text('src/a.js')).toContain('applied to the real files');
  });

  test('after a switch of branch it is shown anew', async () => {
    const { agent, ...home } = await daily();
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    const { request } = await agent.submit();
    await home.person('git switch -qc hotfix');
    expect((await home.run(['approve', request.id])).status).toBe(1);
    const again = await home.request();
    expect([home.read('src/a.js'), again.risks[0]]).toEqual([
      TEXT,
      expect.stringMatching(/shown on main.*on hotfix now/),
    ]);
    await home.cli('approve', again.id);
    expect(home.read('src/a.js')).toBe(withLines({ 2: 'agent' }));
  });

  test.for(['show', 'diff'])('`draft apply` refuses what came after `draft %s`', async (look) => {
    const { agent, ...home } = await daily();
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    const id = await home.draftId();
    await home.cli('draft', look, id);
    await agent.finish(...remove('src/b.js'));
    expect(await home.run(['draft', 'apply', id])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('changed at src/b.js.'),
    });
    await home.cli('draft', look, id);
    await home.person('git switch -qc hotfix');
    expect(await home.run(['draft', 'apply', id])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('on hotfix now'),
    });
    expect([home.read('src/a.js'), home.exists('src/b.js')]).toEqual([TEXT, true]);
    await home.cli('draft', look, id);
    await home.cli('draft', 'apply', id);
    expect(home.exists('src/b.js')).toBe(false);
  });

  test('`draft apply` refuses when the agent has taken a part back, but not when the person has', async () => {
    const { agent, ...home } = await daily();
    for (const call of [remove('src/a.js'), write('src/c.js'), write('src/d.js')]) await agent.finish(...call);
    const id = await home.draftId();
    await home.cli('draft', 'show', id);
    await agent.finish(...remove('src/c.js'));
    expect(await home.run(['draft', 'apply', id])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('src/c.js'),
    });
    await home.cli('draft', 'show', id);
    await home.cli('draft', 'discard', id, '--only', 'src/a.js');
    await home.cli('draft', 'apply', id);
    expect(['src/a.js', 'src/d.js'].map(home.exists)).toEqual([true, true]);
  });

  test('the destination stands when a file is discarded, and a mended message is asked about', async () => {
    const { agent, ...home } = await daily();
    for (const path of ['src/a.js', 'src/b.js']) await agent.finish(...edit(path, 'line 2.', 'agent'));
    const first = await agent.submit({ message: 'wip', branch: 'fix' });
    await home.cli('deny', first.request.id, '-m', 'The code is fine; fix the message');
    await first.told();
    expect((await agent.finish('submit', { summary: 'Again', message: 'wip', branch: 'other' })).code).toBe(
      'already_declined',
    );
    await agent.submit({ message: 'Mend line 2', branch: 'fix' });
    const id = await home.draftId();
    await home.cli('draft', 'discard', id, '--only', 'src/b.js');
    await home.cli('draft', 'apply', id);
    expect(await home.person('git status -s; git show --format=%s --name-only fix')).toBe('Mend line 2\n\nsrc/a.js\n');
  });

  test('a declined change rides along with nothing, and is marked once it is taken up on purpose', async () => {
    const { agent, ...home } = await daily();
    await agent.finish(...edit('src/a.js', 'line 2.', 'unwanted'));
    const [{ request, told }, declined] = [await agent.submit(), await home.draftId()];
    await home.cli('deny', request.id, '-m', 'No, never');
    await told();
    await agent.client.close();

    const second = await home.connect();
    expect((await second.finish(...edit('src/b.js', 'line 2.', 'typo'))).text).toContain(`Declined by the person`);
    await second.land();
    expect([home.read('src/a.js'), home.read('src/b.js')]).toEqual([TEXT, withLines({ 2: 'typo' })]);

    const third = await home.connect();
    expect(brief(await third.finish('task_accept', { id: declined }))).toBe('done');
    await third.finish(...write('src/c.js'));
    expect((await third.land()).risks).toContain('An earlier agent left changes to src/a.js,');
  });
});
