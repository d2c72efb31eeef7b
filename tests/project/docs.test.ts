import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { minimatch } from 'minimatch';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/policy/parse.ts';

const pages = [
  ...['README.md', 'README.ja.md', 'CONTRIBUTING.md', 'CHANGELOG.md'],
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

const [core] = /## The trusted core[\s\S]*?\n## /.exec(readFileSync('docs/architecture.md', 'utf8'));
const sources = readdirSync('src', { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const pathsIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, path]) => path).filter((path) => path !== 'src/');
const filesAt = (path) => sources.filter((file) => minimatch(file, path.replace(/\/$/, '/**')));

test('each file that the trusted core lists exists', () => {
  expect(pathsIn(core).length).toBeGreaterThan(30);
  expect(pathsIn(core).filter((path) => filesAt(path).length === 0)).toEqual([]);
});

test('the stated size of the trusted core is within 3% of the files in its table', () => {
  const files = new Set(pathsIn(core.match(/^\|.*/gm).join('\n')).flatMap(filesAt));
  const lines = [...files].reduce(
    (sum, file) => sum + readFileSync(join('src', file), 'utf8').split('\n').length - 1,
    0,
  );
  const stated = Number(/([\d,]+) lines/.exec(core)[1].replaceAll(',', ''));
  expect(Math.abs(stated - lines) / lines, `it has ${lines} lines: update docs/architecture.md`).toBeLessThan(0.03);
});
