// `decide` alone, on policies of 1,000 rules.
import { equal } from 'node:assert/strict';
import { reportAlone, summarise } from './support/measure.mjs';
import { internals } from './support/servers.mjs';

const { decide, EffectivePolicy, parsePolicy, permissionsOf, parseCommandLine } = await internals(`
  export { decide } from './policy/decide.ts';
  export { EffectivePolicy } from './policy/effective.ts';
  export { parsePolicy } from './policy/parse.ts';
  export { permissionsOf } from './policy/permissions.ts';
  export { parseCommandLine } from './shell/parse.ts';
`);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const place = (real) => ({ real, label: real });
const write = (path) => ({ kind: 'write', place: place(path) });
const command = (line) => ({
  kind: 'command',
  line: parseCommandLine(line),
  cwd: place(''),
  folders: [],
  redirections: [],
  confinement: { state: 'confined' },
});

const paths = {
  deny_paths: [
    ...times(200, (index) => `*.key${index}`),
    ...times(200, (index) => `private${index}/`),
    ...times(100, (index) => `.env${index}*`),
  ],
  allowed_tools: times(500, (index) => ({ name: 'fs_write', paths: [`packages/p${index}/src/**/*.ts`] })),
};
const commands = {
  allowed_tools: [
    {
      name: 'shell_exec',
      allowed_commands: times(800, (index) => `npm run task${index} *`),
      deny_commands: times(200, (index) => `tool${index} --force`),
    },
  ],
};
const cases = [
  ['a path that is allowed', paths, () => write('packages/p499/src/deep/file.ts'), 'ask'],
  ['a path that is denied', paths, () => write('packages/p499/src/private199/file.ts'), 'deny'],
  ['a path that no rule matches', paths, () => write('elsewhere/deep/file.ts'), 'deny'],
  ['a command that is allowed', commands, () => command('npm run task799 --silent | tail -5'), 'ask'],
  ['a command that no rule matches', commands, () => command('npm run other'), 'deny'],
];

for (const [name, data, effectOf, expected] of cases) {
  const permissions = permissionsOf(parsePolicy(JSON.stringify(data), 'duckgate.yaml'), 'worker');
  const auth = {
    policy: new EffectivePolicy(permissions),
    mode: 'standard',
    tasks: [],
    work: 'open',
    protectedPlaces: { unreadable: [], unwritable: [] },
  };
  const samples = times(20_000, () => {
    const effects = [effectOf()];
    const start = performance.now();
    const { verdict } = decide(auth, effects);
    const elapsed = performance.now() - start;
    equal(verdict, expected);
    return elapsed * 1000;
  });
  reportAlone(`decide with 1,000 rules, ${name}`, summarise(samples), { goal: 50, unit: 'µs' });
}
