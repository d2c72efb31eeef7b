import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { CLI } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { runPolicy, runProject } from './support.ts';

const AGENT = `
echo quack > src/b.js
trap 'echo "interrupted $((++count))"' INT
(trap '' INT; trap 'echo "size $(stty size < /dev/tty)"' WINCH; while sleep 0.1; do :; done) &
echo "agent $((6 * 7))"
until [[ $line == quit ]]; do read line && eval "echo $line"; done
exit 3`;

/** The person's shell, in which they have started the agent. */
async function started(options = {}) {
  const home = await runProject({ files: { 'src/agent.sh': AGENT }, ...options });
  const shell = terminal(home, [], { program: ['env', 'PS1=person> ', 'bash', '--norc', '-i'] });
  shell.enter(`${process.execPath} ${CLI} run bash src/agent.sh`);
  await shell.shows('agent 42');
  return { home, shell };
}

const childOf = (pid) => Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'), 10);

async function answer(shell, prompt, line) {
  await shell.shows(prompt);
  shell.enter(line);
}

describe.skipIf(noSandbox() || missing('tmux'))('duckgate run in a terminal', () => {
  test('the agent gets Ctrl-C, a resize and Ctrl-Z, and its work is reviewed right there', async () => {
    const { home, shell } = await started();
    const [link] = /http:\S+/.exec(shell.screen('-J'));
    expect((await fetch(link)).status).toBe(200);
    shell.press('C-c');
    await shell.shows('interrupted 1');
    shell.tmux('resize-window', '-x', '120', '-y', '45');
    await shell.shows('size 45 120');
    for (const round of [1, 2]) {
      shell.press('C-z');
      await answer(shell, /Stopped.*\nperson>$/, `echo "outside $((${round}0 + 1))"`);
      await answer(shell, `outside ${round}1`, 'fg');
      await answer(shell, /fg\n.*agent.sh$/, `inside $((${round}0 + 2))`);
      await shell.shows(`inside ${round}2`);
    }
    shell.enter('quit');
    await answer(shell, /src\/b\.js.*Your answer \S+$/s, 'y');
    await answer(shell, /person>$/, 'echo "status $?"');
    await shell.shows('status 3');
    expect(home.read('src/b.js')).toBe('quack\n');
  });

  test('after Ctrl-Z, a process in a session of its own takes no keys, and goes on after fg', async () => {
    const reader = `setsid sh -c 'echo "agent $((6 * 7))"; read line; echo "took $line"' <&0 & wait`;
    const { shell } = await started({ files: { 'src/agent.sh': reader } });
    shell.press('C-z');
    await answer(shell, /Stopped.*\nperson>$/, 'echo "busy $((6 * 7))"; sleep 2');
    await answer(shell, 'busy 42', 'echo "outside $((6 * 7))"');
    await answer(shell, 'outside 42', 'fg');
    await answer(shell, /fg\n.*agent.sh$/, 'bread');
    await shell.shows('took bread');
  });

  test('after Ctrl-Z and bg, the keys stay with the shell until fg', async () => {
    const { shell } = await started();
    shell.press('C-z');
    await answer(shell, /Stopped.*\nperson>$/, 'bg; sleep 1; jobs; echo "slept $((6 * 7))"');
    await answer(shell, /&\n.*Stopped.*slept 42\nperson>$/s, 'echo "outside $((6 * 7))"');
    await answer(shell, 'outside 42\nperson>', 'fg');
    await answer(shell, /fg\n.*agent.sh$/, 'inside $((6 * 7))');
    await shell.shows('inside 42');
    shell.press('C-z');
    await shell.shows(/inside 42.*Stopped.*\nperson>$/s);
  });

  test('a waiting question rings the terminal, and one about the last changes is asked there', async () => {
    const tools = [{ name: 'fs_write', paths: ['src/asked.js'], ask: 'always' }];
    const { home, shell } = await started({ policy: runPolicy({ tools }) });
    shell.tmux('new-window', 'cat');
    const keys = (line) => shell.tmux('send-keys', '-t', ':0', line, 'Enter');
    keys(`$(call request_access '{"domains":["pond.test"],"purpose":"Look"}')`);
    await expect.poll(() => shell.tmux('display', '-p', '-t', ':0', '#{window_bell_flag}').trim()).toBe('1');
    await home.cli('deny', (await home.request()).id);
    shell.tmux('select-window', '-t', ':0');
    await answer(shell, 'declined', 'asked > src/asked.js');
    shell.enter('quit');
    await answer(shell, /asked\.js.*Your answer \[y\/n\/d\]$/s, 'y');
    await answer(shell, /Your answer \S+l\]$/, 'n Use tabs');
    await shell.shows('duckgate run --draft');
    expect(await home.drafts()).toMatchObject([{ declined: true, files: ['src/asked.js', 'src/b.js'] }]);
  });

  test('if the gate dies, the agent ends, the terminal is restored and the work is kept', async () => {
    const { home, shell } = await started();
    await expect.poll(home.drafts).toHaveLength(1);
    const modes = () => shell.tmux('display', '-p', '#{alternate_on} #{cursor_flag} #{mouse_any_flag}').trim();
    shell.enter(String.raw`-e '\\e[?1049h\\e[?25l\\e[?1000h'; stty raw -echo`);
    await expect.poll(modes).toBe('1 0 1');
    process.kill(childOf(childOf(shell.tmux('display', '-p', '#{pane_pid}').trim())), 'SIGKILL');
    await expect.poll(modes).toBe('0 1 0');
    shell.enter('stty -a | grep -c " icanon.* echo "; echo "back $((6 * 7))"');
    await shell.shows(/1\nback 42/);
    expect(await home.drafts()).toMatchObject([{ state: 'idle', files: ['src/b.js'] }]);
  });
});
