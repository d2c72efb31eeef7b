import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, choose, project } from '../support/project.ts';
import { policyWith, write } from './support.ts';

test('a 2025-06-18 client gets its choices as an enum, with no first, and can answer', async () => {
  const home = await project({ policy: policyWith() });
  const options = { capabilities: { elicitation: {} }, supportedProtocolVersions: ['2025-06-18'] };
  const client = new Client({ name: 'older', version: '1.0.0' }, options);
  onTestFinished(() => client.close());
  const fields = [];
  client.setRequestHandler('elicitation/create', ({ params }) => {
    fields.push(params.requestedSchema.properties.answer);
    return choose('yes');
  });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'serve'], cwd: home.root, env: home.env }),
  );
  const [name, args] = write('src/a.js');
  await client.callTool({ name, arguments: args });
  const label = expect.any(String);
  expect(fields).toEqual([
    { type: 'string', title: label, enum: ['no', 'yes', 'grant'], enumNames: [label, label, label] },
  ]);
  expect(home.read('src/a.js')).toBe('new\n');
});
