// How each model API streams one reply, and where its requests carry tools and tool results.
// A reply is `{ text }` or `{ call: { id, name, args, namespace?, input? } }`.

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

function textOf(content) {
  if (typeof content === 'string') return content;
  return content.map((part) => part.text ?? JSON.stringify(part)).join('\n');
}

export const anthropic = {
  path: /\/v1\/messages(\?|$)/,
  tools: (request) => (request.tools ?? []).map((tool) => tool.name),
  result(request, id) {
    const block = request.messages.flatMap((message) => message.content).find((part) => part.tool_use_id === id);
    return block && textOf(block.content);
  },
  stream({ text, call }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${call?.id}`,
      type: 'message',
      role: 'assistant',
      model: 'scripted',
      content: [],
      usage,
    };
    const block = call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' };
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.args) }
      : { type: 'text_delta', text };
    return named([
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  },
};

function responseItem({ text, call }) {
  if (!call) return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
  const { id, name, namespace, args, input } = call;
  if (input !== undefined) return { type: 'custom_tool_call', call_id: id, name, input };
  return { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(args) };
}

export const responses = {
  path: /\/v1\/responses$/,
  // Newer models get their tools as part of the input.
  tools: (request) =>
    [request, ...request.input]
      .flatMap((holder) => holder.tools ?? [])
      .flatMap((tool) => tool.tools?.map((inner) => `${tool.name}__${inner.name}`) ?? [tool.name ?? tool.type]),
  result(request, id) {
    const item = request.input.find((each) => each.call_id === id && each.type.endsWith('_output'));
    return item && textOf(item.output);
  },
  stream: (reply) =>
    named([
      { type: 'response.created', response: { id: 'response' } },
      { type: 'response.output_item.done', item: responseItem(reply) },
      { type: 'response.completed', response: { id: 'response' } },
    ]),
};

export const gemini = {
  path: /:streamGenerateContent/,
  tools: (request) =>
    (request.tools ?? []).flatMap((group) => group.functionDeclarations ?? []).map((tool) => tool.name),
  result(request, id) {
    const part = request.contents
      .flatMap((content) => content.parts)
      .findLast((each) => each.functionResponse?.id?.includes(id));
    return part && textOf(Object.values(part.functionResponse.response).map((text) => ({ text })));
  },
  stream({ text, call }) {
    const part = call ? { functionCall: { id: call.id, name: call.name, args: call.args } } : { text };
    return unnamed([{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }]);
  },
};

export const chatCompletions = {
  path: /\/v1\/chat\/completions$/,
  tools: (request) => (request.tools ?? []).map((tool) => tool.function.name),
  result(request, id) {
    const message = request.messages.find((each) => each.tool_call_id === id);
    return message && textOf(message.content);
  },
  stream({ text, call }) {
    const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const delta = call
      ? { role: 'assistant', tool_calls: [{ index: 0, id: call.id, type: 'function', function: called }] }
      : { role: 'assistant', content: text };
    const chunks = unnamed([
      { choices: [{ index: 0, delta }] },
      { choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] },
    ]);
    return `${chunks}data: [DONE]\n\n`;
  },
};
