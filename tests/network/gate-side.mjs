// Plays the gate's part, in a process of its own so that it can live in a made-up internet as any user.
import { createSecureContext } from 'node:tls';
import { TaskNetwork } from '../../src/network/task-network.ts';

const held = [];
const hold = (thing) => held.push(thing) - 1;
const events = [];

/** `verdict` is what the judge gives, or "throw". */
function answer(verdict, event) {
  events.push(event);
  if (verdict === 'throw') throw new Error('The log is full.');
  return verdict;
}

const portLease =
  (direction) =>
  async (network, port, verdict = true, name = 'judged') =>
    hold(await held[network].forward(direction, port, async () => answer(verdict, `${name} ${port}`)));

const calls = {
  async open(programs) {
    const network = await TaskNetwork.open(programs);
    return { id: hold(network), enter: network.enter };
  },
  async proxy(network, verdicts) {
    const proxy = await held[network].proxy({
      judge: async (host, port) => answer(verdicts[host] ?? false, `judged ${host} ${port}`),
      onRefused: (host, port, reason) => events.push(`${reason.code} ${host} ${port}`),
    });
    return { id: hold(proxy), environment: proxy.environment };
  },
  /** A proxy that relays every connection with these `swaps`. Gives the certificate to trust too. */
  async relay(network, swaps) {
    const { certificate, contextFor } = await (await import('../../src/network/authority.ts')).createAuthority();
    const outside = createSecureContext();
    const { environment } = await held[network].proxy({
      judge: async () => ({ wildcard: false }),
      onRefused() {},
      routeFor: ({ host, port }) => ({
        ...{ host, port, secretsFor: () => ({ swaps }) },
        tls: { inside: () => contextFor(host), outside: () => outside },
      }),
    });
    return { certificate, environment };
  },
  forwardIn: portLease('local'),
  publish: portLease('publish'),
  alive: (network) => held[network].alive,
  close: (id) => held[id].close(),
  events: () => events.splice(0),
  peakMemory: () => process.resourceUsage().maxRSS * 1024,
};

process.on('message', async ({ id, name, args }) => {
  try {
    process.send({ id, result: await calls[name](...args) });
  } catch ({ code, message }) {
    process.send({ id, error: { code, message } });
  }
});
process.on('disconnect', () => process.exit());
