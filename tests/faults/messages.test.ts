import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Outline } from '../../src/mcp/outline.ts';
import { batch, brief, policyWith, read, write } from '../core/support.ts';
import { CLI, project, REVISIONS } from '../support/project.ts';
import { up } from '../support/up.ts';

const MEGABYTE = 1024 * 1024;
const sevenLargeFiles = () => batch(...[...'abcdefg'].map((name) => write(`src/${name}`, 'x'.repeat(9 * MEGABYTE))));
const pond = () => project({ policy: policyWith(), files: { 'src/duck': 'quack\n' } });

/** A server that is sent raw text, which no SDK would send. */
async function rawServer({ root, env }) {
  const child = spawn(process.execPath, [CLI, 'serve'], { cwd: root, env, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const put = async (text) => child.stdin.write(text) || (await once(child.stdin, 'drain'));
  async function ask(text) {
    await put(`${text}\n`);
    return JSON.parse((await lines.next()).value);
  }
  const params = { protocolVersion: REVISIONS[0], capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
  await ask(JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }));
  return { put, ask, pid: child.pid };
}

test.each(REVISIONS)(
  'a call past the size of a message fails, is logged, and the server goes on (%s)',
  async (revision) => {
    const home = await pond();
    const agent = await home.connect({ revision });
    const [large, small] = await Promise.all([agent.call(...sevenLargeFiles()), agent.call(...read('src/duck'))]);
    expect(large).toMatchObject({ status: 'failed', code: 'too_large', text: expect.stringContaining('60 MB') });
    expect(brief(small)).toBe('done');
    expect(await home.jsonLines('log', '--id', large.id)).toMatchObject([{ tool: 'fs_batch', code: 'too_large' }]);
  },
);

test.each(REVISIONS)(
  'over HTTP it gets an error that names the limit, and the server goes on (%s)',
  async (revision) => {
    const agent = await (await up(await pond())).connect({ revision });
    await expect(agent.call(...sevenLargeFiles())).rejects.toThrow(/60 MB/);
    expect(brief(await agent.call(...read('src/duck')))).toBe('done');
  },
);

test.runIf(process.platform === 'linux')(
  'a message of any size is read in bounded memory, to the id at its end',
  async () => {
    const { put, ask, pid } = await rawServer(await pond());
    await put('{"jsonrpc":"2.0","method":"ping","params":{"id":1,"text":"');
    const piece = Buffer.alloc(MEGABYTE, String.raw`\"id\":2} `.padEnd(16));
    for (let count = 0; count < 400; count++) await put(piece);
    expect(await ask('"},"id":"last"}')).toMatchObject({
      id: 'last',
      error: { message: expect.stringContaining('60 MB') },
    });
    const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
    expect(peakKilobytes / 1024).toBeLessThan(300);
  },
);

test('every malformed request gets a reply under its id, and the server goes on', async () => {
  const { put, ask } = await rawServer(await pond());
  const calling = (rest) => `"jsonrpc":"2.0","method":"tools/call","params":{"name":"fs_read",${rest}}`;
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  const requests = [
    '"method":"ping"',
    '"jsonrpc":"2.0","method":7',
    ...['null', '[]', '"text"', '{}', '{"name":{"toString":1}}'].map(
      (params) => `"jsonrpc":"2.0","method":"tools/call","params":${params}`,
    ),
    ...['null', '[]', '"text"', `{"path":${deep}}`, '{"path":{"toString":1}}'].map((it) =>
      calling(`"arguments":${it}`),
    ),
    calling('"_meta":5'),
    calling('"_meta":{"progressToken":{"toString":1}}'),
  ];
  await put('not JSON\nnull\n7\n[]\n\r\n{"id":{"toString":1},"method":"ping"}\n');
  for (const [index, request] of requests.entries()) {
    const { id, error, result } = await ask(`{"id":${index + 1},${request}}`);
    expect([id, Boolean(error ?? result.isError)], request.slice(0, 100)).toEqual([index + 1, true]);
  }
  const { result } = await ask(`{"id":99,${calling('"arguments":{"path":"src/duck"}')}}\r`);
  expect(result.content[0].text).toContain('quack');
});

test("an outline has the message's own id and tool, whatever the arguments hold and wherever the text is cut", () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\{}[],:idあ') });
  const property = fc.property(tricky, fc.oneof(fc.jsonValue(), tricky), fc.nat(20), (id, value, step) => {
    const params = { arguments: { id: value }, long: '\\"'.repeat(600), name: 'fs_batch' };
    const bytes = Buffer.from(JSON.stringify({ params, id }));
    const outline = new Outline();
    for (let at = 0; at < bytes.length; at += step + 1) outline.add(bytes.subarray(at, at + step + 1));
    expect(outline.value()).toEqual({ id, params: { arguments: {}, long: '', name: 'fs_batch' } });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
