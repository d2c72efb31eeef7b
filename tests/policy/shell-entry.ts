import { posix } from 'node:path';
import { commandTerms } from '../../src/policy/command-terms.ts';
import { decide } from '../../src/policy/decide.ts';
import { EffectivePolicy } from '../../src/policy/effective.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { permissionsOf } from '../../src/policy/permissions.ts';
import { parseCommandLine } from '../../src/shell/parse.ts';

// A policy of one `shell_exec` entry with these keys, and what it makes of a line.

export const policyWith = (keys) =>
  parsePolicy(JSON.stringify({ allowed_tools: [{ name: 'shell_exec', ...keys }] }), 'duckgate.yaml');

export function authWith(keys, { edited = undefined, tasks = [] } = {}) {
  const [accepted, next] = [keys, edited].map((each) => each && permissionsOf(policyWith(each), 'worker'));
  const protectedPlaces = { unreadable: [], unwritable: [] };
  return { policy: new EffectivePolicy(accepted, next), mode: 'standard', tasks, work: 'open', protectedPlaces };
}

export function effectOf(source, { cwd = '', state = 'confined' } = {}) {
  const line = parseCommandLine(source);
  const place = (path) => {
    const real = posix.relative('/project', posix.resolve('/project', cwd, path));
    return { real: real.startsWith('..') ? null : real, label: path };
  };
  return {
    kind: 'command',
    line,
    cwd: place('.'),
    folders: line.folders.map(place),
    redirections: line.redirections.map(({ access, path }) => ({ access, place: place(path) })),
    confinement: { state },
  };
}

export const termsOf = (source, keys, more = {}) => commandTerms(authWith(keys, more), effectOf(source, more));
export const verdictOf = (source, keys, more = {}) => decide(authWith(keys, more), [effectOf(source, more)]);
