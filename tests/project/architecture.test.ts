import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

// From the bottom up. A part may import its own layer and those below; the linter rules out cycles.
const LAYERS = [
  ['messages'],
  ['shell'],
  ['policy'],
  ['files', 'sandbox', 'git', 'store', 'upstream'],
  ['gate'],
  ['tools'],
  ['cli', 'mcp', 'web', 'chat', 'clients', 'index.ts', 'library.ts'],
];
const layerOf = (file) => LAYERS.findIndex((parts) => parts.includes(file.split('/')[0]));

const sources = readdirSync('src', { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(join('src', file), 'utf8') }));
const filesWith = (pattern) =>
  sources
    .filter(({ text }) => pattern.test(text))
    .map(({ file }) => file)
    .sort();

test('imports point down only', () => {
  expect(sources.filter(({ file }) => layerOf(file) < 0).map(({ file }) => file)).toEqual([]);
  const imports = sources.flatMap(({ file, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, path]) => [file, join(dirname(file), path)]),
  );
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(imports.filter(([from, to]) => layerOf(to) > layerOf(from))).toEqual([]);
});

test('the pure layers do no input or output', () => {
  const impure = filesWith(/from 'node:(fs|child_process|net|http|https|os)\b/);
  expect(impure).toContain('workspace/apply.ts');
  expect(impure.filter((file) => layerOf(file) <= layerOf('policy'))).toEqual([]);
});

test('A6.1 only the route makes a permit and performs, and only the journal writes a changeset', () => {
  expect(filesWith(/as (unknown as )?Permit\b/)).toEqual(['gate/route.ts']);
  expect(filesWith(/\.perform\(/)).toEqual(['gate/route.ts']);
  expect(filesWith(/\bwriteChanges\(/)).toEqual(['workspace/apply.ts', 'workspace/journal.ts']);
});
