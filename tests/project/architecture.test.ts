import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

// From the bottom up. A folder may import those of lower layers, and of its own layer only the ones named beside it.
const LAYERS = [
  { base: [] },
  { messages: [] },
  { policy: ['shell', 'toolchains'], shell: [], toolchains: [] },
  {
    files: [],
    network: [],
    git: ['files', 'network'],
    store: ['files', 'git'],
    upstream: ['files', 'network', 'sandbox', 'store'],
    secrets: ['files', 'network'],
    sandbox: ['files', 'network', 'secrets'],
  },
  { 'working-copy': [] },
  { project: [] },
  { approvals: [], workspace: ['approvals'], draft: ['approvals', 'workspace'], tasks: ['approvals', 'workspace'] },
  { gate: [], records: [] },
  { steps: [] },
  { review: [] },
  { tools: [] },
  { setup: [], stages: [], terminal: ['stages'] },
  {
    chat: [],
    clients: [],
    mcp: [],
    web: [],
    hub: ['web'],
    run: ['clients', 'mcp'],
    cli: ['chat', 'clients', 'hub', 'mcp', 'run', 'web'],
    'library.ts': [],
    'index.ts': ['hub', 'library.ts'],
  },
];
const folderOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((layer) => folderOf(file) in layer);

const sources = readdirSync('src', { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(join('src', file), 'utf8') }));
const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, path]) => [file, join(dirname(file), path)]),
);
const filesWith = (pattern, folder = '') =>
  sources
    .filter(({ file, text }) => file.startsWith(folder) && pattern.test(text))
    .map(({ file }) => file)
    .sort();

test('imports point down only, and between the folders of one layer only where the layout says so', () => {
  expect(sources.filter(({ file }) => layerOf(file) < 0).map(({ file }) => file)).toEqual([]);
  expect(imports.length).toBeGreaterThan(sources.length);
  const isAllowed = ([from, to]) =>
    layerOf(to) < layerOf(from) || [folderOf(from), ...LAYERS[layerOf(from)][folderOf(from)]].includes(folderOf(to));
  expect(imports.filter((arrow) => !isAllowed(arrow))).toEqual([]);
});

/** What is left once each file that imports nothing, or that nothing imports, has been taken away in turn. */
function inCircles(arrows) {
  const [importers, imported] = [0, 1].map((end) => new Set(arrows.map((arrow) => arrow[end])));
  const rest = arrows.filter(([from, to]) => imported.has(from) && importers.has(to));
  return rest.length === arrows.length ? rest : inCircles(rest);
}

test('no file imports another in a circle, not even for a type', () => {
  expect(inCircles(imports)).toEqual([]);
  expect(inCircles([...imports, ['base/text.ts', 'gate/route.ts']])).toContainEqual(['base/text.ts', 'gate/route.ts']);
});

const INPUT_OR_OUTPUT = /(from |getBuiltinModule\()'node:(fs|child_process|net|http|https|os)\b/;

test('the pure layers do no input or output', () => {
  const impure = filesWith(INPUT_OR_OUTPUT);
  expect(impure).toContain('workspace/writer.ts');
  expect(impure.filter((file) => layerOf(file) <= layerOf('policy'))).toEqual([]);
});

test('tools and the gate reach the project only through a workspace', () => {
  for (const folder of ['tools/', 'steps/', 'gate/']) {
    expect(filesWith(INPUT_OR_OUTPUT, folder)).toEqual([]);
    // Another server is started in the project's folder.
    expect(filesWith(/\.root\b|\{ root\b/, folder).filter((file) => !file.startsWith('tools/proxy/'))).toEqual([]);
  }
});

test("the gate's own requests have one way out", () => {
  const ownWay = /(?<![\w.]|async |^ {2})fetch\(|from 'undici'|\brequest\b.* from 'node:https?'/m;
  // The first is a command's way out, the third a plugin's text, and the last runs in a browser.
  expect(filesWith(ownWay)).toEqual([
    'network/outbound.ts',
    'network/way-out.ts',
    'run/profiles.ts',
    'web/page/client.ts',
  ]);
});

test('all SQL is in the store', () => {
  const withSql = filesWith(/\b(SELECT .* FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM)\b/);
  expect(withSql).toContain('store/log.ts');
  expect(withSql.filter((file) => folderOf(file) !== 'store')).toEqual([]);
});

test('A6.1 only the route makes a permit and performs, and only the journal writes a changeset', () => {
  expect(filesWith(/new Permit\b|as (unknown as )?Permit\b/)).toEqual(['gate/permit.ts']);
  expect(filesWith(/\bPermit\.issue\(/)).toEqual(['gate/route.ts']);
  expect(filesWith(/\.perform\(/)).toEqual(['gate/route.ts']);
  expect(filesWith(/\.takeTurn\(/)).toEqual(['gate/route.ts']);
  expect(filesWith(/\bnew Gate\(/)).toEqual(['tools/index.ts']);
  expect(filesWith(/\bnew Writer\(/)).toEqual(['workspace/journal.ts']);
});
