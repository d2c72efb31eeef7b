import { expect, test } from 'vitest';
import { setUp } from './fixture.ts';
import { calling } from './scripted-model.ts';

const files = { 'src/a.js': 'a\n' };
const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
const call = (more = {}) => ({
  index: 0,
  id: 'c1',
  type: 'function',
  function: { name: 'fs_read', arguments: '{"path":"src/a.js"}' },
  ...more,
});

/** Runs one turn, which must end well, and gives the assistant messages of its last request. */
async function replayed(replies, options = {}) {
  const chat = await setUp([...replies, 'All done.'], { files, ...options });
  const { status, stdout, stderr } = await chat.once('Go');
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining('All done.')]);
  return JSON.parse(chat.model.requests.at(-1).raw).messages.filter(({ role }) => role === 'assistant');
}

test("Gemini's thought signatures and OpenRouter's reasoning details go back whole", async () => {
  const extra_content = { google: { thought_signature: 'c2lnbmVk' } };
  const thought = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
  const sealed = { type: 'reasoning.encrypted', data: 'c2VhbGVk', id: 'c2', index: 0 };
  const pieces = [
    { ...thought, text: 'Let me', signature: '' },
    { ...thought, text: ' look.' },
    { ...thought, signature: 'sig' },
    sealed,
  ];
  const [first, second, third] = await replayed([
    { events: [delta({ tool_calls: [call({ extra_content })] }), delta({}, 'stop')] },
    {
      events: [
        ...pieces.map((piece) => delta({ reasoning_details: [piece] })),
        delta({ tool_calls: [call({ id: 'c2' })] }, 'tool_calls'),
      ],
    },
    calling('functions.fs_read', { path: 'src/a.js' }),
  ]);
  expect(first.tool_calls[0].extra_content).toEqual(extra_content);
  expect(first).not.toHaveProperty('reasoning_details');
  expect(second.reasoning_details).toEqual([{ ...thought, text: 'Let me look.', signature: 'sig' }, sealed]);
  // Providers take only letters, digits, `_` and `-` in a tool's name.
  expect(third.tool_calls[0].function.name).toBe('functions_fs_read');
});

const limited = { type: 'error', error: { type: 'rate_limit_error', message: 'Slow down' } };
const opening = { type: 'message_start', message: { id: 'reply', role: 'assistant', usage: { input_tokens: 1 } } };

test.each([
  [
    'openai',
    [
      [
        delta({ content: 'Half a' }),
        { ...delta({ content: '' }, 'error'), error: { code: 429, message: 'Slow down' } },
      ],
    ],
  ],
  ['anthropic', [[limited], [opening, limited]]],
])('a rate limit inside a stream from %s is waited out, and the reply starts over', async (provider, streams) => {
  expect(
    await replayed(
      streams.map((events) => ({ events })),
      { provider },
    ),
  ).toEqual([]);
});
