import { isTable } from '../clients/settings/format.ts';

/** Describes the three model APIs: where each is by default, which routes only talk to a model, and its key. */
export const APIS = {
  anthropic: {
    url: 'https://api.anthropic.com',
    routes: /^(\/v1)?\/messages(\/count_tokens)?(\?beta=true)?$/,
    header: 'x-api-key',
  },
  openai: {
    url: 'https://api.openai.com/v1',
    routes: /^\/(responses(\/compact)?|chat\/completions)$/,
    header: 'authorization',
  },
  google: {
    url: 'https://generativelanguage.googleapis.com',
    routes: /^(\/v1(beta)?)?\/models\/\w[\w.-]*:(generateContent|streamGenerateContent|countTokens)(\?alt=sse)?$/,
    header: 'x-goog-api-key',
  },
};

/** Describes a provider that the person has a key for. */
export interface Provider {
  readonly routes: RegExp;
  readonly url: string;
  readonly header: string;
  readonly key: string;
}

/** Matches the tools that the client runs by itself, or that only pick among those. */
const CLIENT_TOOL =
  /^(function|function_declarations|custom|namespace|local_shell|apply_patch|tool_search.*|bash|text_editor|computer|memory)$/;
/** Matches fields that hold a schema or a tool's arguments, which no provider acts on. */
const FREE_FORM =
  /^(input_schema|output_schema|schema|parameters|parameters_json_schema|response_json_schema|args|response)$/;
/** Lists the fields that have the provider reach out, by their name in `model_tools`. */
const REACHING_FIELDS = new Map([
  ['mcp_servers', 'mcp'],
  ['container', 'code_execution'],
  ['web_search_options', 'web_search'],
  ['search_parameters', 'web_search'],
  ['plugins', 'plugins'],
  ['prompt', 'prompt'],
]);
const ADDRESS = /^(\w+_)?ur[il]$/;

const snakeCase = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();

function toolNames(tool: unknown): string[] {
  if (!isTable(tool)) return [];
  // Google names a tool by its key. The others give a type, which a client's own tool may leave out.
  const names = 'type' in tool || 'name' in tool ? [String(tool.type ?? 'custom')] : Object.keys(tool);
  return names.map((name) => snakeCase(name).replace(/(_preview)?(_\d+)*$/, ''));
}

/** Lists what a request has the provider do beyond answering: its own tools, and `url_sources` for a file to fetch. */
export function serverSideUses(value: unknown, uses: string[] = [], heldBy = ''): string[] {
  if (Array.isArray(value)) for (const each of value) serverSideUses(each, uses);
  if (!isTable(value)) return uses;
  for (const [spelled, inner] of Object.entries(value)) {
    // Most of a conversation is such fields, and it is read again for each request.
    if (inner === null || spelled === 'text' || spelled === 'role' || spelled === 'type') continue;
    const key = snakeCase(spelled);
    if (FREE_FORM.test(key) || (key === 'input' && value.type === 'tool_use')) continue;
    const isSource = ADDRESS.test(key) && typeof inner === 'string' && !inner.startsWith('data:');
    // An earlier search's results name their addresses too. In a file to fetch, a provider would pass over that type.
    const isResult = /search_result|citation|open_page|find_in_page/.test(String(value.type));
    if (isSource && (!isResult || key !== 'url' || /url$|source|file/.test(heldBy))) uses.push('url_sources');
    if (key === 'tools')
      uses.push(
        ...[inner]
          .flat()
          .flatMap(toolNames)
          .filter((name) => !CLIENT_TOOL.test(name)),
      );
    if (key === 'model' && /search|:online|sonar/i.test(String(inner))) uses.push('web_search');
    const reaching = REACHING_FIELDS.get(key);
    if (reaching) uses.push(reaching);
    serverSideUses(inner, uses, key);
  }
  return uses;
}
