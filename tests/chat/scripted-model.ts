import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const event = (data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
/** Small pieces, cut without regard for words or surrogate pairs, as real streams can be. */
const pieces = (text) => text.match(/[\s\S]{1,7}/g) ?? [];

const openai = {
  chunk: (delta, finish_reason = null) => event({ id: 'reply', choices: [{ index: 0, delta, finish_reason }] }),
  body: (text, calls) => [
    openai.chunk({ role: 'assistant' }),
    ...pieces(text).map((content) => openai.chunk({ content })),
    ...calls.flatMap(({ id, name, input }, index) => [
      openai.chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
      ...pieces(input).map((part) => openai.chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ],
  ending: (calls) => `${openai.chunk({}, calls.length > 0 ? 'tool_calls' : 'stop')}data: [DONE]\n\n`,
  read: ({ messages, tools = [] }) => ({
    system: messages[0].content,
    tools: tools.map((tool) => tool.function.name),
    said: messages.filter(({ role }) => role === 'user').map(({ content }) => content),
    results: messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
    callIds: messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
    resultIds: messages.flatMap(({ tool_call_id }) => tool_call_id ?? []),
    inputs: messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => JSON.parse(call.function.arguments))),
  }),
};

const anthropic = {
  block: (index, content_block, deltas) => [
    event({ type: 'content_block_start', index, content_block }),
    ...deltas.map((delta) => event({ type: 'content_block_delta', index, delta })),
    event({ type: 'content_block_stop', index }),
  ],
  body: (text, calls) => [
    event({ type: 'message_start', message: { id: 'reply', role: 'assistant', usage: { input_tokens: 1 } } }),
    ...anthropic.block(
      0,
      { type: 'text', text: '' },
      pieces(text).map((part) => ({ type: 'text_delta', text: part })),
    ),
    ...calls.flatMap(({ id, name, input }, index) =>
      anthropic.block(
        index + 1,
        { type: 'tool_use', id, name, input: {} },
        pieces(input).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ),
    ),
  ],
  ending: (calls) =>
    event({
      type: 'message_delta',
      delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 1 },
    }) + event({ type: 'message_stop' }),
  read({ system, messages, tools = [] }) {
    const blocks = (role, type) =>
      messages.flatMap((message) => (message.role === role ? message.content.filter((b) => b.type === type) : []));
    return {
      system: system[0].text,
      tools: tools.map(({ name }) => name),
      said: blocks('user', 'text').map(({ text }) => text),
      results: blocks('user', 'tool_result').map(({ content }) => content),
      callIds: blocks('assistant', 'tool_use').map(({ id }) => id),
      resultIds: blocks('user', 'tool_result').map(({ tool_use_id }) => tool_use_id),
      inputs: blocks('assistant', 'tool_use').map(({ input }) => input),
    };
  },
};

const WIRES = { '/v1/chat/completions': openai, '/v1/messages': anthropic };

/** A reply that calls one tool. Arguments that are a string are sent as they are. */
export const calling = (name, args, text = '') => ({ text, calls: [[name, args]] });

/**
 * A model on loopback that speaks both wire formats, and gives `replies` in order. A reply is text,
 * `{ text, calls, ends: 'cut' | 'early' | 'never' }`, `{ status, message, headers }`, the stream's own `{ events }`,
 * or a function of the request.
 */
export async function scriptedModel(replies) {
  const requests = [];
  let serial = 0;

  function nextReply(request) {
    // Real providers refuse such histories, so this one does.
    if (request.callIds.join() !== request.resultIds.join()) return { status: 400, message: 'a call has no result' };
    if (request.inputs.some((input) => typeof input !== 'object')) return { status: 400, message: 'malformed input' };
    const next = replies.shift() ?? { status: 400, message: 'the script has run out' };
    return typeof next === 'function' ? next(request) : next;
  }

  const server = createServer(async (incoming, response) => {
    const wire = WIRES[incoming.url];
    if (!wire) return void response.writeHead(404).end();
    const body = await json(incoming);
    const request = { ...wire.read(body), model: body.model, headers: incoming.headers, raw: JSON.stringify(body) };
    requests.push(request);
    const reply = await nextReply(request);
    if (reply.events)
      return void response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .end(reply.events.map(event).join(''));
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return void response.end(
        JSON.stringify({ type: 'error', error: { type: 'error', message: reply.message ?? '' } }),
      );
    }
    const { text = '', calls: wanted = [], ends } = typeof reply === 'string' ? { text: reply } : reply;
    const calls = wanted.map(([name, args]) => ({
      id: `call_${++serial}`,
      name,
      input: typeof args === 'string' ? args : JSON.stringify(args),
    }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(wire.body(text, calls).join(''), () => ends === 'cut' && response.destroy());
    if (ends === 'early') response.end();
    if (!ends) response.end(wire.ending(calls));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, stop };
}
