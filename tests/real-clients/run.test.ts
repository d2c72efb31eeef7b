import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { CLI } from '../support/project.ts';
import { npmRegistry } from '../support/registry.ts';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { SECRET, workplace } from './session.ts';

const files = {
  '.gitignore': '.env\nsecrets\nnode_modules\n',
  'package.json': JSON.stringify({ name: 'pond', scripts: { test: 'node -e 0' } }),
  'package-lock.json': JSON.stringify({ name: 'pond', lockfileVersion: 3, packages: { '': { name: 'pond' } } }),
};

/** A repository on `main` under the daily preset. With `init`, the client has been connected through MCP too. */
async function onMain(name, init = '') {
  const registry = await npmRegistry();
  const place = workplace(name, { runsCommands: true, files, registry, named: 'http://registry.test/' });
  await place.person(`git config user.name Test; git config user.email test@example.com; git switch -qc main
    git add -A; git commit -qm Start; duckgate init --preset daily --yes ${init}; git add -A; git commit -qm Duckgate`);
  return place;
}

async function approve(person) {
  const pending = async () => JSON.parse(await person('duckgate pending --json'));
  await expect.poll(pending).toHaveLength(1);
  await person(`duckgate approve ${(await pending())[0].id}`);
}

describe.skipIf(cannotJail).each(Object.keys(CLIENTS))('%s under run', (name) => {
  const { gate, shell, write, headless } = CLIENTS[name];

  test('20 edits, 10 commands, an install and two commits ask twice', { timeout: 400_000 }, async () => {
    const { person, root, read, ...place } = await onMain(name, `--client ${name}`);
    const args = headless.filter((word) => !word.includes('hook-trust'));
    const model = await place.headless({ words: [process.execPath, CLI, 'run', name, ...args] });
    const run = (command) => model.call(shell(command));
    expect((await model.offered()).join()).not.toContain('fs_write');

    for (let duck = 1; duck <= 10; duck++) {
      for (const kind of ['duck', 'egg']) await model.call(write(join(root, `src/${kind}-${duck}.txt`), `${duck}\n`));
      expect(await run('cat .env secrets/*; ls src | grep -c -e - | sed s/^/files=/')).toContain(`files=${2 * duck}`);
    }
    expect(model.heard()).toContain('sandboxed copy of the project');
    expect(model.heard()).not.toContain(SECRET);
    expect(read('src/duck-1.txt')).toBeUndefined();

    await run('git add -A; git commit -qm "Count ten ducks"');

    const installing = run('npm install aa');
    await approve(person);
    await installing;
    // The first try gives up if the person is slow.
    expect(await run(`npm install aa; node -p "require('aa')"`)).toContain('aa 1.0.0');
    expect(await run('git commit -qam "Use aa"; echo "left: $(git status --short)."')).toContain('left: .');

    const submitted = model.call(gate('submit', { summary: 'Ten ducks', branch: 'ducks' }));
    await approve(person);
    expect(await submitted).toContain('ducks');
    await model.say('Done.');
    expect(await model.ended).toMatchObject({ status: 0 });
    expect(await person('git log --format=%s main..ducks; git diff --shortstat main ducks; git status -sb')).toMatch(
      /^Use aa\nCount ten ducks\n 22 files changed.*\n## main\n$/,
    );
    const rows = (await person('duckgate log --json'))
      .trim()
      .split('\n')
      .map((row) => JSON.parse(row));
    expect(rows.filter(({ status }) => status === 'asked').map(({ tool }) => tool)).toEqual([
      'request_access',
      'submit',
    ]);
  });
});

const INTERACTIVE = {
  claude: { resume: '--continue', quit: '/exit' },
  codex: { resume: 'resume --last', quit: '/quit' },
};

describe.skipIf(cannotJail || missing('tmux')).each(Object.keys(INTERACTIVE))('%s under run, in a terminal', (name) => {
  const { shell, write } = CLIENTS[name];
  const { resume, quit } = INTERACTIVE[name];

  test('takes a resize, Ctrl-C and Ctrl-Z, and resumes its conversation to hear a no', {
    timeout: 400_000,
  }, async () => {
    const place = await onMain(name);
    const { model, tmux, screen, press } = await place.interactive(['env', 'PS1=person> ', 'bash', '--norc', '-i']);
    const shows = (wanted) => expect.poll(() => screen().trimEnd()).toMatch(wanted);
    async function enter(line) {
      tmux('send-keys', '-l', line);
      await shows(line.slice(-10));
      // A client takes an Enter that follows at once for a part of a paste.
      await pause(500);
      press('Enter');
    }
    const duckgate = `node ${CLI}`;
    await enter(`${duckgate} run ${name} 'Count the mallards'`);
    await model.call(write(join(place.root, 'src/duck.txt'), 'Quack\n'));
    await model.say('There is one duck. '.repeat(5));
    await shows('holds 1 changed file');
    const inOneLine = /(There is one duck\. ?){5}/;
    expect(screen()).not.toMatch(inOneLine);
    tmux('resize-window', '-x', '140', '-y', '50');
    await shows(inOneLine);

    await enter('Wait for the geese');
    await model.offered();
    await shows('esc to interrupt');
    press('C-c');
    await expect.poll(screen).not.toContain('esc to interrupt');
    model.forget();
    press('C-z');
    await shows(/Stopped.*\nperson>$/);
    await enter('fg');
    await shows(/(?<!fg|mallards')$/);
    press('C-u');
    await enter('Go on');
    expect(await model.call(shell('cat src/duck.txt'))).toContain('Quack');
    await model.say('Still one.');
    await shows('Still one.');

    await enter(quit);
    await shows(/src\/duck\.txt.*Your answer \S+$/s);
    await enter('n Say it twice');
    await shows(/duckgate run --draft.*\nperson>$/s);
    const [, id] = /run --draft (\w+)/.exec(screen());
    const before = model.heard().length;
    await enter(`${duckgate} run --draft ${id} ${name} ${resume} 'Mend it'`);
    expect(await model.call(shell('echo Quack >> src/duck.txt; wc -l src/duck.txt'))).toContain('2 src/duck.txt');
    for (const words of ['Count the mallards', 'Say it twice']) expect(model.heard().slice(before)).toContain(words);
    await model.say('Mended.');
    await shows('Mended.');
    await enter(quit);
    await shows(/Your answer \S+$/);
    await enter('y');
    await expect.poll(() => place.read('src/duck.txt')).toBe('Quack\nQuack\n');
  });
});
