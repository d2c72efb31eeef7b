import { Problem } from '../base/problem.ts';
import * as say from '../messages/chat-setup.ts';

const PROVIDERS = {
  openai: { url: 'https://api.openai.com/v1', urlVariable: 'OPENAI_BASE_URL', keyVariable: 'OPENAI_API_KEY' },
  anthropic: {
    url: 'https://api.anthropic.com/v1',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariable: 'ANTHROPIC_API_KEY',
  },
} as const;
type Provider = keyof typeof PROVIDERS;
type Environment = Readonly<Record<string, string | undefined>>;

export interface EndpointOptions {
  readonly provider?: string;
  readonly model?: string;
  readonly baseUrl?: string;
}

/** Where the conversation goes. */
export interface Endpoint {
  readonly provider: Provider;
  readonly model: string;
  readonly url: URL;
  readonly key?: { readonly variable: string; readonly value: string };
}

const isProvider = (name: string): name is Provider => Object.hasOwn(PROVIDERS, name);
const parseUrl = (address: string) => (URL.canParse(address) ? new URL(address) : undefined);

/** Each key belongs to one address, and is sent nowhere else. */
function keyFor(url: URL, provider: Provider, env: Environment): Endpoint['key'] {
  const own = PROVIDERS[provider];
  const homes = [
    ['DUCKGATE_API_KEY', env.DUCKGATE_BASE_URL || url.href],
    [own.keyVariable, env[own.urlVariable] || own.url],
    ['OPENROUTER_API_KEY', 'https://openrouter.ai'],
  ] as const;
  for (const [variable, home] of homes) {
    const value = env[variable]?.trim();
    if (!value || parseUrl(home)?.origin !== url.origin) continue;
    // The HTTP library would quote the whole key in its complaint.
    if (/[^\x21-\x7e]/.test(value)) throw new Problem('bad_key', say.unusableKey(variable));
    return { variable, value };
  }
  return undefined;
}

/** Flags win over the environment. Nothing comes from the project, so a cloned repository cannot redirect a key. */
export function endpointFor(options: EndpointOptions, env: Environment): Endpoint {
  const provider = options.provider || env.DUCKGATE_PROVIDER || 'openai';
  if (!isProvider(provider)) throw new Problem('bad_provider', say.unknownProvider(provider));
  const model = options.model || env.DUCKGATE_MODEL;
  if (!model) throw new Problem('no_model', say.noModel);

  const own = PROVIDERS[provider];
  const chosen = options.baseUrl || env.DUCKGATE_BASE_URL || env[own.urlVariable];
  const url = parseUrl(chosen || own.url);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password)
    throw new Problem('bad_url', say.unusableUrl);
  // Anthropic's own tools take the address without its version.
  if (provider === 'anthropic' && !/\/v1\/?$/.test(url.pathname)) url.pathname = url.pathname.replace(/\/?$/, '/v1');

  const key = keyFor(url, provider, env);
  if (!chosen && !key) throw new Problem('no_endpoint', say.noEndpoint(model, own.keyVariable));
  return { provider, model, url, key };
}
