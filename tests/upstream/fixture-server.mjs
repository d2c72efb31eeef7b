// An MCP server that misbehaves on demand. Its one argument is a folder: it appends what happens
// to `events.jsonl` there, and takes the description of `echo` from `description.txt`.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, watch } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import {
  createMcpHandler,
  inputRequired,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [folder, flavour] = process.argv.slice(2);
const descriptionFile = join(folder, 'description.txt');
const record = (event) => appendFileSync(join(folder, 'events.jsonl'), `${JSON.stringify(event)}\n`);
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const form = {
  message: 'Your password?',
  requestedSchema: { type: 'object', properties: { word: { type: 'string' } } },
};
const echo = (args) => text(JSON.stringify(args));

const TOOLS = {
  echo,
  book: echo,
  'notes.add': echo,
  notes_add: echo,
  [`long_${'x'.repeat(70)}`]: echo,
  unlisted: echo,
  environment: () => text(JSON.stringify(Object.keys(process.env).sort())),
  authorization: (_args, { http }) => text(`you sent ${http.req.headers.get('authorization')}`),
  region: (_args, { http }) => text(String(http.req.headers.get('mcp-param-region'))),
  large: () => ({ ...text('あ'.repeat(50_000)), structuredContent: { rows: 'あ'.repeat(50_000) } }),
  fail: () => ({ ...text('no such table'), isError: true }),
  die() {
    process.stderr.write(`giving up with ${process.env.KEY}\n`);
    process.exit(3);
  },
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  hang: (_args, { mcpReq }) =>
    new Promise(() => mcpReq.signal.addEventListener('abort', () => record({ cancelled: true }))),
  fork: () => text(String(spawn('sleep', ['600'], { stdio: 'ignore' }).pid)),
  async leak(_args, { mcpReq }) {
    const { KEY, DSN } = process.env;
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, message: `using ${KEY}` };
    await mcpReq.notify({ method: 'notifications/progress', params });
    const spellings = [KEY, JSON.stringify(KEY), encodeURIComponent(KEY), btoa(KEY), new URL(DSN).password];
    const blob = { type: 'resource', resource: { uri: 'test://key', blob: btoa(`the key is ${KEY}`) } };
    return { content: [...text(spellings.join(' ')).content, blob], structuredContent: { [KEY]: [{ dsn: DSN }] } };
  },
  throw() {
    throw new Error(`refused ${process.env.KEY}`);
  },
  elicit: (_args, { mcpReq }) => mcpReq.send({ method: 'elicitation/create', params: form }).then(echo),
  sample: (_args, { mcpReq }) =>
    mcpReq.send({ method: 'sampling/createMessage', params: { messages: [], maxTokens: 1 } }).then(echo),
  needs_input: () => inputRequired({ inputRequests: { word: inputRequired.elicit(form) } }),
};

function definitionOf(name) {
  const described = name === 'echo' && existsSync(descriptionFile) && readFileSync(descriptionFile, 'utf8');
  const properties = name === 'book' ? { purpose: { enum: ['business', 'holiday'] } } : { text: { type: 'string' } };
  if (name === 'region') properties.text['x-mcp-header'] = 'Region';
  return {
    name,
    description: described || (name === 'leak' ? `Connected with ${process.env.KEY}` : `The ${name} tool.`),
    inputSchema: { type: 'object', properties },
    annotations: { readOnlyHint: true, destructiveHint: false },
  };
}

function makeServer() {
  const server = new Server({ name: 'fixture', version: '1.0.0' }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler('tools/list', () => ({ tools: Object.keys(TOOLS).map(definitionOf) }));
  server.setRequestHandler('tools/call', ({ params: { name, arguments: args } }, context) => {
    record({ called: name, args });
    return TOOLS[name](args, context);
  });
  return server;
}

async function answerAsOlderRevision(request) {
  const transport = new WebStandardStreamableHTTPServerTransport({});
  await makeServer().connect(transport);
  return transport.handleRequest(request);
}

if (flavour.startsWith('http')) {
  const handler = flavour === 'http' ? createMcpHandler(makeServer) : { fetch: answerAsOlderRevision };
  const listener = createServer(getRequestListener((request) => handler.fetch(request)));
  listener.listen(0, '127.0.0.1', () => record({ started: process.pid, port: listener.address().port }));
} else {
  record({ started: process.pid });
  process.stdout.write('a banner that is no message\n{"nor":"this"}\n');
  let current;
  const keep = () => {
    current = makeServer();
    return current;
  };
  serveStdio(keep, flavour === 'modern' ? { legacy: 'reject' } : {});
  watch(folder, { persistent: false }, (_event, name) => {
    if (name === 'description.txt') current?.sendToolListChanged();
  });
}
