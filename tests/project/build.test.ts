import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { loadBundle } from '../../src/cli/bundle.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

const read = (file) => readFileSync(file, 'utf8');

test('an edit to a bundle runs, even if it keeps the length', () => {
  const copy = scratch({ 'package.json': read('package.json') });
  for (const file of readdirSync('dist').filter((name) => /^(cli\.js|package\.json|program\.bundle)/.test(name)))
    cpSync(join('dist', file), join(copy, 'dist', file));
  const bundle = join(copy, 'dist/program.bundle');
  const help = () => execFileSync(process.execPath, [join(copy, 'dist/cli.js'), '--help', '--lang', 'en']).toString();
  expect(help()).toContain('say yes to a question');
  writeFileSync(bundle, read(bundle).replace('say yes to a question', 'say YES to a question'));
  expect(help()).toContain('say YES to a question');
});

test.each(['serve', 'hook', 'program'])('the unedited %s bundle finds its compiled code', (name) => {
  const { cacheFile } = loadBundle(resolve(`dist/${name}.bundle`), createRequire(import.meta.url));
  expect(readFileSync(cacheFile).length).toBeGreaterThan(10_000);
});

test('scanning for secrets still finds them, and leaves nothing behind in the process', async () => {
  const home = await project({ policy: 'allowed_tools: [{ name: fs_write, paths: ["src/**"] }]' });
  // Only secretlint knows this shape, so the warning shows that it ran.
  const content = ['postgres://duck', 'h7Gq2xLp9@db.pond.test:5432/ducks'].join(':');
  const program = `
    import { openGate } from ${JSON.stringify(resolve('dist/index.mjs'))};
    const risks = [];
    const gate = openGate({ ask: (question) => (risks.push(...question.risks), { choice: 'yes' }) });
    await gate.call('fs_write', { path: 'src/a', content: ${JSON.stringify(content)}, purpose: 'Connect' });
    await gate.close();
    const entries = ['mark', 'measure'].flatMap((type) => performance.getEntriesByType(type));
    console.log(JSON.stringify({ risks: risks.join(), entries: entries.length }));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: home.root,
    env: home.env,
  });
  expect(JSON.parse(output)).toEqual({ risks: expect.stringMatching(/secret/), entries: 0 });
});

test('the SBOM names exactly what is bundled and what is installed beside it, and no place', () => {
  const text = read('dist/sbom.cdx.json');
  const { bomFormat, metadata, components, dependencies } = JSON.parse(text);
  expect([bomFormat, metadata.component.name]).toEqual(['CycloneDX', 'duckgate']);
  const idsOf = (list) => [...new Set(list.map(({ name, version }) => `${name}@${version}`))].sort();
  const bundled = components.filter(({ properties }) => properties[0].value === 'true');

  const notices = [...read('dist/THIRD-PARTY-NOTICES.txt').matchAll(/^# (\S+) (\d\S+) \(/gm)];
  expect(idsOf(bundled)).toEqual(idsOf(notices.map(([, name, version]) => ({ name, version }))));
  // The bundles name the files of many of their modules.
  const code = readdirSync('dist').flatMap((file) => (/\.(bundle|mjs)$/.test(file) ? read(join('dist', file)) : []));
  const paths = code.join('\n').matchAll(/(?:^\/\/ |\{")(?:node_modules\/((?:@[\w.-]+\/)?[\w.-]+)\/)+/gm);
  const named = new Set([...paths].map(([, name]) => name));
  expect(named.size).toBeGreaterThan(20);
  expect(bundled.map(({ name }) => name)).toEqual(expect.arrayContaining([...named]));

  const { packages } = JSON.parse(read('package-lock.json'));
  const installed = Object.entries(packages)
    .filter(([folder, { dev }]) => folder !== '' && !dev)
    .map(([folder, { version }]) => ({ name: folder.split('node_modules/').at(-1), version }));
  expect(idsOf(components)).toEqual(idsOf([...bundled, ...installed]));
  const known = [metadata.component, ...components].map((component) => component['bom-ref']);
  expect(known).toEqual(expect.arrayContaining(dependencies.flatMap(({ ref, dependsOn }) => [ref, ...dependsOn])));

  expect(text.match(/\w+:\/\/[^/"]*/g)).toEqual(['http://cyclonedx.org']);
  expect(text).not.toContain(process.cwd());
});
