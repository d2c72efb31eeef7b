import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { CLI, project } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';

test.for([
  ['under run', {}, ['.env: No such file', 'all 7 ducks are counted'], 'run claude'],
  ['through MCP alone', { DUCKGATE_SANDBOX: 'none' }, ['← done', '.env is off limits'], 'init --client claude'],
])('with no terminal, the demo plays scripted answers, and tells the whole story %s', async ([, env, work, next]) => {
  const output = await (await project({ env })).cli('demo');
  const story = [
    'scripted answers',
    ...work,
    '+    total += family.parents',
    'applied to the real files',
    'May I edit package.json?',
    '← declined',
    next,
  ];
  const places = story.map((part) => output.indexOf(part));
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
  expect(output.match(/\(scripted answer\)/g)).toHaveLength(2);
  expect(output).not.toContain('not-for-agents');
});

describe.skipIf(missing('tmux'))('in a terminal', () => {
  test('the demo follows what the person answers', async () => {
    const screen = terminal(await project(), ['demo', '--lang', 'ja']);
    for (const [question, answer] of [
      ['反映しても', 'n'],
      ['編集しても', 'はい'],
    ]) {
      await screen.shows(new RegExp(`${question}[\\s\\S]*どうしますか？ \\[[a-z/]+\\]$`));
      screen.enter(answer);
    }
    await screen.shows('[exit 0]');
    expect(screen.screen()).toMatch(
      /何も反映していません[\s\S]*package\.json を変更しました[\s\S]*下書きに置いておきます/,
    );
  });
});

test('the library example runs', () => {
  const run = (input) => execFileSync(process.execPath, ['examples/own-agent.mjs'], { input, encoding: 'utf8' });
  expect(run('y\n')).toMatch(/fs_read: denied[\s\S]*fs_write: done/);
  expect(run('')).toContain('fs_write: declined');
});

describe('shell completion', () => {
  const CASES = [
    ['po', ['policy']],
    ['policy ac', ['accept']],
    ['--lang ja log ver', ['verify']],
    ['serve --mode s', ['standard', 'strict']],
    ['approve abc --gr', ['--grant']],
  ];
  const script = (shell) => execFileSync(process.execPath, [CLI, 'completion', shell], { encoding: 'utf8' });
  const words = (output) =>
    output
      .split('\n')
      .flatMap((line) => line.split('\t')[0] || [])
      .sort();

  test('works in bash', () => {
    const completing = `${script('bash')}\nCOMP_WORDS=(duckgate "$@"); COMP_CWORD=$#; _duckgate; printf '%s\\n' "\${COMPREPLY[@]}"`;
    for (const [typed, expected] of CASES) {
      expect(
        words(execFileSync('bash', ['-c', completing, 'bash', ...typed.split(' ')], { encoding: 'utf8' })),
      ).toEqual(expected);
    }
  });

  test.skipIf(missing('zsh') || missing('tmux'))('works in zsh', async () => {
    const home = await project({ files: { 'completion.zsh': script('zsh') } });
    const zsh = terminal(home, ['-f'], { program: ['zsh'] });
    zsh.enter('source ./completion.zsh; echo $((6 * 7))');
    await zsh.shows(/\b42$/m);
    zsh.press('duckgate pol', 'Tab', 'a', 'Tab', '--lang j', 'Tab');
    await zsh.shows('duckgate policy accept --lang ja');
  });

  test.skipIf(missing('fish'))('works in fish', () => {
    const completing = `${script('fish')}\ncomplete -C "duckgate $argv"`;
    for (const [typed, expected] of CASES) {
      expect(words(execFileSync('fish', ['--no-config', '-c', completing, '--', typed], { encoding: 'utf8' }))).toEqual(
        expected,
      );
    }
  });
});
