import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
