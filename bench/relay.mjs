// What the relay costs a download and a streamed reply. It needs Linux, bubblewrap, curl, iproute2 and openssl.
import { equal } from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { Readable } from 'node:stream';
import { startGate } from '../tests/network/driver.mjs';
import { startInternet } from '../tests/support/internet.mjs';
import { interleave, reportRatio } from './support/measure.mjs';

// Random, as an archive is: the search for a secret then meets its first letter often.
const MEGABYTE = randomBytes(1_000_000);
const SAVED = `/dev/shm/duckgate-download-${process.pid}`;
const SWAP = { standIn: 'standin'.padEnd(40, '0'), value: randomBytes(20).toString('hex') };
const EVENTS = 200;

/** Sends each event only once the client has answered the one before, so a reply that was held back would never end. */
function serve(request, response) {
  if (request.url === '/events') return request.on('data', () => response.write('data: x\n\n'));
  const megabytes = Number(request.url.slice(1));
  response.setHeader('Content-Length', megabytes * MEGABYTE.length);
  Readable.from(Array(megabytes).fill(MEGABYTE)).pipe(response);
}

const internet = await startInternet({ 'files.test': '203.0.113.1' });
await internet.listen(https.createServer(internet.tls, serve), 'files.test', 443);
const gate = startGate(internet);
const network = await gate.openNetwork();
const { certificate, environment } = await gate.call('relay', network.id, [SWAP]);
const authority = `${internet.certificateFile}.relay`;
writeFileSync(authority, certificate);
const trust = { CURL_CA_BUNDLE: authority, NODE_EXTRA_CA_CERTS: authority };
const relayed = (script) => network.inside(script, { ...environment, ...trust });

const download = (run, megabytes, file) => async () => {
  const { output } = await run(`curl -sS -o ${file} -w '%{size_download}' https://files.test/${megabytes}`);
  return () => {
    equal(output, String(megabytes * MEGABYTE.length));
    rmSync(SAVED, { force: true });
  };
};
for (const [fate, file] of Object.entries({ saved: SAVED, discarded: '/dev/null' })) {
  const contenders = [relayed, gate.outside].map((run) => download(run, 200, file));
  reportRatio(`200 MB, ${fate}`, await interleave(10, contenders), { against: 'no relay', goal: 2 });
}

const peak = async () => ({ median: (await gate.call('peakMemory')) / 1e6 });
const before = await peak();
(await download(relayed, 2000, '/dev/null')())();
reportRatio("the gate's peak memory after 2 GB", [await peak(), before], { against: 'after 200 MB', unit: 'MB' });

const undici = JSON.stringify(import.meta.resolve('undici').slice('file://'.length));
const CLIENT = `
const { EnvHttpProxyAgent, request } = require(${undici});
const body = new stream.PassThrough();
body.write("x");
request("https://files.test/events", { method: "POST", body, dispatcher: new EnvHttpProxyAgent() }).then(async (reply) => {
  let [count, began] = [0, performance.now()];
  for await (const _ of reply.body) if (++count <= ${EVENTS}) body.write("x"); else break;
  console.log((performance.now() - began) / ${EVENTS});
  process.exit();
});`;
const turn = async (run) => ({ median: Number((await run(`node --no-warnings -e '${CLIENT}'`)).output) });
reportRatio('one event of a stream, and its answer', [await turn(relayed), await turn(gate.outside)], {
  against: 'no relay',
});

await gate.stop();
await internet.close();
