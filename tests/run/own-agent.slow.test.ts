import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cannotRun } from '../network/world.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { startInternet } from '../support/internet.mjs';
import { CLI } from '../support/project.ts';
import { KEY, PACKAGES, runPolicy, runProject, shellOf } from './support.ts';

/** An agent on a provider's SDK, which knows nothing of Duckgate. Node 20's `fetch` has to be told of a proxy. */
const AGENT = `
globalThis.AI_SDK_LOG_WARNINGS = false;
const require = (await import('node:module')).createRequire('${join(PACKAGES, 'agent.js')}');
const [{ generateText, jsonSchema, stepCountIs }, undici] = [require('ai'), require('undici')];
undici.setGlobalDispatcher(new undici.EnvHttpProxyAgent());
const shell = {
  inputSchema: jsonSchema({ type: 'object', properties: { command: { type: 'string' } } }),
  execute: ({ command }) => String(require('node:child_process').execSync(command)),
};
const model = require('@ai-sdk/anthropic').createAnthropic({ baseURL: 'https://model.test/v1' })('scripted');
console.log((await generateText({ model, tools: { shell }, prompt: 'Go', stopWhen: stepCountIs(2) })).text);
`;

describe.skipIf(noSandbox() || cannotRun)('an agent that Duckgate does not know', () => {
  test('works through run, with a key that only its provider gets', async () => {
    const internet = await startInternet({ 'model.test': '203.0.113.1' });
    onTestFinished(internet.close);
    const heard = [];
    const replies = [
      { type: 'tool_use', id: 'call', name: 'shell', input: { command: 'echo quack > src/b.js; cat .env; env' } },
      { type: 'text', text: 'All done.' },
    ];
    const model = createServer(internet.tls, async (request, response) => {
      heard.push({ key: request.headers['x-api-key'], body: await text(request) });
      const usage = { input_tokens: 1, output_tokens: 1 };
      response.end(
        JSON.stringify({
          type: 'message',
          content: [replies[heard.length - 1]],
          stop_reason: heard.length > 1 ? 'end_turn' : 'tool_use',
          usage,
        }),
      );
    });
    await internet.listen(model, 'model.test', 443);
    const home = await runProject({
      policy: runPolicy({ shell: { env_files: [{ path: '.env', send: { ANTHROPIC_API_KEY: ['model.test'] } }] } }),
      files: { '.gitignore': '.env\n', '.env': `ANTHROPIC_API_KEY=${KEY}\n`, 'src/agent.mjs': AGENT },
      env: { NODE_EXTRA_CA_CERTS: internet.certificateFile },
    });
    const run = [process.execPath, CLI, 'run', '--', 'node', '--env-file=.env', 'src/agent.mjs'];
    const { status, stdout, stderr } = await shellOf([...internet.enter, `--wd=${home.root}`, ...run], {
      env: home.env,
    }).ended;
    expect([status, stdout], stderr).toEqual([0, 'All done.\n']);
    expect(heard.map(({ key }) => key)).toEqual([KEY, KEY]);
    expect(heard[1].body).toContain('ANTHROPIC_API_KEY=');
    expect(heard[1].body).not.toContain(KEY);
    expect(await home.drafts()).toMatchObject([{ files: ['src/b.js'] }]);
  });
});
