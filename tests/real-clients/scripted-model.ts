import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * A model that says what the test tells it to. It listens on a Unix socket, which is the one thing that
 * crosses into the client's network namespace.
 */
export async function scriptedModel(format, socket) {
  const bodies = [];
  let turn = deferred();
  let calls = 0;

  const server = createServer(async (request, response) => {
    const body = await text(request);
    bodies.push(body);
    if (!format.path.test(request.url)) return response.writeHead(404).end();
    const parsed = JSON.parse(body);
    const reply = (what) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(format.stream(what));
    // Clients also ask for titles and summaries; those requests offer no tools, or want a set format.
    if (format.tools(parsed).length === 0 || parsed.text?.format) return reply({ text: 'Done.' });
    turn.resolve({ request: parsed, reply });
  });
  await once(server.listen(socket), 'listening');

  return {
    /** All that the client has sent to the model so far. */
    heard: () => bodies.join('\n'),
    offered: async () => format.tools((await turn.promise).request),
    /** Calls a tool, and gives what the client reported back. */
    async call(call) {
      const { reply } = await turn.promise;
      const id = `call_${++calls}_`;
      turn = deferred();
      reply({ call: { ...call, id } });
      return format.result((await turn.promise).request, id);
    },
    /** Ends the turn with words. */
    async say(text) {
      const { reply } = await turn.promise;
      turn = deferred();
      reply({ text });
    },
    /** Drops a request that the client has given up. */
    forget: () => (turn = deferred()),
    /** Fails whoever waits for the client's next request. */
    abandon: (error) => turn.reject(error),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function deferred() {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  // A client may end while nobody waits for it.
  promise.catch(() => {});
  return { promise, ...settlers };
}
