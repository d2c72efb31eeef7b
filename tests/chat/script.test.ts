import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { POLICY, setUp, writing } from './fixture.ts';
import { calling } from './scripted-model.ts';

test('A6.1 with -p and no terminal, piped input never approves: the inbox answers', async () => {
  const chat = await setUp([writing('src/a.txt'), writing('src/b.txt'), 'Only a.\x1b[2J'], { args: ['--yes'] });
  const running = chat.once('/mode trusted', { input: 'y\ny\ny\n' });
  const first = await chat.request();
  expect(chat.exists('src')).toBe(false);
  await chat.cli('approve', first.id);
  await chat.cli('deny', (await chat.request()).id);

  const { status, stdout, stderr } = await running;
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Only a\.\\e\[2J\nThat's fine/);
  expect(stderr).toContain(`duckgate approve ${first.id}`);
  expect([chat.exists('src/a.txt'), chat.exists('src/b.txt')]).toEqual([true, false]);
});

test.each([
  [{ channels: ['client'] }, 'there is no terminal'],
  [{ expire: '1s' }, "I didn't hear back"],
])('A6.3 with approval %j and nobody there, nothing runs and the turn ends', async (approval, reason) => {
  const chat = await setUp([writing('src/a.txt')], { policy: { ...POLICY, approval } });
  expect(await chat.once('write')).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
  expect(chat.exists('src')).toBe(false);
});

test('a model that repeats a denied call, or never ends, is stopped', async () => {
  const replies = [...Array(3).fill(writing('README.md')), ...Array(101).fill(calling('fs_list', {}))];
  const chat = await setUp(replies);
  expect(await chat.once('write')).toMatchObject({ status: 1, stderr: expect.stringContaining('the same wall') });
  expect(await chat.once('look')).toMatchObject({ status: 1, stderr: expect.stringContaining('100 steps') });
  expect(replies).toHaveLength(1);
});

test('whatever is missing at the start, it says what to do next', async () => {
  const chat = await setUp([], { accept: false });
  const complaint = async (args, options) => {
    const { status, stderr } = await chat.run(args, options);
    expect(status).toBe(1);
    return stderr;
  };
  const once = [...chat.command, '-p', 'hi'];
  expect(await complaint(['chat'])).toMatch(/--base-url[\s\S]*--provider anthropic[\s\S]*DUCKGATE_MODEL/);
  expect(await complaint(['chat', '--model', 'm', '--lang', 'ja'])).toContain('--base-url で接続先を指定');
  expect(await complaint([...once, '--base-url', 'localhost:1'])).toContain('should look like');
  expect(await complaint(chat.command)).toContain('chat -p');
  expect(await complaint(once, { cwd: scratch() })).toContain('duckgate init');
  expect(await complaint([...once, '--yes'])).toContain('duckgate policy accept');
  expect(await complaint([...once, '--trust-policy', '--role-model', 'wroker=m'])).toContain('worker');
  expect(chat.model.requests).toEqual([]);

  chat.model.stop();
  expect(await complaint([...once, '--trust-policy'])).toContain("can't reach the model");
});

/** Makes Node write down each module and bundle that it loads. `sources` gives what the bundler put into those. */
function moduleRecorder() {
  const folder = scratch({
    'hooks.mjs': `import { appendFileSync } from 'node:fs';
      export function load(url, context, next) {
        appendFileSync(new URL('loaded', import.meta.url), url + '\\n');
        return next(url, context);
      }`,
    'register.mjs': `import { appendFileSync } from 'node:fs';
      import { register } from 'node:module';
      import { pathToFileURL } from 'node:url';
      import vm from 'node:vm';
      register('./hooks.mjs', import.meta.url);
      vm.Script = class extends vm.Script {
        constructor(source, options) {
          super(source, options);
          appendFileSync(new URL('loaded', import.meta.url), pathToFileURL(options.filename) + '\\n');
        }
      };`,
  });
  const sources = () =>
    readFileSync(join(folder, 'loaded'), 'utf8')
      .split('\n')
      .filter((url) => url.startsWith('file:'))
      .flatMap((url) => readFileSync(fileURLToPath(url), 'utf8').match(/^\/\/ \S+$|"[^"\s]+"(?=\()/gm) ?? [])
      .join('\n');
  return { env: { NODE_OPTIONS: `--import=${pathToFileURL(join(folder, 'register.mjs'))}` }, sources };
}

test('serve loads nothing of the chat or the AI SDK', async () => {
  const parts = [/src\/chat\//, /src\/messages\/chat/, /node_modules\/ai\//, /node_modules\/@ai-sdk\//];
  const [serving, chatting] = [moduleRecorder(), moduleRecorder()];
  const agent = await (await project({ policy: POLICY })).connect({ env: serving.env });
  expect((await agent.call('fs_list')).status).toBe('done');
  await (await setUp(['Hello.'])).once('hi', { env: chatting.env });

  expect(serving.sources()).toContain('src/gate/route.ts');
  for (const part of parts) {
    expect(chatting.sources()).toMatch(part);
    expect(serving.sources()).not.toMatch(part);
  }
});
