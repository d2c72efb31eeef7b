import { describe, expect, test } from 'vitest';
import { DEFAULT_PROCESSES } from '../../src/base/command-limits.ts';
import { parseDestination } from '../../src/network/destination.ts';
import { entryReach } from '../../src/policy/command-terms.ts';
import { decide } from '../../src/policy/decide.ts';
import { canonicalDomain, matchDomain } from '../../src/policy/domains.ts';
import { policyJsonSchema } from '../../src/policy/json-schema.ts';
import { MODES } from '../../src/policy/names.ts';
import { widenings } from '../../src/policy/widening.ts';
import { authWith, policyWith, termsOf } from './shell-entry.ts';

describe('what people write', () => {
  test.each([
    [{ domains: 'https://api.example.com/v1' }, 'Write the host alone, "api.example.com"'],
    [{ domains: 'example.com:8443/npm/' }, 'Write the host alone, "example.com:8443"'],
    [{ domains: '*' }, 'network: true'],
    [{ domains: '*.com' }, 'every site that ends in .com'],
    [{ domains: '.example.com' }, 'write "*.example.com"'],
    [{ domains: 'api.*.example.com' }, 'A * can only stand for'],
    [{ domains: '*example.com' }, 'A * can only stand for'],
    [{ domains: 'a.example.com, b.example.com' }, 'write a list'],
    [{ domains: 'localhost:3000' }, 'local_ports: [3000]'],
    [{ domains: 'http://127.0.0.1:8080/' }, 'local_ports: [8080]'],
    [{ domains: '::1' }, 'local_ports'],
    [{ domains: 'example.com:*' }, 'one port'],
    [{ domains: 'example.com:70000' }, 'one port'],
    [{ domains: '' }, "a host's name"],
    [{ allowed_commands: [{ command: 'a', domains: '*.org' }] }, 'every site'],
    [{ local_ports: 'localhost:5432' }, 'localhost:5432 is not a port'],
    [{ local_ports: [0] }, '0 is not a port'],
    [{ publish_ports: ['3000-3010'] }, 'by its number alone'],
    [{ publish_ports: [{ 8080: 80 }] }, 'is not a port'],
    [{ local_ports: [5432], publish_ports: ['5432'] }, 'Port 5432 is in both'],
    [{ max_memory: 8 }, 'Give it a unit'],
    [{ max_memory: 8589934592 }, 'Give it a unit'],
    [{ max_memory: '8MB' }, '16MB at least'],
    [{ max_processes: 0 }, 'max_processes'],
  ])('%j is a mistake that names its fix', (keys, fix) => {
    expect(() => policyWith(keys)).toThrow(fix);
  });

  test.each(['8GB', '8G', '8g', '8 GiB', '8Gi', '8192MB'])('%s is eight gigabytes', (max_memory) => {
    expect(termsOf('a', { max_memory }).maxMemory).toBe(8 * 2 ** 30);
  });

  test('a quoted port and a lone one are ports', () => {
    const terms = termsOf('a', { local_ports: ['5432', 6379], publish_ports: 5173 });
    expect(terms).toMatchObject({ localPorts: [5432, 6379], publishPorts: [5173] });
  });

  test.each(['API.Example.com.', '例え.テスト', 'ａ.example.com', '[2001:DB8:0::1]', '192.0.2.1'])(
    '%s is spelled as the proxy spells it',
    (written) => {
      const { host, port } = parseDestination(written, 443);
      expect(matchDomain([canonicalDomain(written)], host, port)).toEqual({ wildcard: false });
    },
  );

  test('editors are told what each key takes', () => {
    const schema = JSON.stringify(policyJsonSchema());
    for (const key of ['git_history', 'domains', 'local_ports', 'publish_ports', 'max_processes', 'max_memory'])
      expect(schema).toContain(`"${key}":{`);
    expect(schema).toContain('"maximum":65535');
  });
});

