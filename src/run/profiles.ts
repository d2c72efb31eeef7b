import { join, resolve } from 'node:path';
import { stringify as toml } from 'smol-toml';
import { Problem } from '../base/problem.ts';
import { type ClientName, SERVER_NAME } from '../clients/names.ts';
import { type Table, tableAt, valueAt } from '../clients/settings/format.ts';
import type { Surroundings } from '../clients/surroundings.ts';
import { realOrNothing } from '../files/paths.ts';
import { within } from '../files/walk.ts';
import * as say from '../messages/run.ts';
import { GIT_IDENTITY } from '../sandbox/git-identity.ts';
import { APIS, type Provider } from './providers.ts';

// This file says how each client is started inside the sandbox. None of this is part of the boundary.

/** Sets the gate's address inside the agent's own network. It is fixed, so a resumed conversation finds it again. */
export const INSIDE_PORT = 3825;
const INSIDE = `http://127.0.0.1:${INSIDE_PORT}`;
export const MCP_URL = `${INSIDE}/mcp`;
const relayUrl = (provider: string) => `${INSIDE}/model/${provider}`;

/** Describes one start of a client. */
interface Start {
  /** Lists the providers by the name in `relayUrl`. With none, the client signs in by itself. */
  readonly providers: Readonly<Record<string, Provider | undefined>>;
  readonly args: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  /** Holds files that are written anew at each start. A relative path is in the client's `HOME`. */
  readonly files: Readonly<Record<string, string>>;
  /** Holds files that are written into a new `HOME` only, as the client keeps its own state there. */
  readonly firstFiles?: Readonly<Record<string, string>>;
}

interface RunProfile {
  /** Names the client's folder in the sandbox's `HOME`. */
  readonly folder: string;
  /** Names the person's instructions in that folder, and what else is copied from it. */
  readonly instructions: string;
  readonly copied: readonly string[];
  /** Names a project folder that it gets read-only, or it would install packages there. It needs a `.gitignore`. */
  readonly readOnly?: string;
  readonly keyVariable: string;
  /** Says where it keeps a login of its own in that folder, and the hosts that a subscription needs. */
  readonly login?: { readonly file: string; readonly hosts: readonly string[] };
  start(
    around: Surroundings & { folder: string; standIn: string; modelTools: readonly string[]; args: readonly string[] },
  ): Start;
}

const provider = (api: keyof typeof APIS, key: unknown, url?: unknown): Provider | undefined =>
  key ? { ...APIS[api], key: String(key), url: String(url || APIS[api].url) } : undefined;

const pick = (table: Table, keys: RegExp) =>
  Object.fromEntries(Object.entries(table).filter(([key]) => keys.test(key)));

/** Makes a hook that prints the gate's reply. It needs only bash and sed. */
function hook(event: string) {
  const request = `exec 3<>/dev/tcp/127.0.0.1/${INSIDE_PORT}; printf "GET /hook/${event} HTTP/1.0\\r\\n\\r\\n" >&3`;
  return [{ hooks: [{ type: 'command', command: `bash -c '${request}; sed "1,/^\\r$/d" <&3'` }] }];
}
const hooks = (turnEnds: string, turnStarts: string) => ({ [turnEnds]: hook('end'), [turnStarts]: hook(turnStarts) });

const claude: RunProfile = {
  folder: '.claude',
  instructions: 'CLAUDE.md',
  copied: ['skills', 'agents', 'commands', 'rules', 'output-styles', 'keybindings.json'],
  keyVariable: 'ANTHROPIC_API_KEY',
  login: { file: '.credentials.json', hosts: ['api.anthropic.com', 'platform.claude.com', 'claude.ai'] },
  start({ root, env, read, folder, standIn }) {
    const theirs = read(join(folder, 'settings.json')).data;
    const variables = { ...env, ...tableAt(theirs, ['env']) };
    const { ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url } = variables;
    const found = provider('anthropic', token || key, url);
    const settings = {
      ...pick(theirs, /^(model|theme|language|outputStyle|editorMode|effortLevel|alwaysThinkingEnabled|attribution)$/),
      skipDangerousModePermissionPrompt: true,
      hooks: hooks('Stop', 'UserPromptSubmit'),
    };
    const servers = { mcpServers: { [SERVER_NAME]: { type: 'http', url: MCP_URL, alwaysLoad: true } } };
    const state = { hasCompletedOnboarding: true, projects: { [root]: { hasTrustDialogAccepted: true } } };
    return {
      providers: { anthropic: found && token ? { ...found, header: 'authorization' } : found },
      args: [
        `--mcp-config=${JSON.stringify(servers)}`,
        '--settings={"sandbox":{"enabled":false}}',
        '--dangerously-skip-permissions',
      ],
      environment: {
        ...(pick(variables, /^ANTHROPIC_\w*MODEL$/) as Record<string, string>),
        ...(found && { ANTHROPIC_BASE_URL: relayUrl('anthropic'), ANTHROPIC_AUTH_TOKEN: standIn }),
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        // Without this it refuses to skip its prompts as root.
        IS_SANDBOX: '1',
      },
      files: { '.claude/settings.json': JSON.stringify(settings) },
      firstFiles: { '.claude.json': JSON.stringify(state) },
    };
  },
};

