import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { digestOf } from '../../src/hub/digest.ts';
import { brief, NO_WAIT, personAt, policyWith, write } from '../core/support.ts';
import { joinedProject, outcomeOf, WITH_HUB } from './support.ts';

const TOKEN = `duckgate_${'A'.repeat(43)}`;

/** A hub that says whatever the test has it say. `fault` takes over every reply. */
async function faultyHub() {
  const hub = { calls: [], sent: [], endings: [], held: [], fault: undefined };
  const streams = new Set();
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    hub.calls.push(`${method} ${url}`);
    const body = await text(request).catch(() => '');
    if (hub.fault) return hub.fault(response);
    if (url.endsWith('/news')) return streams.add(response) && response.write('"!"\n');
    const withDigest = (sent) => ({ ...sent, digest: digestOf(url.split('/')[4], sent) });
    if (method === 'POST') hub.sent.push(withDigest(JSON.parse(body)));
    if (method === 'PUT') hub.endings.push(JSON.parse(body));
    response.end(JSON.stringify(method === 'GET' ? hub.held : {}));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  function hold(...held) {
    hub.held = held;
    for (const stream of streams) stream.write('"!"\n');
  }
  return Object.assign(hub, { url: `http://127.0.0.1:${server.address().port}`, hold });
}

const answerTo = ({ id, serial, digest }, answer = { choice: 'yes' }, person = 'ann') => ({
  reference: `${id}.${serial}`,
  digest,
  answered: { person, answer },
});

test('an answer for another request, machine or digest, a replayed one, and one that saves are refused and logged', async () => {
  const hub = await faultyHub();
  const home = await joinedProject(hub.url, TOKEN, { may_request: ['paths'] });
  const local = personAt(home);
  const agent = await home.connect();
  const refusals = () => local.log().filter(({ code }) => code === 'answer_refused');
  async function ask(...call) {
    const { id } = await agent.call(...call);
    await expect.poll(() => hub.sent.some((request) => request.id === id)).toBe(true);
    return hub.sent.find((request) => request.id === id);
  }
  async function refused(held, reason) {
    const before = refusals().length;
    hub.hold(held);
    await expect
      .poll(() => refusals().slice(before))
      .toContainEqual(expect.objectContaining({ subject: held.reference, reason: expect.stringMatching(reason) }));
  }

  const [one, two] = [await ask(...write('src/a.js')), await ask(...write('src/b.js'))];
  const access = await ask('request_access', { write_paths: ['docs/**'], purpose: 'Write the docs' });
  await refused(answerTo({ ...one, id: 'elsewhere' }), /no request of this project/);
  await refused(answerTo({ ...one, digest: two.digest }), /digest/);
  await refused(answerTo(one, { choice: 'YES' }), /not one that a hub may give/);
  await refused(answerTo(two, { choice: 'yes' }, 'ann\n\u001b[2J'), /not one that a hub may give/);
  await refused(answerTo(two, { choice: 'yes', parts: { 'src/b.js': 'land' } }), /./);
  await refused(answerTo(access, { choice: 'save' }), /not one that a hub may give/);

  const accepted = home.read('duckgate.yaml');
  await home.setPolicy(accepted.replace('src/**', '"**"'), { accept: false });
  await expect.poll(() => local.open().length).toBe(4);
  const acceptance = local.open().at(-1);
  await refused(answerTo({ ...acceptance, digest: one.digest }), /cannot be answered at the hub/);
  expect(hub.sent.map(({ id }) => id)).not.toContain(acceptance.id);
  expect([local.open().length, home.exists('src')]).toEqual([4, false]);
  await home.setPolicy(accepted, { accept: false });

  // This hub goes on giving the right answer after it was told that it had been taken.
  await refused(answerTo(one), /came again/);
  expect(brief(await outcomeOf(agent, one))).toBe('done');
  expect(local.log(one.id).map(({ status }) => status)).toEqual(['asked', 'answered', 'started', 'done']);

  hub.hold();
  await local.answer('no');
  await refused(answerTo(two), /had ended before/);
  expect([brief(await outcomeOf(agent, two)), home.exists('src/b.js')]).toEqual(['declined', false]);
});

