import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

/** An npm registry on loopback, which has these versions of any package. Each exports its name and version. */
export async function npmRegistry(versions = ['1.0.0']) {
  const server = createServer(({ url, headers }, response) => {
    const [, name, version] = /^\/([^/]*)(?:\/(.+)\.tgz)?/.exec(url.replace(/^http:\/\/[^/]*/, ''));
    if (name === '-') return response.end('{}');
    if (version) {
      const folder = scratch({
        'package/package.json': JSON.stringify({ name, version }),
        'package/index.js': `module.exports = '${name} ${version}';\n`,
      });
      execFileSync('touch', ['-d', '@0', 'package', 'package/package.json', 'package/index.js'], { cwd: folder });
      return response.end(execFileSync('tar', ['cz', '--sort=name', 'package'], { cwd: folder }));
    }
    const entry = (version) => [
      version,
      { name, version, dist: { tarball: `http://${headers.host}/${name}/${version}.tgz` } },
    ];
    response.end(
      JSON.stringify({ name, 'dist-tags': { latest: versions[0] }, versions: Object.fromEntries(versions.map(entry)) }),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}
