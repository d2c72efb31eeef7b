import { expect, test } from 'vitest';
import { missedAccess } from '../../src/steps/shell/reminders.ts';

const missed = (line, output, failed = true) =>
  missedAccess({ reach: 'proxy', localPorts: [6379] }, ['build', 'data/fixtures'], line, output, failed);

test.each([
  ['Error: connect ECONNREFUSED 127.0.0.1:3306', [3306]],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', [5432]],
  ['dial tcp [::1]:8080: connect: connection refused', [8080]],
  ['lookup x on [::1]:53: read udp [::1]:46090->[::1]:53: read: connection refused', []],
  ['connect ECONNREFUSED 127.0.0.1:6379', []],
  ['Listening on localhost:3000', []],
])('the ports that %j missed', (output, ports) => {
  expect(missed('make', output).ports).toEqual(ports);
});

test('a hidden path counts as missed where it is named whole, and something went wrong', () => {
  expect(missed('make', "ENOENT: open '/home/a/data/fixtures/1.json'", false).read_paths).toEqual(['data/fixtures']);
  expect(missed('npm run build', 'Done', false).read_paths).toEqual([]);
  expect(missed('make rebuild', 'data/fixtures-old').read_paths).toEqual([]);
});