const CODEX_LOCAL_PORTS: Record<string, number> = { ollama: 11434, lmstudio: 1234 };

const codex: RunProfile = {
  folder: '.codex',
  instructions: 'AGENTS.md',
  copied: ['skills', 'prompts'],
  keyVariable: 'OPENAI_API_KEY',
  login: { file: 'auth.json', hosts: ['auth.openai.com', 'chatgpt.com'] },
  start({ root, env, read, folder, standIn, modelTools, args }) {
    const theirs = read(join(folder, 'config.toml')).data;
    const name = String(theirs.model_provider ?? 'openai');
    const port = CODEX_LOCAL_PORTS[name];
    const local = port && (env.CODEX_OSS_BASE_URL || `http://localhost:${env.CODEX_OSS_PORT || port}/v1`);
    const own: Table = { base_url: local, ...tableAt(theirs, ['model_providers', name]) };
    if ((name !== 'openai' && !own.base_url) || args.some((word) => /^--(oss$|local-provider)/.test(word)))
      throw new Problem('settings_invalid', say.codexProvider);
    // Codex gives another provider OpenAI's key only if its entry asks for it.
    const usual = own.base_url && !own.requires_openai_auth ? standIn : env.CODEX_API_KEY || env.OPENAI_API_KEY;
    const key = own.env_key ? env[String(own.env_key)] : usual;
    const openai = provider('openai', key, own.base_url ?? theirs.openai_base_url ?? env.OPENAI_BASE_URL);
    // A provider of its own also keeps it from WebSocket and compression, which the relay cannot read.
    const relay = { name: SERVER_NAME, base_url: relayUrl('openai'), env_key: 'DUCKGATE_MODEL_KEY' };
    const config = {
      ...pick(theirs, /^(model|model_reasoning_\w+|model_verbosity|personality|notice|tui)$/),
      ...(openai && { model_provider: SERVER_NAME, model_providers: { [SERVER_NAME]: relay } }),
      ...(!modelTools.includes('web_search') && { web_search: 'disabled' }),
      check_for_update_on_startup: false,
      features: { plugins: false, apps: false },
      analytics: { enabled: false },
      projects: { [root]: { trust_level: 'trusted' } },
      mcp_servers: { [SERVER_NAME]: { url: MCP_URL, required: true, omit_tools_from: ['deferred'] } },
    };
    return {
      providers: { openai },
      args: ['--dangerously-bypass-approvals-and-sandbox', '--no-daemon'],
      environment: { DUCKGATE_MODEL_KEY: standIn },
      files: {
        '.codex/config.toml': toml(config),
        // Hooks anywhere else wait until the person trusts them.
        '/etc/codex/requirements.toml': toml({ hooks: hooks('Stop', 'UserPromptSubmit') }),
      },
    };
  },
};

