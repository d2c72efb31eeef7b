// What the proxy costs a download. It needs Linux, bubblewrap, curl, iproute2 and openssl.
import { equal } from 'node:assert/strict';
import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { startGate } from '../tests/network/driver.mjs';
import { startInternet } from '../tests/support/internet.mjs';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';

const MEGABYTE = Buffer.alloc(1_000_000, 'x');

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
const download = (run, scheme, megabytes) => async () => {
  const { output } = await run(`curl -sS -o /dev/null -w '%{size_download}' ${scheme}://files.test/${megabytes}`);
  return () => equal(output, String(megabytes * MEGABYTE.length));
};

for (const scheme of ['https', 'http']) {
  const times = await interleave(10, [download(proxied, scheme, 200), download(gate.outside, scheme, 200)]);
  reportRatio(`200 MB over ${scheme}, through the proxy`, times, { against: 'a direct download', goal: 1.5 });
}

const peak = async () => ({ median: (await gate.call('peakMemory')) / 1e6 });
const before = await peak();
for (const scheme of ['https', 'http']) (await download(proxied, scheme, 2000)())();
reportRatio("the gate's peak memory after 2 GB", [await peak(), before], { against: 'after 200 MB', unit: 'MB' });

await gate.stop();
await internet.close();
