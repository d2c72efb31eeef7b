import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { repository, run } from './setup.mjs';

process.chdir(repository);
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  bundle: true,
  // Each `import()` becomes a chunk, so a command loads only the face that it uses.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // Packages that carry a binary stay outside; all others are bundled, and so are dev dependencies.
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
await build({
  entryPoints: ['main.tsx', 'style.css', 'index.html', 'duck.svg'].map((file) => `src/web/page/${file}`),
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  charset: 'utf8',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});
if (existsSync('dist/cli.js')) chmodSync('dist/cli.js', 0o755);

if (process.argv.includes('--types')) {
  run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json']);
}
