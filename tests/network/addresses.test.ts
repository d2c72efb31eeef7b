import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkAddress, checkHost } from '../../src/network/addresses.ts';
import { authorityOf, parseDestination } from '../../src/network/destination.ts';
import { parentProxyFor } from '../../src/network/parent-proxy.ts';

// Pure functions only: nothing here is looked up or connected to.
function codeOf(check) {
  try {
    check();
    return 'allowed';
  } catch (error) {
    return error.code;
  }
}
const verdicts = (address) =>
  [false, true].map((wildcard) => codeOf(() => checkAddress('a.test', address, { wildcard })));
const words = (list) => list.trim().split(/\s+/);

describe('an address', () => {
  test.each(
    words(`127.0.0.1 127.255.0.9 0.0.0.0 0.1.2.3 169.254.0.7 :: ::1 0:0:0:0:0:0:0:1 fe80::1 fe80::1%eth0 febf::1
      ::ffff:127.0.0.1 ::ffff:7f00:1 ::ffff:0.0.0.0 ::ffff:169.254.0.7 ::127.0.0.1 64:ff9b::7f00:1 nonsense`),
  )('%s is always refused', (address) => expect(verdicts(address)).toEqual(['address_local', 'address_local']));

  test.each(
    words(`10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255
      fc00::1 fdab::1 fec0::1 ::ffff:10.0.0.1 ::ffff:c0a8:101 64:ff9b::a00:1 2002:a00:1::1`),
  )('%s is refused to a wildcard', (address) => expect(verdicts(address)).toEqual(['allowed', 'address_private']));

  test.each(
    words('203.0.113.1 172.15.255.255 172.32.0.0 100.128.0.0 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::cb00:7101'),
  )('%s is public', (address) => expect(verdicts(address)).toEqual(['allowed', 'allowed']));

  test('localhost and literals need no lookup to be refused', () => {
    const codes = words('localhost app.localhost ::1 notlocalhost').map((host) =>
      codeOf(() => checkHost(host, { wildcard: false })),
    );
    expect(codes).toEqual(['address_local', 'address_local', 'address_local', 'allowed']);
  });
});

describe('a destination', () => {
  test.each([
    ['API.Test.:443', 'api.test'],
    ['bücher.test:443', 'xn--bcher-kva.test'],
    ['ａｐｉ。test:0443', 'api.test'],
    ['0x7f.1:443', '127.0.0.1'],
    ['2130706433:443', '127.0.0.1'],
    ['[2001:DB8:0::1]:443', '2001:db8::1'],
    ['[::ffff:127.0.0.1]:443', '::ffff:7f00:1'],
  ])('%s is %s', (written, host) => expect(parseDestination(written)).toEqual({ host, port: 443 }));

  test.each([
    ...words(`a.test a.test: a.test:0 a.test:65536 :443 .:443 a..test:443 a.test..:443 *.test:443 u@a.test:443
      a.test/b:443 a.test\\b:443 a%2etest:443 a.test#:443 ::1:443 [fe80::1%lo]:443 [a]:443 1.2.3.256:443 a.test:1:2`),
    'a\t.test:443',
    'a.test:443\n',
    `${'a'.repeat(64)}.test:443`,
    `${'a.'.repeat(127)}test:443`,
  ])('%j is malformed', (written) => expect(parseDestination(written)).toBeUndefined());

  test('what is judged reads the same when it is written out again', () => {
    const pieces = fc.constantFrom(...words('a B 0 1 0x 7f . . 。 - _ ü ß xn-- [ ] : :: @ % / ／'), '\u00ad');
    let parsed = 0;
    const stable = fc.property(fc.array(pieces, { maxLength: 6 }), (parts) => {
      const destination = parseDestination(parts.join(''), 80);
      if (!destination) return;
      parsed++;
      expect(destination.host).toMatch(/^[a-z\d_.:-]+$/);
      expect(parseDestination(authorityOf(destination))).toEqual(destination);
    });
    fc.assert(stable, { seed: 1, numRuns: 5000 });
    expect(parsed).toBeGreaterThan(500);
  });
});

describe("the person's own proxy", () => {
  const chosen = (environment, scheme = 'https', host = 'api.corp.test') =>
    parentProxyFor({ host, port: 443 }, scheme, environment);

  test('is chosen by scheme, lower case first, then ALL_PROXY', () => {
    expect(chosen({ https_proxy: 'a:1', HTTPS_PROXY: 'b:2', ALL_PROXY: 'c:3' })).toMatchObject({ host: 'a', port: 1 });
    expect(chosen({ HTTPS_PROXY: 'b:2', ALL_PROXY: 'https://c' }, 'http')).toMatchObject({ port: 443, tls: true });
    expect(chosen({ HTTP_PROXY: 'a:1', https_proxy: '' })).toBeUndefined();
  });

  test.each([
    ['*', 'a.test', true],
    ['x.test, corp.test', 'api.corp.test', true],
    ['.CORP.test', 'corp.test', true],
    ['*.corp.test:443', 'api.corp.test', true],
    ['10.0.0.0/8', '10.1.2.3', true],
    ['2001:db8::1', '2001:db8::1', true],
    ['corp.test:80', 'corp.test', false],
    ['corp.test', 'notcorp.test', false],
    ['10.0.0.0/8,10.0.0.0/99,,', 'a.test', false],
  ])('NO_PROXY=%s and %s: direct is %s', (NO_PROXY, host, direct) => {
    expect(chosen({ HTTPS_PROXY: 'p:1', NO_PROXY }, 'https', host) === undefined).toBe(direct);
  });

  test.each(['socks5://me:hunter2@p:1080', 'http://me:hunter2@'])('%s is an error that keeps the password', (value) => {
    expect(() => chosen({ ALL_PROXY: value })).toThrow(/^(?!.*hunter2).*ALL_PROXY/);
  });
});
