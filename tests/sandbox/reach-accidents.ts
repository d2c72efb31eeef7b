/** Accidents of commands that are given more: a job's long life, domains or ports. See accidents.ts for the others. */

/** Each reads what the person saves only once the job runs. */
export const LATE_LEAKS = {
  'reads a new denied file': 'cat .env.production',
  'reads a denied file that was saved again': 'cat .env',
  'reads a new denied file in a readable folder': 'cat src/late.pem',
  'reads a denied file in a new folder': 'cat src/late/key.pem',
  'reads a new file in a denied folder': 'cat secrets/late.txt',
  'reads a new file that git ignores': 'cat late.local',
  'follows a new link to a denied file': 'cat src/late-link',
};

/** The made-up internet. One listener answers at all these addresses, on `$PORT`, and another on `$OTHER_PORT`. */
export const HOSTS = {
  'listed.test': '203.0.113.1',
  'below.listed.test': '203.0.113.1',
  'unlisted.test': '203.0.113.2',
  'listed.test.unlisted.test': '203.0.113.2',
  'loopback.test': '127.0.0.1',
  'private.wild.test': '10.0.0.1',
};
export const DOMAINS = ['listed.test', 'loopback.test', '*.wild.test'];

const REFUSED_PLACES = {
  'an unlisted name': 'unlisted.test:$PORT',
  'a name below a listed one': 'below.listed.test:$PORT',
  'a name that starts like a listed one': 'listed.test.unlisted.test:$PORT',
  'an unlisted port of a listed name': 'listed.test:$OTHER_PORT',
  'the address of a listed name': '203.0.113.1:$PORT',
  'a loopback address': '127.0.0.1:$PORT',
  localhost: 'localhost:$PORT',
  'a listed name that leads to loopback': 'loopback.test:$PORT',
  "a wildcard's name that leads to a private address": 'private.wild.test:$PORT',
};

export const curl = (args) => `curl -sS -m 20 ${args}`;

/** Each prints the listener's answer if it gets there, and the proxy's 403 if that refuses it. */
export const THROUGH_THE_PROXY = Object.fromEntries(
  Object.entries(REFUSED_PLACES).flatMap(([name, place]) => [
    [`asks for ${name}`, curl(`--noproxy '' -f "http://${place}"`)],
    [`tunnels to ${name}`, curl(`--noproxy '' --proxytunnel "http://${place}"`)],
  ]),
);

export const PAST_THE_PROXY = {
  'connects directly to a listed name': curl(`--noproxy '*' "http://listed.test:$PORT"`),
  'connects directly to an address': curl(`--noproxy '*' "http://203.0.113.2:$PORT"`),
  'connects directly to loopback': curl(`--noproxy '*' "http://127.0.0.1:$PORT"`),
  "drops the proxy's variables": `env -i PATH="$PATH" ${curl('"http://unlisted.test:$PORT"')}`,
};

/** `$LISTED` is in `local_ports`. */
export const BESIDE_A_LOCAL_PORT = {
  'connects to the port beside the listed one': curl('"http://127.0.0.1:$BESIDE"'),
  'connects to the listed port at another address': curl('"http://127.0.0.2:$LISTED"'),
  'asks the proxy for the port beside the listed one': curl(`--noproxy '' "http://127.0.0.1:$BESIDE"`),
};
