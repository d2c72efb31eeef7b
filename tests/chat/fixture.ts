import { expect } from 'vitest';
import { project } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { calling, scriptedModel } from './scripted-model.ts';

export const POLICY = {
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**'] },
    { name: 'fs_write', paths: ['src/**'] },
    { name: 'shell_exec', allowed_commands: ['node *'] },
  ],
};

/** Between them, both languages and both wire formats. */
export const SETUPS = [
  { lang: 'en', provider: 'openai' },
  { lang: 'ja', provider: 'anthropic' },
];

export const writing = (path, content = 'hello\n', text = '') =>
  calling('fs_write', { path, content, purpose: 'as asked' }, text);

/** A project, a scripted model, and the arguments that join them. */
export async function setUp(replies, { lang = 'en', provider = 'openai', args = [], ...options } = {}) {
  const [place, model] = await Promise.all([project({ policy: POLICY, ...options }), scriptedModel(replies)]);
  const command = [
    'chat',
    '--lang',
    lang,
    '--provider',
    provider,
    '--model',
    'scripted',
    '--base-url',
    model.url,
    ...args,
  ];
  return { ...place, model, command, once: (text, more) => place.run([...command, '-p', text], more) };
}

const QUESTION = /\[y\/n(\/a)?(\/d)?\]$/;

/** The same, with the chat running in a real terminal. */
export async function chatting(replies, options = {}) {
  const place = await setUp(replies, options);
  const window = terminal(place, place.command, options);
  let mark = 0;
  /** What has been printed since the last line was entered. */
  const latest = () => window.screen().slice(mark);
  const shows = (wanted) => expect.poll(latest).toMatch(wanted);

  async function enterAt(prompt, line) {
    await shows(prompt);
    mark = window.screen().length;
    window.enter(line);
  }

  /** Waits until it is the person's move, and gives what was printed meanwhile. */
  async function idle() {
    await shows(/\n\S* ?›$/);
    return latest();
  }

  return {
    ...{ ...place, window, shows, idle, enterAt },
    send: (line) => enterAt(/\n\S* ?›$/, line),
    answer: (line) => enterAt(QUESTION, line),
    async asked() {
      await shows(QUESTION);
      return latest();
    },
    questionCount: () => window.screen().match(/^── .* · (HIGH|LOW)_RISK/gm)?.length ?? 0,
  };
}
