import { expect, test } from 'vitest';
import { surroundings } from '../../src/clients/surroundings.ts';
import { RUN_PROFILES } from '../../src/run/profiles.ts';
import { APIS, serverSideUses } from '../../src/run/providers.ts';
import { scratch } from '../support/scratch.ts';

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
  const around = { root: '/', folder: '/', env, read: () => ({ data }), standIn: 'stand-in', modelTools: [], args: [] };
  expect(RUN_PROFILES.codex.start(around).providers.openai).toMatchObject({ url: 'https://pond.test', key });
});

/** Starts a client for a person with these files in their home, and a key for OpenAI. */
function start(client, files, { env = {}, args = [] } = {}) {
  const home = scratch(files);
  const { folder } = RUN_PROFILES[client];
  const around = { ...surroundings(`${home}/project`), home, env: { OPENAI_API_KEY: 'for-openai', ...env } };
  return RUN_PROFILES[client].start({
    ...around,
    folder: `${home}/${folder}`,
    standIn: 'stand-in',
    modelTools: [],
    args,
  });
}

test.for([
  ['model_provider = "ollama"', {}, 'http://localhost:11434/v1'],
  ['model_provider = "lmstudio"', {}, 'http://localhost:1234/v1'],
  ['model_provider = "ollama"', { CODEX_OSS_PORT: '9' }, 'http://localhost:9/v1'],
  ['model_provider = "lmstudio"', { CODEX_OSS_BASE_URL: 'http://pond.test/v1' }, 'http://pond.test/v1'],
])("Codex's local providers are relayed, and get no key: %s %j", ([config, env, url]) => {
  const { providers } = start('codex', { '.codex/config.toml': config }, { env });
  expect(providers.openai).toMatchObject({ url, key: 'stand-in' });
});

test.for([
  ['model_provider = "amazon-bedrock"', []],
  ['', ['--oss']],
  ['', ['exec', '--local-provider=ollama']],
])('a provider of Codex that cannot be relayed is refused, and OpenAI does not stand in: %s %j', ([config, args]) => {
  expect(() => start('codex', { '.codex/config.toml': config }, { args })).toThrow('Set model_provider');
});

function opencodeWith(file) {
  const models = { duck: { headers: { authorization: 'CANARY' }, options: { apiKey: 'CANARY' } } };
  const pond = { models, options: { baseURL: 'https://pond.test', apiKey: `{file:${file}}` } };
  const config = JSON.stringify({ provider: { pond } });
  const keys = ['key', 'project/key', '.config/opencode/key', '.config/opencode/skills/key'];
  const files = Object.fromEntries(keys.map((path) => [path, 'CANARY\n']));
  return start('opencode', { ...files, '.config/opencode/opencode.json': config });
}

test.for(['~/key', 'key', '../../key'])("opencode's key in {file:%s} is read outside, and stays there", (file) => {
  const { providers, ...inside } = opencodeWith(file);
  expect([providers.pond.key, JSON.stringify(inside)]).toEqual(['CANARY', expect.not.stringContaining('CANARY')]);
});

test.for(['missing', 'skills/key', '~/project/key'])("opencode's key in {file:%s} is refused", (file) => {
  expect(() => opencodeWith(file)).toThrow('Keep the key');
});
