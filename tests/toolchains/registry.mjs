// The registries of five ecosystems in one server on loopback. It is the person's proxy, so it can answer for any name.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

export const DEBIAN_MAVEN = '/usr/share/maven-repo';

const PACK = `
import gzip, io, json, sys, tarfile, zipfile
files, out = json.load(sys.stdin), io.BytesIO()
if sys.argv[1] == 'zip':
    with zipfile.ZipFile(out, 'w') as archive:
        for name, text in files.items(): archive.writestr(zipfile.ZipInfo(name), text)
    sys.stdout.buffer.write(out.getvalue())
else:
    with tarfile.open(fileobj=out, mode='w') as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name); entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    sys.stdout.buffer.write(gzip.compress(out.getvalue(), mtime=0))`;

const packed = new Map();
function pack(format, files) {
  const input = JSON.stringify(files);
  if (!packed.has(input)) packed.set(input, execFileSync('/usr/bin/python3', ['-Ic', PACK, format], { input }));
  return packed.get(input);
}
const digest = (algorithm, bytes) => createHash(algorithm).update(bytes).digest('hex');

/** A build back end that makes an editable wheel. A build without the registry cannot fetch it. */
const BACK_END = `
import os, tomllib, zipfile
def build_editable(folder, *_, **__):
    needs = ''.join(f'Requires-Dist: {each}\\n' for each in tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'])
    with zipfile.ZipFile(f'{folder}/pond-1-py3-none-any.whl', 'w') as wheel:
        wheel.writestr('pond.pth', os.path.abspath('src'))
        wheel.writestr('pond-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: pond\\nVersion: 1\\n' + needs)
        wheel.writestr('pond-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
        wheel.writestr('pond-1.dist-info/RECORD', '')
    return 'pond-1-py3-none-any.whl'
`;

function wheelOf(name) {
  const files = {
    [`${name}.py`]: name === 'backend' ? BACK_END : `NAME = '${name}'\n`,
    [`${name}-1.0.0.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0.0\n`,
    [`${name}-1.0.0.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  };
  const record = `${name}-1.0.0.dist-info/RECORD`;
  return pack('zip', { ...files, [record]: [...Object.keys(files), record].map((file) => `${file},,\n`).join('') });
}

const crateOf = (name) =>
  pack('tar', {
    [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\n`,
    [`${name}-1.0.0/src/lib.rs`]: `pub const NAME: &str = "${name}";\n`,
  });

const tarballOf = (name) =>
  pack('tar', {
    'package/package.json': JSON.stringify({ name, version: '1.0.0' }),
    'package/index.js': `module.exports = '${name}';\n`,
  });

function npmDocument(name) {
  const dist = {
    tarball: `http://npm.test/mirror/${name}/-/${name}-1.0.0.tgz`,
    shasum: digest('sha1', tarballOf(name)),
  };
  const versions = { '1.0.0': { name, version: '1.0.0', dist } };
  return JSON.stringify({
    name,
    'dist-tags': { latest: '1.0.0' },
    versions,
    time: { '1.0.0': '2020-01-01T00:00:00Z' },
  });
}

function fromDebian(path) {
  const file = join(DEBIAN_MAVEN, path);
  return existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
}

/** Each has the packages `one` and `two`, which give their own names. */
const ROUTES = [
  [/^npm.test\/mirror\/(one|two)$/, npmDocument, 'application/json'],
  [/^npm.test\/mirror\/(one|two)\/-\//, tarballOf],
  [
    /^python.test\/simple\/(one|two|backend)\/$/,
    (name, file = `${name}-1.0.0-py3-none-any.whl`) =>
      `<!DOCTYPE html><a href="/files/${file}#sha256=${digest('sha256', wheelOf(name))}">${file}</a>`,
    'text/html',
  ],
  [/^python.test\/files\/(\w+)-.*whl$/, wheelOf],
  [/^go.test\/x.test\/(?:one|two)\/@v\/list$/, () => 'v1.0.0\n'],
  [/^go.test\/x.test\/(?:one|two)\/@v\/v1.0.0.info$/, () => '{"Version":"v1.0.0"}'],
  [/^go.test\/x.test\/(one|two)\/@v\/v1.0.0.mod$/, (name) => `module x.test/${name}\n`],
  [
    /^go.test\/x.test\/(one|two)\/@v\/v1.0.0.zip$/,
    (name) =>
      pack('zip', {
        [`x.test/${name}@v1.0.0/go.mod`]: `module x.test/${name}\n`,
        [`x.test/${name}@v1.0.0/name.go`]: `package ${name}\n\nconst Name = "${name}"\n`,
      }),
  ],
  [/^cargo.test\/index\/config.json$/, () => '{"dl":"http://cargo.test/crates"}'],
  [
    /^cargo.test\/index\/3\/.\/(one|two)$/,
    (name) => JSON.stringify({ name, vers: '1.0.0', deps: [], features: {}, cksum: digest('sha256', crateOf(name)) }),
  ],
  [/^cargo.test\/crates\/(one|two)\//, crateOf],
  [
    /^maven.test\/pond\/(one|two)\/1\/.*pom$/,
    (name) =>
      `<project><modelVersion>4.0.0</modelVersion><groupId>pond</groupId><artifactId>${name}</artifactId><version>1</version></project>`,
  ],
  [/^maven.test\/pond\/(one|two)\/1\/.*jar$/, (name) => pack('zip', { [`${name}.txt`]: name })],
  [/^maven.test\/(.*)/, fromDebian],
];

function answerTo(address) {
  const hashed = /^(maven.test.*)\.sha1$/.exec(address)?.[1];
  const [pattern, make, type] = ROUTES.find(([each]) => each.test(hashed ?? address)) ?? [];
  const body = make?.(pattern.exec(hashed ?? address)[1]);
  return { body: body && hashed ? digest('sha1', body) : body, type };
}

/** Gives its port, and the way to stop it. */
export async function startRegistries() {
  const server = createServer(({ url, headers }, response) => {
    const { hostname, pathname } = new URL(url, `http://${headers.host}`);
    const { body, type = 'application/octet-stream' } = answerTo(hostname + pathname);
    response.writeHead(body ? 200 : 404, { 'content-type': type, 'content-length': body?.length ?? 0 }).end(body);
  });
  server.on('connect', ({ url }, socket) => {
    if (!url.endsWith('.test:80')) return socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, close: () => void server.close().closeAllConnections() };
}
