import fc from 'fast-check';
import { parseCommandLine } from '../../src/shell/parse.ts';

// Few names, so that patterns and paths often meet.

const NAMES = ['src', 'SRC', 'a', 'a.js', 'b.test.js', '.env', '(auth)', 'が', 'が'.normalize('NFD'), 'x\ny', '🦆'];
const GLOBS = ['*', '**', '**', '*.js', '*.test.*', '.*', '?', 'a*', '{a,src}', '*.{js,md}'];

const joined = (names, maxLength) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength }).map((parts) => parts.join('/'));
const someOf = (values) => fc.shuffledSubarray(values);

export const path = joined(NAMES, 4);
export const pattern = fc
  .tuple(
    fc.constantFrom('', '', '/'),
    joined([...NAMES.filter((name) => !name.includes('\n')), ...GLOBS], 3),
    fc.constantFrom('', '', '/', '/**'),
  )
  .map((parts) => parts.join(''));

const patterns = (maxLength) => fc.array(pattern, { maxLength });
const ask = fc.constantFrom(undefined, undefined, 'always', 'never');
const OPERATIONS = ['status', 'branch', 'commit'];

export const pathEntry = fc.record({
  name: fc.constantFrom('fs_read', 'fs_write'),
  paths: fc.oneof(patterns(3), fc.constant(['**'])),
  deny_paths: patterns(1),
  except_paths: patterns(1),
  ask,
});

const entry = fc.oneof(
  { arbitrary: pathEntry, weight: 3 },
  fc.record({
    name: fc.constant('git'),
    allowed_operations: someOf(OPERATIONS),
    deny_operations: fc.subarray(OPERATIONS, { maxLength: 1 }),
    ask,
  }),
  fc.record({
    name: fc.constant('shell_exec'),
    allowed_commands: someOf(['npm test', 'npm *', 'make', 'make all *']),
    deny_commands: fc.subarray(['npm', 'make', 'rm'], { maxLength: 1 }),
    domains: someOf(['example.com', '*.example.com', 'a.example.com:22']),
    local_ports: someOf([22, 5432]),
    publish_ports: someOf([5173]),
    ask,
  }),
);

export const policy = fc.record({
  deny_paths: patterns(1),
  allowed_tools: fc.array(entry, { minLength: 2, maxLength: 7 }),
});
export const mode = fc.constantFrom('strict', 'standard', 'trusted');

const anyPath = fc.oneof({ arbitrary: path, weight: 9 }, joined(['src', '.git', 'Duckgate.yaml'], 2));
export const pathDeed = fc.record(
  { kind: fc.constantFrom('read', 'write'), path: anyPath, asked: anyPath },
  { requiredKeys: ['kind', 'path'] },
);

/** What an action does, in the tests' own terms. */
const deed = fc.oneof(
  { arbitrary: pathDeed, weight: 3 },
  fc.record({ kind: fc.constant('git'), operation: fc.constantFrom(...OPERATIONS) }),
  fc.record({
    kind: fc.constant('connect'),
    host: fc.constantFrom('example.com', 'a.example.com', 'aexample.com'),
    port: fc.constantFrom(22, 80, 443),
    planned: someOf(['example.com', '*.example.com', '*.example.com:22']),
  }),
  fc.record({
    kind: fc.constant('port'),
    direction: fc.constantFrom('local', 'publish'),
    port: fc.constantFrom(5173, 5432),
  }),
  fc.record({
    kind: fc.constant('command'),
    words: fc
      .constantFrom('npm test', 'npm', 'npm test -u', 'make', 'make all', 'make allow', 'rm x')
      .map((line) => line.split(' ')),
  }),
);
export const deeds = fc.array(deed, { minLength: 1, maxLength: 2 });

export function effectOf({ kind, path, asked, words, ...rest }) {
  if (['git', 'connect', 'port'].includes(kind)) return { kind, ...rest };
  if (kind !== 'command') return { kind, place: { real: path, asked, label: path } };
  const line = parseCommandLine(words.join(' '));
  return {
    kind,
    line,
    cwd: { real: '', label: '.' },
    folders: [],
    redirections: [],
    confinement: { state: 'confined' },
  };
}

/** `PROPERTY_SEED` and `PROPERTY_SCALE` explore further than CI does. */
export const runs = (count) => ({
  seed: Number(process.env.PROPERTY_SEED ?? 1),
  numRuns: count * Number(process.env.PROPERTY_SCALE ?? 1),
});
