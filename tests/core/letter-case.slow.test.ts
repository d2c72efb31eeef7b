import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { anyCommand, gated, noSandbox, project } from '../sandbox/gated.ts';
import { git } from '../sandbox/world.ts';
import { canMountCaseless, INSTALL_FUSE, mountCaseless } from '../support/caseless.mjs';
import { unavailable } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { batch, brief, edit, move, read, snapshot, write } from './support.ts';

const FILES = {
  'src/button.ts': 'button\n',
  'src/lib/a.ts': 'a\n',
  'src/.env': 'TOKEN=1\n',
  'dist/app.js': 'built\n',
  '.gitignore': 'dist\n.env\n',
};
// GNU mv takes the two names for one file. That of macOS just renames.
const renaming = (...pairs) => pairs.map(([from, to]) => `node -e "fs.renameSync('${from}', '${to}')"`).join(' && ');

describe.skipIf(noSandbox() || unavailable(canMountCaseless(), 'FUSE', INSTALL_FUSE))(
  'where letter case is ignored',
  () => {
    let mount;
    beforeAll(async () => {
      mount = await mountCaseless();
    });
    afterAll(() => mount.unmount());

    /** The state folder ignores case on macOS, and does not under WSL. */
    async function start(mode, state) {
      const elsewhere = scratch();
      vi.stubEnv('SCRATCH_FOLDER', mount.folder);
      const policy = anyCommand({}, { mode }).replace(
        'allowed_tools:\n',
        'allowed_tools:\n  - { name: git, allowed_operations: [status, commit, branch] }\n',
      );
      const [root, beside] = [project(FILES, policy), scratch()];
      vi.unstubAllEnvs();
      for (const [key, value] of [
        ['user.name', 'Test'],
        ['user.email', 'test@example.test'],
      ])
        git(root, 'config', key, value);
      git(root, 'switch', '-qc', 'work');
      return gated(root, { state: state === 'as on macOS' ? beside : elsewhere });
    }

    const WAYS = {
      fs_move: [move('src/button.ts', 'src/Button.ts'), move('src/lib', 'src/Lib')],
      'a command': [
        [
          'shell_exec',
          {
            command: renaming(
              ['src/button.ts', 'src/Button.ts'],
              ['src/lib', 'src/Lib'],
              ['dist/app.js', 'dist/App.js'],
            ),
            purpose: 'Rename',
          },
        ],
      ],
    };
    const CASES = ['trusted', 'draft'].flatMap((mode) =>
      ['as on macOS', 'as under WSL'].flatMap((state) => Object.keys(WAYS).map((way) => [way, mode, state])),
    );

    test.for(CASES)(
      '%s renames a file and a folder by case alone, in %s mode, %s; a commit and undo follow',
      async ([way, mode, state]) => {
        const gate = await start(mode, state);
        const before = snapshot(gate.root, 'src');
        for (const call of WAYS[way]) {
          const outcome = await gate.finish(...call);
          expect(outcome.status, outcome.text).toBe('done');
        }
        expect((await gate.call('fs_list', { path: 'src', depth: 2 })).text).toMatch(
          /^src\/Button.ts\nsrc\/Lib\/\nsrc\/Lib\/a.ts(\n\[|$)/,
        );
        expect((await gate.run('ls src src/Lib | xargs')).text).toContain('src: Button.ts Lib src/Lib: a.ts');

        gate.willAnswer('y');
        const message = 'Rename';
        const committed = await (mode === 'draft'
          ? gate.finish('submit', { summary: message, message })
          : gate.finish('git', { operation: 'commit', message, purpose: message }));
        expect(committed.status, committed.text).toBe('done');
        expect(snapshot(gate.root, 'src')).toEqual({
          'src/.env': before['src/.env'],
          'src/Button.ts': '644 button\n',
          'src/Lib': '755',
          'src/Lib/a.ts': '644 a\n',
        });
        expect(readdirSync(`${gate.root}/dist`)).toEqual([way === 'fs_move' || mode === 'draft' ? 'app.js' : 'App.js']);
        expect(git(gate.root, 'ls-tree', '-r', '--name-only', 'HEAD', 'src'), committed.text).toBe(
          'src/Button.ts\nsrc/Lib/a.ts\n',
        );

        for (const _ of mode === 'draft' ? [1] : WAYS[way]) gate.cli('undo', '--yes');
        expect(snapshot(gate.root, 'src')).toEqual(before);
      },
    );

    test.for(['trusted', 'draft'])(
      'in %s mode, another spelling is the same file, and hides from no rule',
      async (mode) => {
        const gate = await start(mode, 'as under WSL');
        expect((await gate.call(...edit('src/BUTTON.ts', 'button', 'edited'))).text).toContain('src/button.ts');
        await gate.call(...write('src/New.ts', 'first\n'));
        await gate.call(...write('src/new.ts', 'second\n'));
        expect((await gate.call(...read('SRC/New.ts'))).text).toContain('second');
        expect(brief(await gate.call(...batch(write('src/one.ts'), write('src/One.ts'))))).toBe(
          'failed/already_exists',
        );
        expect(brief(await gate.call(...move('src/New.ts', 'src/Button.ts')))).toBe('failed/already_exists');

        expect(brief(await gate.call(...read('src/.ENV')))).toBe('denied/denied_path');
        const { text } = await gate.run('cat src/.ENV SRC/.env .GIT/config; ls src | xargs');
        expect(text).toMatch(/New.ts button.ts lib|button.ts lib New.ts/);
        expect(text).not.toMatch(/TOKEN|example.test/);
      },
    );
  },
);
