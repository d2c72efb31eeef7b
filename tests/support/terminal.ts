import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './project.ts';
import { scratch } from './scratch.ts';

/** Runs `duckgate ARGS`, or another `program`, in a real terminal, on a tmux server of its own. */
export function terminal({ root, env }, args, { columns = 100, rows = 50, program = [process.execPath, CLI] } = {}) {
  const socket = join(scratch(), 'tmux');
  const tmux = (...words) =>
    execFileSync('tmux', ['-u', '-S', socket, '-f', '/dev/null', ...words], { env, encoding: 'utf8' });
  const script = '"$@"; echo "[exit $?]"; exec cat';
  tmux(
    'new-session',
    '-d',
    '-x',
    `${columns}`,
    '-y',
    `${rows}`,
    '-c',
    root,
    'sh',
    '-c',
    script,
    'sh',
    ...program,
    ...args,
  );
  onTestFinished(() => void tmux('kill-server'));

  const screen = (...flags) => tmux('capture-pane', '-p', '-S', '-', ...flags).trimEnd();
  return {
    tmux,
    screen,
    /** Waits until the screen holds `wanted`. */
    shows: (wanted) => expect.poll(screen).toMatch(wanted),
    press: (...keys) => tmux('send-keys', ...keys),
    /** Types a line and enters it. */
    enter(line) {
      if (line) tmux('send-keys', '-l', '--', line);
      tmux('send-keys', 'Enter');
    },
  };
}
