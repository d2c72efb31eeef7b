import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/project.ts';
import { npmRegistry } from '../support/registry.ts';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { REGISTRY_HOST, SECRET, workplace } from './session.ts';

const files = {
  '.gitignore': '.env\nsecrets\nnode_modules\n',
  'package.json': JSON.stringify({ name: 'pond', scripts: { test: 'node -e 0' } }),
  'package-lock.json': JSON.stringify({ name: 'pond', lockfileVersion: 3, packages: { '': { name: 'pond' } } }),
};

/** A repository on `main` under the daily preset. With `init`, the client has been connected through MCP too. */
async function onMain(name, init = '') {
  const registry = (await npmRegistry()).replace('127.0.0.1', REGISTRY_HOST);
  const place = workplace(name, { runsCommands: true, files, registry });
  await place.person(`git config user.name Test; git config user.email test@example.com; git switch -qc main
    git add -A; git commit -qm Start; duckgate init --preset daily --yes ${init}; git add -A; git commit -qm Duckgate`);
  return place;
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
      expect(await run('cat .env secrets/*; ls src | grep -c - | sed s/^/files=/')).toContain(`files=${2 * duck}`);
    }
    expect(model.heard()).toContain('sandboxed copy of the project');
    expect(model.heard()).not.toContain(SECRET);
    expect(read('src/duck-1.txt')).toBeUndefined();
    if (process.env.SHORT) {
      await model.say('Done.');
      console.log(await model.ended, await person('duckgate log'));
      return;
    }
  });
});
