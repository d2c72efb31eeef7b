import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { repository, run } from './setup.mjs';

process.chdir(repository);
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
const common = {
  outdir: 'dist',
  bundle: true,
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
};

// Each `import()` becomes a chunk, so a command loads only the face that it uses.
const loadedLater = { program: 'src/cli/program.ts', extras: 'src/clients/extras.ts' };
await build({ ...common, entryPoints: { ...loadedLater, index: 'src/index.ts' }, splitting: true });

// The hook runs on every tool call, and would pay for each shared chunk. So it lies in the bin itself.
const leaveOut = {
  name: 'leave-out',
  setup({ onResolve }) {
    for (const name of Object.keys(loadedLater)) {
      onResolve({ filter: new RegExp(`^\\./${name}\\.ts$`) }, () => ({ path: `./${name}.js`, external: true }));
    }
  },
};
await build({ ...common, entryPoints: { cli: 'src/cli/main.ts' }, plugins: [leaveOut] });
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
