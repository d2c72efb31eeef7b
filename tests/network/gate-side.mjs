// Plays the gate's part, in a process of its own so that it can live in a made-up internet as any user.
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
  (method) =>
  async (network, port, verdict = true, name = 'judged') =>
    hold(await held[network][method](port, async () => answer(verdict, `${name} ${port}`)));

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
  forwardIn: portLease('forwardIn'),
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
