// What the proxy costs a download. It needs Linux, bubblewrap, curl, iproute2 and openssl.
import { equal } from 'node:assert/strict';
import { rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { startGate } from '../tests/network/driver.mjs';
import { startInternet } from '../tests/support/internet.mjs';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';

const MEGABYTE = Buffer.alloc(1_000_000, 'x');
// In memory, on both sides of the sandbox.
const SAVED = `/dev/shm/duckgate-download-${process.pid}`;

function serve(request, response) {
  const megabytes = Number(request.url.slice(1));
  response.setHeader('Content-Length', megabytes * MEGABYTE.length);
  Readable.from(Array(megabytes).fill(MEGABYTE)).pipe(response);
}

const internet = await startInternet({ 'files.test': '203.0.113.1' });
await internet.listen(http.createServer(serve), 'files.test', 80);
await internet.listen(https.createServer(internet.tls, serve), 'files.test', 443);
const gate = startGate(internet);

async function openAndClose() {
  const { id } = await gate.openNetwork();
  await gate.call('proxy', id, {});
  return () => gate.call('close', id);
}
reportAlone('opening a network with a proxy', ...(await interleave(20, [openAndClose])));

const network = await gate.openNetwork();
const { environment } = await gate.call('proxy', network.id, { 'files.test': { wildcard: false } });
const proxied = (script) => network.inside(script, environment);
const download = (run, scheme, megabytes, file) => async () => {
  const { output } = await run(`curl -sS -o ${file} -w '%{size_download}' ${scheme}://files.test/${megabytes}`);
  return () => {
    equal(output, String(megabytes * MEGABYTE.length));
    rmSync(SAVED, { force: true });
  };
};

for (const scheme of ['https', 'http']) {
  for (const [fate, file] of Object.entries({ saved: SAVED, discarded: '/dev/null' })) {
    const contenders = [proxied, gate.outside].map((run) => download(run, scheme, 200, file));
    reportRatio(`200 MB over ${scheme}, ${fate}`, await interleave(10, contenders), { against: 'no proxy', goal: 1.5 });
  }
}

const peak = async () => ({ median: (await gate.call('peakMemory')) / 1e6 });
const before = await peak();
for (const scheme of ['https', 'http']) (await download(proxied, scheme, 2000, '/dev/null')())();
reportRatio("the gate's peak memory after 2 GB", [await peak(), before], { against: 'after 200 MB', unit: 'MB' });

await gate.stop();
await internet.close();