test('a hub that is silent, broken or talks nonsense approves nothing, and holds up no local answer', async () => {
  const [hub, elsewhere] = [await faultyHub(), await faultyHub()];
  const home = await joinedProject(hub.url, TOKEN);
  const local = personAt(home);
  const agent = await home.connect();
  const faults = [
    (response) => response.end('<html>yes</html>'),
    (response) => response.end('[{"answered":{"person":"ann","answer":{"choice":"yes"}}}]'),
    (response) => response.end(Buffer.alloc(20e6, ' ')),
    (response) => response.writeHead(307, { location: elsewhere.url }).end(),
    (response) => response.writeHead(500).end(),
    (response) => response.destroy(),
    () => {},
  ];
  for (const [index, fault] of faults.entries()) {
    hub.fault = fault;
    const before = hub.calls.length;
    const asked = await agent.call(...write(`src/${index}.js`));
    await expect.poll(() => hub.calls.length).toBeGreaterThan(before);
    expect(local.open()).toMatchObject([{ id: asked.id }]);
    await (index < faults.length - 1 ? local.answer('yes') : home.cli('approve', asked.id));
    expect(brief(await outcomeOf(agent, asked))).toBe('done');
  }
  expect(local.log().filter(({ channel }) => channel === 'hub')).toEqual([]);
  expect(elsewhere.calls).toEqual([]);
});

test('a project sends nothing until a policy with `hub` is accepted, and never a question cut to fit', async () => {
  const hub = await faultyHub();
  const home = await joinedProject(hub.url, TOKEN, { approval: NO_WAIT });
  const local = personAt(home);
  const agent = await home.connect();
  const optedIn = policyWith({ approval: WITH_HUB, writing: { max_lines_per_file: 100_000 } });
  await home.setPolicy(optedIn, { accept: false });
  await agent.call(...write('src/before.js'));
  expect(await home.cli('pending')).toContain('now leave this machine');
  expect((await home.run(['doctor', '--json'])).stdout).toContain('hub_unused');
  expect(hub.calls).toEqual([]);

  await home.cli('policy', 'accept', '--yes');
  await agent.call(...write('src/large.js', `${'x'.repeat(99)}\n`.repeat(45_000)));
  const after = await agent.call(...write('src/after.js'));
  await expect.poll(() => hub.sent.length).toBeGreaterThan(0);
  expect(new Set(hub.sent.map(({ id }) => id))).toEqual(new Set([after.id]));
  expect(local.log().filter(({ tool }) => tool === 'hub')).toMatchObject([{ status: 'failed', code: 'too_large' }]);

  // Nothing polls.
  hub.hold({ ...answerTo(hub.sent[0]), answered: undefined });
  const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
  await expect.poll(() => hub.calls.some((call) => call.endsWith('/news'))).toBe(true);
  await pause(1500);
  const calls = hub.calls.length;
  await pause(3000);
  expect(hub.calls.length).toBe(calls);

  // Opting out takes back what is there.
  await home.setPolicy(policyWith({ approval: NO_WAIT }));
  await expect.poll(() => hub.endings[0]).toEqual({ state: 'withdrawn', taken: false });
  await pause(500);
  const lastCall = hub.calls.length;
  await agent.call(...write('src/private.js'));
  await agent.client.close();
  expect(hub.calls.slice(lastCall)).toEqual([]);
});

test('`doctor` notices a proxy that holds the stream back', async () => {
  const hub = await faultyHub();
  hub.fault = (response) => response.req.url.endsWith('/news') || response.end('{"machine":"laptop"}');
  const home = await joinedProject(hub.url, TOKEN);
  expect((await home.run(['doctor', '--json'])).stdout).toContain('hub_no_news');
});
