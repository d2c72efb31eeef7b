import { readFileSync } from 'node:fs';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { Problem } from '../../base/problem.ts';
import * as say from '../../messages/log-export.ts';

export interface Collector {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly timeout: number;
  readonly gzip: boolean;
  readonly tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
}

/** Runs `read`, and names the setting if it throws or finds nothing. */
function understood<T>(name: string, example: string, read: () => T | undefined): T {
  try {
    const value = read();
    if (value !== undefined) return value;
  } catch {
    // Its message could quote a secret.
  }
  throw new Problem('invalid_arguments', say.badSetting(name, example));
}

/** The variable for logs wins over the one for all signals. An empty one counts as unset. */
function variable<T>(suffix: string, example: string, read: (value: string, name: string) => T | undefined) {
  const name = [`OTEL_EXPORTER_OTLP_LOGS_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`].find((it) =>
    process.env[it]?.trim(),
  );
  return name === undefined ? undefined : understood(name, example, () => read(process.env[name]?.trim() ?? '', name));
}

function pair(item: string): [string, string] {
  const at = item.indexOf('=');
  if (at < 1) throw new Error('no name');
  return [item.slice(0, at).trim(), item.slice(at + 1).trim()];
}

/** `a=1,b=2`, with percent-encoded values. */
const pairsIn = (list: string) =>
  list
    .split(',')
    .filter((item) => item.trim() !== '')
    .map(pair)
    .map(([name, value]): [string, string] => [name, decodeURIComponent(value)]);

function header([name, value]: [string, string]): [string, string] {
  validateHeaderName(name);
  validateHeaderValue(name, value);
  return [name.toLowerCase(), value];
}

function logsUrl(address: string, isWhole: boolean): URL | undefined {
  const url = new URL(address);
  if (!isWhole) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/logs`;
  return ['http:', 'https:'].includes(url.protocol) ? url : undefined;
}

/** There is no default address: the log goes only where someone has said that it should. */
export function collectorFrom({ endpoint, header: given = [] }: { endpoint?: string; header?: string[] }): Collector {
  const example = 'https://collector.example:4318';
  const url = endpoint
    ? understood('--endpoint', example, () => logsUrl(endpoint, new URL(endpoint).pathname.endsWith('/v1/logs')))
    : variable('ENDPOINT', example, (value, name) => logsUrl(value, name.includes('_LOGS_')));
  if (!url) throw new Problem('invalid_arguments', say.noEndpoint);
  // A collector takes JSON at the same address as protobuf. gRPC is another port and another protocol.
  variable('PROTOCOL', 'http/json', (value) => (/^http\/(json|protobuf)$/i.test(value) ? value : undefined));

  const file = (suffix: string) => variable(suffix, '/path/to/a/readable.pem', (path) => readFileSync(path));
  const isGzip = (value: string) => (/^(gzip|none)$/i.test(value) ? value.toLowerCase() === 'gzip' : undefined);
  return {
    url,
    headers: Object.fromEntries([
      ...(variable('HEADERS', 'name=value,other=two%20words', (list) => pairsIn(list).map(header)) ?? []),
      ...given.map((item) => understood('--header', 'name=value', () => header(pair(item)))),
    ]),
    timeout: variable('TIMEOUT', '10000', (value) => (/^\d{1,9}$/.test(value) ? Number(value) : undefined)) ?? 10_000,
    gzip: variable('COMPRESSION', 'gzip', isGzip) ?? false,
    tls: { ca: file('CERTIFICATE'), cert: file('CLIENT_CERTIFICATE'), key: file('CLIENT_KEY') },
  };
}

/** What the environment says about the sender. It wins over what Duckgate would say. */
export function resourceOverrides(): Record<string, string> {
  const { OTEL_RESOURCE_ATTRIBUTES = '', OTEL_SERVICE_NAME } = process.env;
  const pairs = understood('OTEL_RESOURCE_ATTRIBUTES', 'team=web,site=osaka', () => pairsIn(OTEL_RESOURCE_ATTRIBUTES));
  return { ...Object.fromEntries(pairs), ...(OTEL_SERVICE_NAME && { 'service.name': OTEL_SERVICE_NAME }) };
}
