import { expect } from 'vitest';

export const read = (path) => ({ tool: 'fs_read', args: { path } });
export const write = (path) => ({ tool: 'fs_write', args: { path, content: 'new' } });
export const run = (command) => ({ tool: 'shell_exec', args: { command } });

async function verdicts(shop, calls) {
  const input = calls.map((call) => JSON.stringify(call)).join('\n');
  const { stdout } = await shop.run(['check', '--json'], { input });
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).verdict);
}

export async function expectVerdicts(shop, expected) {
  const cases = Object.entries(expected).flatMap(([verdict, calls]) => calls.map((call) => ({ ...call, verdict })));
  const got = await verdicts(
    shop,
    cases.map(({ tool, args }) => ({ tool, args })),
  );
  expect(cases.map((call, index) => ({ ...call, verdict: got[index] }))).toEqual(cases);
}
