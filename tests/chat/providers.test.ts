import { describe, expect, test } from 'vitest';
import { endpointFor } from '../../src/chat/endpoint.ts';
import { missing } from '../support/programs.ts';
import { chatting, setUp, writing } from './fixture.ts';
import { calling, scriptedModel } from './scripted-model.ts';

const KEYS = {
  OPENAI_API_KEY: 'dummy-openai',
  ANTHROPIC_API_KEY: 'dummy-anthropic',
  OPENROUTER_API_KEY: 'dummy-router',
};
const busy = { status: 429, headers: { 'retry-after': '0' } };
const tooLong = { status: 400, message: 'prompt is too long: 9001 tokens' };
const files = { 'src/big.txt': 'a line of filler text\n'.repeat(900) };
const reading = calling('fs_read', { path: 'src/big.txt' });

// The other pairing than in conversation.test.ts.
describe.skipIf(missing('tmux')).each([
  {
    lang: 'ja',
    provider: 'openai',
    words: [
      'DUCKGATE_API_KEY のキー',
      'もう一度試しますね',
      'HTTP 429',
      '途中で切れて',
      '壊れていた',
      '古い部分を省いて',
      '読める量',
    ],
  },
  {
    lang: 'en',
    provider: 'anthropic',
    words: [
      'the key in DUCKGATE_API_KEY',
      'try again in',
      'HTTP 429',
      'broke off',
      'garbled',
      'older parts',
      'take in',
    ],
  },
])('faults in $lang over $provider', ({ words, ...setup }) => {
  test('each gets plain words, and one conversation survives them all', async () => {
    const [wrongKey, retrying, stillBusy, broken, garbled, trimming, overfull] = words;
    const turns = [
      [[{ status: 401, message: 'Incorrect key: dummy-own' }], wrongKey],
      [[busy, 'Through.'], retrying],
      [[busy, busy, busy, busy], stillBusy],
      [[{ ...writing('src/a.txt', 'x', 'Half a '), ends: 'cut' }], broken],
      [[{ ...writing('src/a.txt'), ends: 'early' }], broken],
      [[calling('fs_write', '{"path": "src/a.txt", "cont'), reading, 'Read.'], garbled],
      [[tooLong, 'Fits.'], trimming],
    ];
    const replies = turns.flatMap(([script]) => script);
    const options = { ...setup, files, columns: 200, env: { DUCKGATE_API_KEY: 'dummy-own' } };
    const chat = await chatting(replies, { ...options, args: ['--mode', 'trusted'] });
    for (const [index, [, expected]] of turns.entries()) {
      await chat.send(`turn ${index}`);
      expect(await chat.idle()).toContain(expected);
    }
    const [before, after] = chat.model.requests.slice(-2);
    expect(after.said).toEqual(turns.map((_, index) => `turn ${index}`));
    expect(after.raw.length).toBeLessThan(before.raw.length - 15_000);

    const picky = (request) => {
      if (!request.raw.includes('enormous')) return 'Better.';
      replies.push(picky);
      return tooLong;
    };
    replies.push(picky);
    await chat.send('enormous');
    expect(await chat.idle()).toContain(overfull);
    await chat.send('small');
    expect(await chat.idle()).toContain('Better.');
    expect(chat.model.requests.at(-1).said).toContain('turn 0');
    expect(chat.window.screen()).not.toMatch(/dummy-own|Error|\bat .*\.js/);
    expect(chat.exists('src/a.txt')).toBe(false);
  });
});

describe.each(['openai', 'anthropic'])('keys over %s', (provider) => {
  test('a provider’s key reaches its own address, and neither another nor a redirect’s', async () => {
    const elsewhere = await scriptedModel(['Hello from elsewhere.']);
    const path = provider === 'openai' ? 'chat/completions' : 'messages';
    const redirect = { status: 307, headers: { location: `${elsewhere.url}/${path}` } };
    const chat = await setUp(['Hello.', redirect], { provider, env: KEYS });
    expect((await chat.once('hi')).stdout).toBe('Hello.\n');
    const redirected = await chat.once('hi', { env: { [`${provider.toUpperCase()}_BASE_URL`]: chat.model.url } });

    const [foreign, own] = chat.model.requests.map(({ headers }) => JSON.stringify(headers).match(/dummy-\w+/g));
    expect(foreign).toBeNull();
    expect(own).toEqual([`dummy-${provider}`]);
    expect(redirected).toMatchObject({ status: 1, stderr: expect.stringContaining('another address') });
    expect(elsewhere.requests).toEqual([]);
  });
});

// These only work out an address. Nothing connects.
test.each([
  [{}, {}, 'OPENAI_API_KEY'],
  [{ provider: 'anthropic' }, {}, 'ANTHROPIC_API_KEY'],
  [{ baseUrl: 'https://openrouter.ai/api/v1' }, {}, 'OPENROUTER_API_KEY'],
  [{ baseUrl: 'http://api.openai.com/v1' }, {}, undefined],
  [{ baseUrl: 'https://api.openai.com.example/v1' }, {}, undefined],
  [{ baseUrl: 'https://api.openai.com/v1' }, { OPENAI_BASE_URL: 'https://proxy.example/v1' }, undefined],
  [{}, { DUCKGATE_BASE_URL: 'https://a.example/v1' }, undefined],
  [{}, { DUCKGATE_BASE_URL: 'https://a.example/v1', DUCKGATE_API_KEY: 'k' }, 'DUCKGATE_API_KEY'],
  [
    { baseUrl: 'https://b.example/v1' },
    { DUCKGATE_BASE_URL: 'https://a.example/v1', DUCKGATE_API_KEY: 'k' },
    undefined,
  ],
])('with %j and %j the key is %s', (options, env, variable) => {
  expect(endpointFor({ model: 'm', ...options }, { ...KEYS, ...env }).key?.variable).toBe(variable);
});

test('old tool output is trimmed before the context is full, and the newest stays whole', async () => {
  const chat = await setUp([reading, reading, reading, 'Read.'], { files, args: ['--context', '20000'] });
  expect((await chat.once('read it thrice')).status).toBe(0);
  const { results } = chat.model.requests[3];
  expect(results[0]).toContain('trimmed to save room');
  expect(results[2]).toBe(chat.model.requests[1].results[0]);
});
