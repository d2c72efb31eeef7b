import { expect, test } from 'vitest';
import { RUN_PROFILES } from '../../src/run/profiles.ts';
import { APIS, serverSideUses } from '../../src/run/providers.ts';

const URL = 'https://pond.test/a.png';
const schema = { properties: { url: { type: 'string' }, prompt: {}, tools: { type: 'array' } } };

test.for([
  ['web_search', { tools: [{ type: 'web_search_preview_2025_03_11' }] }],
  ['web_search', { model: 'gpt-4o-search-preview' }],
  ['web_search', { web_search_options: {} }],
  ['mcp', { input: [{ tools: [{ type: 'namespace', tools: [{ type: 'mcp', server_label: 'mine' }] }] }] }],
  ['a_tool_of_next_year', { tools: [{ type: 'a_tool_of_next_year_20300101', name: 'x' }] }],
  ['google_search', { tools: [{ functionDeclarations: [], googleSearch: {} }] }],
  ['url_context', { generateContentRequest: { tools: { url_context: {} } } }],
  ['url_sources', { contents: [{ parts: [{ fileData: { fileUri: URL } }] }] }],
  ['url_sources', { input: [{ content: [{ type: 'input_image', image_url: URL }] }] }],
  ['url_sources', { messages: [{ content: [{ type: 'image_url', image_url: { url: URL } }] }] }],
  ['url_sources', { messages: [{ content: [{ type: 'image_url', image_url: { url: URL, type: 'citation' } }] }] }],
  ['url_sources', { messages: [{ content: [{ type: 'document', source: { type: 'url', url: URL } }] }] }],
])('finds %s in %j', ([use, request]) => {
  expect(serverSideUses(request)).toEqual([use]);
});

test.for([
  { tools: [{ name: 'WebFetch', input_schema: schema }, { type: 'bash_20250124' }] },
  { tools: [{ type: 'function', function: { name: 'fetch', parameters: schema } }] },
  { tools: [{ functionDeclarations: [{ name: 'fetch', parametersJsonSchema: schema }] }] },
  { messages: [{ content: [{ type: 'tool_use', input: { url: URL, prompt: 'Read it' } }] }] },
  { contents: [{ parts: [{ functionCall: { args: { url: URL } } }, { text: URL }] }] },
  { input: [{ content: [{ type: 'input_image', image_url: 'data:image/png;base64,AA' }] }] },
])("finds nothing in a client's own tools and words: %j", (request) => {
  expect(serverSideUses(request)).toEqual([]);
});

test.for([
  '/v1/files',
  '/responses/resp_1',
  '/v1beta/models/../files:countTokens',
  '/v1/messages?key=x',
  '//x.test/messages',
])('%s is no route to a model', (route) =>
  expect(Object.values(APIS).filter(({ routes }) => routes.test(route))).toEqual([]),
);

test.for([
  [{}, 'stand-in'],
  [{ env_key: 'POND_KEY' }, 'for-the-pond'],
  [{ requires_openai_auth: true }, 'for-openai'],
])("Codex's own provider gets only the key that it names: %j", ([entry, key]) => {
  const data = { model_provider: 'pond', model_providers: { pond: { base_url: 'https://pond.test', ...entry } } };
  const env = { OPENAI_API_KEY: 'for-openai', POND_KEY: 'for-the-pond' };
  const around = { root: '/', folder: '/', env, read: () => ({ data }), standIn: 'stand-in', modelTools: [] };
  expect(RUN_PROFILES.codex.start(around).providers.openai).toMatchObject({ url: 'https://pond.test', key });
});
