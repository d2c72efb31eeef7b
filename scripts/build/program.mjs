import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { repository } from '../setup.mjs';

const manifest = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));

/** Not an alias, which would also reach the packages that bring an undici of their own. */
const undiciParts = {
  name: 'undici-parts',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^undici$/ }, ({ importer }) =>
      importer.endsWith('way-out.ts') ? { path: join(repository, 'scripts/build/undici-parts.mjs') } : undefined,
    ),
};

const forNode = {
  absWorkingDir: repository,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // Packages that carry a binary stay outside; all others are bundled, and so are dev dependencies.
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
  alias: {
    '@modelcontextprotocol/server/_shims': './scripts/build/sdk-shims.mjs',
    '@secretlint/profiler': './scripts/build/no-profiler.mjs',
  },
  plugins: [undiciParts],
  metafile: true,
  logLevel: 'warning',
};

/** Each `import()` becomes a chunk, so a program loads only what it uses. */
const library = {
  entryPoints: ['src/index.ts'],
  splitting: true,
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
};

const BUNDLES = ['serve', 'hook', 'program'];

/** In the form that src/cli/bundle.ts runs. A module behind an `import()` still runs only when it is asked for. */
const bundles = {
  entryPoints: BUNDLES.map((name) => `src/cli/entries/${name}.ts`),
  format: 'cjs',
  outExtension: { '.js': '.bundle' },
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl' },
  banner: {
    js: "(function (require, bundleFile) { 'use strict'; const bundleUrl = require('node:url').pathToFileURL(bundleFile).href;",
  },
  footer: { js: '})' },
};

const launcher = { entryPoints: { cli: 'src/cli/main.ts' }, format: 'cjs' };

export async function buildProgram() {
  const builds = await Promise.all([library, bundles, launcher].map((options) => build({ ...forNode, ...options })));
  // esbuild leaves regular expressions unescaped, and one wide character doubles the source's size in memory.
  for (const file of BUNDLES.map((name) => `dist/${name}.bundle`)) {
    const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
  }
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  chmodSync('dist/cli.js', 0o755);
  return builds;
}
