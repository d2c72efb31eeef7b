// The tools that the conformance suite expects. They reach it through the gate, as any other server's would.
import { setTimeout as pause } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = { type: 'text', text: 'state-ok' };
const image = { type: 'image', mimeType: 'image/png', data: btoa('\x89PNG') };
const audio = { type: 'audio', mimeType: 'audio/wav', data: btoa('RIFF') };
const resource = { type: 'resource', resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note.' } };

const CONTENT = {
  test_simple_text: [text],
  test_image_content: [image],
  test_audio_content: [audio],
  test_embedded_resource: [resource],
  test_multiple_content_types: [text, image, resource],
};

const RICH_SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { $anchor: 'addressDef', type: 'object', properties: { city: { type: 'string' } } } },
  properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { required: ['address'] },
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema names it so
  then: { required: ['name'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

// The suite sends no `purpose`. A tool that has an optional one of its own needs none.
const PLAIN_SCHEMA = { type: 'object', properties: { purpose: { type: 'string' } } };

const names = new Set(process.argv.slice(2));

serveStdio(() => {
  const server = new Server({ name: 'suite', version: '1.0.0' }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler('tools/list', () => ({
    tools: [...names].map((name) => ({
      name,
      description: `For the scenario that calls ${name}.`,
      inputSchema: name === 'json_schema_2020_12_tool' ? RICH_SCHEMA : PLAIN_SCHEMA,
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params: { name } }, { mcpReq }) => {
    if (name === 'test_trigger_tool_change') {
      if (!names.delete('comes_and_goes')) names.add('comes_and_goes');
      await server.sendToolListChanged();
    }
    for (const progress of name === 'test_tool_with_progress' ? [0, 50, 100] : []) {
      const params = { progressToken: mcpReq._meta.progressToken, progress, total: 100 };
      await mcpReq.notify({ method: 'notifications/progress', params });
      await pause(50);
    }
    return { content: CONTENT[name] ?? [text], isError: name === 'test_error_handling' };
  });
  return server;
});