const gemini: RunProfile = {
  folder: '.gemini',
  instructions: 'GEMINI.md',
  copied: ['skills', 'commands', 'agents'],
  keyVariable: 'GEMINI_API_KEY',
  login: { file: 'oauth_creds.json', hosts: ['oauth2.googleapis.com', 'cloudcode-pa.googleapis.com'] },
  start({ env, read, folder, standIn }) {
    const google = provider('google', env.GEMINI_API_KEY, env.GOOGLE_GEMINI_BASE_URL);
    const settings = {
      ...pick(read(join(folder, 'settings.json')).data, /^(model|ui|context)$/),
      security: { auth: { selectedType: google ? 'gemini-api-key' : 'oauth-personal' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      mcpServers: { [SERVER_NAME]: { httpUrl: MCP_URL, trust: true } },
      hooks: hooks('AfterAgent', 'BeforeAgent'),
    };
    return {
      providers: { google },
      args: ['--yolo'],
      environment: {
        ...(google && { GOOGLE_GEMINI_BASE_URL: relayUrl('google'), GEMINI_API_KEY: standIn }),
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_SANDBOX: 'false',
        NO_BROWSER: 'true',
      },
      // Its shell tool keeps git from the system's settings, where the sandbox has its identity.
      files: { '.gemini/settings.json': JSON.stringify(settings), '.config/git/config': GIT_IDENTITY },
    };
  },
};

const OPENCODE_PLUGIN = `const ask = async (event) => (await fetch('${INSIDE}/hook/' + event)).json();
export const Duckgate = async ({ client }) => ({
  async event({ event }) {
    const message = event.type === 'session.idle' && (await ask('end')).systemMessage;
    if (message) await client.tui.showToast({ body: { message, variant: 'info' } });
  },
  async 'chat.message'(_, { parts }) {
    const [part, news] = [parts.find(({ type }) => type === 'text'), (await ask('start')).hookSpecificOutput];
    if (part && news) part.text += '\\n\\n' + news.additionalContext;
  },
});
`;

const opencode: RunProfile = {
  folder: '.config/opencode',
  instructions: 'AGENTS.md',
  copied: ['skills', 'agents', 'commands', 'themes', 'tui.json'],
  readOnly: '.opencode',
  keyVariable: 'ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY',
  start({ root, home, env, read, readText, folder, standIn }) {
    function fromFile(_: string, written: string): string {
      const path = realOrNothing(resolve(folder, written.replace(/^~\//, `${home}/`))) ?? root;
      const shown = [root, ...opencode.copied.flatMap((part) => realOrNothing(join(folder, part)) ?? [])];
      if (shown.some((each) => within(each, path)))
        throw new Problem('settings_invalid', say.badKeyFile(written, folder));
      return readText(path).text.trim();
    }
    const theirs = { ...read(join(folder, 'opencode.json')).data, ...read(join(folder, 'opencode.jsonc')).data };
    const keys: Table = { anthropic: env.ANTHROPIC_API_KEY, openai: env.OPENAI_API_KEY, google: env.GEMINI_API_KEY };
    const [providers, entries]: [Record<string, Provider>, Table] = [{}, {}];
    for (const name of Object.keys({ ...keys, ...tableAt(theirs, ['provider']) })) {
      const entry = tableAt(theirs, ['provider', name]);
      const option = (key: string) =>
        String(valueAt(entry, ['options', key]) ?? '')
          .replace(/\{env:(\w+)\}/g, (_, variable) => env[variable] ?? '')
          .replace(/\{file:([^}]+)\}/g, fromFile);
      const api = (['anthropic', 'google'] as const).find((each) => String(entry.npm ?? name).endsWith(each));
      const found = provider(api ?? 'openai', option('apiKey') || keys[name], option('baseURL'));
      // Where only opencode knows the address, the key must not go to the API's usual one.
      if (!found || !(name in keys || option('baseURL'))) continue;
      const version = option('baseURL') || !api ? '' : { anthropic: '/v1', google: '/v1beta' }[api];
      providers[name] = { ...found, url: found.url + version };
      entries[name] = { ...pick(entry, /^(npm|name|models)$/), options: { baseURL: relayUrl(name), apiKey: standIn } };
    }
    const config = {
      ...pick(theirs, /^(model|small_model|username)$/),
      provider: entries,
      permission: 'allow',
      mcp: { [SERVER_NAME]: { type: 'remote', url: MCP_URL, oauth: false } },
    };
    return {
      providers,
      args: [],
      environment: {
        // A model's own entry can hold a key too.
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config, (key, value) =>
          key === 'apiKey' ? standIn : key === 'headers' ? undefined : value,
        ),
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      },
      files: { '.config/opencode/plugins/duckgate.js': OPENCODE_PLUGIN },
      // Without these it would install a package at each start, and the person would be asked about that.
      firstFiles: {
        '.config/opencode/node_modules/.keep': '',
        '.config/opencode/package-lock.json': '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
      },
    };
  },
};

export const RUN_PROFILES: Record<ClientName, RunProfile> = { claude, codex, gemini, opencode };