test.each([
  ['example.com', 443, { wildcard: false }],
  ['example.com', 80, { wildcard: false }],
  ['example.com', 22, false],
  ['www.example.com', 443, false],
  ['example.org', 443, false],
  ['badexample.org', 443, false],
  ['a.b.example.org', 443, { wildcard: true }],
  ['api.example.org', 443, { wildcard: false }],
  ['db.example.net', 5432, { wildcard: false }],
  ['db.example.net', 443, false],
])('%s:%i is matched as %j', (host, port, expected) => {
  const domains = ['example.com', '*.example.org', 'api.example.org', 'db.example.net:5432'];
  expect(matchDomain(domains, host, port)).toEqual(expected);
});

describe('terms', () => {
  const install = { command: 'pnpm add *', domains: ['packages.example.com'] };
  const keys = { domains: ['api.example.com'], allowed_commands: [install, 'npm test'] };

  test('every new power is off until it is named', () => {
    const off = { gitHistory: false, domains: [], localPorts: [], publishPorts: [], withheld: [] };
    expect(termsOf('a', {})).toMatchObject({ ...off, maxProcesses: undefined, maxMemory: undefined });
  });

  test("a rule's domains come on top of the entry's, for its command only", () => {
    expect(termsOf('pnpm add x', keys)).toMatchObject({ domains: [...keys.domains, ...install.domains], fresh: true });
    expect(termsOf('npm test', keys)).toMatchObject({ domains: keys.domains, fresh: false });
    expect(entryReach(authWith(keys).policy).domains).toEqual(keys.domains);
  });

  test('an edit narrows at once, and widens nothing', () => {
    const accepted = { domains: ['a.example.com', '*.example.org'], local_ports: [1, 2], max_memory: '2GB' };
    const edited = {
      domains: ['a.example.com:443', 'b.example.com', '*.x.example.org', 'exact.example.org'],
      local_ports: [2, 3],
      git_history: true,
      max_memory: '1GB',
      max_processes: 100_000,
    };
    expect(termsOf('a', accepted, { edited })).toMatchObject({
      domains: ['a.example.com:443', '*.x.example.org'],
      localPorts: [2],
      gitHistory: false,
      maxMemory: 2 ** 30,
      maxProcesses: DEFAULT_PROCESSES,
    });
  });

  test('a connection needs the policy and the plan, and is never asked about', () => {
    const planned = [...keys.domains, ...install.domains];
    const connect = { kind: 'connect', host: 'packages.example.com', port: 443, planned };
    const byCommand = ['pnpm', 'add', 'x'];
    for (const mode of MODES) {
      const auth = { ...authWith({ ...keys, ask: 'always' }), mode };
      expect(decide(auth, [{ ...connect, byCommand }])).toMatchObject({ verdict: 'allow', risk: 'high' });
      expect(decide(auth, [connect]).reason.en).toContain('adds "packages.example.com" to `domains`');
      expect(decide(auth, [{ ...connect, byCommand, planned: [] }]).reason.en).toContain('Run the command again');
      expect(decide({ ...auth, work: 'ended' }, [{ ...connect, byCommand }]).code).toBe('task_ended');
    }
  });
});

test('widening is told in plain words, with an unset limit at its default', () => {
  const told = (before, after) =>
    widenings(...[before, after].map((keys) => policyWith({ allowed_commands: ['a'], ...keys }))).map(({ en }) => en);
  expect(told({ max_memory: '512MB' }, { max_memory: '2GB' })).toEqual([expect.stringContaining('from 512MB to 2GB')]);
  expect(told({}, { max_processes: 5000 })).toEqual([expect.stringContaining('from 4096 to 5000')]);
  expect(told({}, { max_processes: 100 })).toEqual([]);
  expect(told({ domains: '*.example.com' }, { domains: '*.a.example.com:443' })).toEqual([]);
  expect(told({ domains: '*.example.com' }, { domains: 'a.example.com' })).toHaveLength(1);
});
