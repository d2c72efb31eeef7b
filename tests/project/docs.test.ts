import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { minimatch } from 'minimatch';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/policy/parse.ts';

const pages = [
  ...['README.md', 'README.ja.md', 'CONTRIBUTING.md'],
  ...readdirSync('docs', { recursive: true }).flatMap((file) => (file.endsWith('.md') ? [join('docs', file)] : [])),
];
const found = (pattern) =>
  pages.flatMap((page) => [...readFileSync(page, 'utf8').matchAll(pattern)].map(([, text]) => ({ page, text })));

test('every link between pages leads somewhere, and every page is linked to', () => {
  const targets = found(/\]\((?!https?:|#)([^)#]+)/g).map(({ page, text }) => join(dirname(page), text));
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
  expect(pages.filter((page) => !targets.includes(page))).toEqual([]);
});

test('every policy in the docs is valid', () => {
  const policies = found(/```yaml\n([\s\S]*?)```/g).filter(({ text }) =>
    /^(allowed_tools|stages|approval|roles|servers|mode):/m.test(text),
  );
  expect(policies.length).toBeGreaterThan(5);
  for (const { page, text } of policies) expect(() => parsePolicy(text, page)).not.toThrow();
});

test('each file that the trusted core lists exists', () => {
  const [core] = /## The trusted core[\s\S]*?\n## /.exec(readFileSync('docs/architecture.md', 'utf8'));
  const named = [...core.matchAll(/`(\w+\/[^`]*)`/g)].map(([, path]) => path).filter((path) => path !== 'src/');
  const sources = readdirSync('src', { recursive: true });
  expect(named.length).toBeGreaterThan(30);
  expect(named.filter((path) => !sources.some((file) => minimatch(file, path.replace(/\/$/, ''))))).toEqual([]);
});
