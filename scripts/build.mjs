import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { saveCodeCaches } from './build/code-cache.mjs';
import { writeNotices } from './build/notices.mjs';
import { bundledPackages } from './build/packages.mjs';
import { buildProgram } from './build/program.mjs';
import { writeSbom } from './build/sbom.mjs';
import { repository, run } from './setup.mjs';

process.chdir(repository);
rmSync('dist', { recursive: true, force: true });

const buildPage = (outdir, source, more = []) =>
  build({
    absWorkingDir: repository,
    entryPoints: [
      ...['main.tsx', 'style.css', 'index.html', ...more].map((file) => `${source}/${file}`),
      'src/web/page/duck.svg',
    ],
    entryNames: '[name]',
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    charset: 'utf8',
    loader: { '.html': 'copy', '.svg': 'copy', '.png': 'copy', '.webmanifest': 'copy' },
    metafile: true,
    logLevel: 'warning',
  });
const pages = await Promise.all([
  buildPage('dist/page', 'src/web/page'),
  buildPage('dist/hub-page', 'src/hub/page', ['app.webmanifest', 'icon.png']),
]);
const packages = bundledPackages([...pages, ...(await buildProgram())]);
writeNotices(packages);
await Promise.all([writeSbom(packages), saveCodeCaches()]);

if (process.argv.includes('--types')) {
  run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json']);
  writeFileSync('dist/types/package.json', '{ "type": "module" }\n');
}
