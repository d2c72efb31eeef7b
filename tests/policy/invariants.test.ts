import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../src/policy/decide.ts';
import { EffectivePolicy } from '../../src/policy/effective.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { patternSet } from '../../src/policy/patterns.ts';
import { permissionsOf } from '../../src/policy/permissions.ts';
import { widenings } from '../../src/policy/widening.ts';
import * as any from './arbitraries.ts';
import { covers, naiveDecide } from './naive.ts';

const STRICTNESS = ['allow', 'ask', 'deny'];
const parsed = (policy) => parsePolicy(JSON.stringify(policy), 'duckgate.yaml');

/** Gives the verdict on deeds. `more` overrides parts of the context. */
function judge(policy, { edited = undefined, ...more } = {}) {
  const permissions = permissionsOf(parsed(policy), 'worker');
  const auth = {
    policy: new EffectivePolicy(permissions, edited),
    tasks: [{ id: 't' }],
    work: 'open',
    protectedPlaces: { unreadable: [], unwritable: [] },
  };
  return (mode, deeds) => decide({ ...auth, mode, ...more }, deeds.map(any.effectOf)).verdict;
}

const many = (arbitrary) => fc.array(arbitrary, { minLength: 10, maxLength: 10 });
const trials = many(fc.tuple(any.mode, any.deeds));
const holds = (count, ...parts) => fc.assert(fc.property(...parts), any.runs(count));

test('the path matcher agrees with a naive one, for many patterns at once', () => {
  const seen = { true: 0, false: 0 };
  holds(
    600,
    fc.constantFrom('allow', 'deny'),
    fc.uniqueArray(any.pattern),
    many(any.path),
    (style, patterns, paths) => {
      const set = patternSet(style, patterns);
      for (const path of paths) {
        const expected = patterns.filter((pattern) => covers(style, pattern, path));
        expect(new Set(set.matching(path)), path).toEqual(new Set(expected));
        seen[expected.length > 0]++;
      }
    },
  );
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(500);
});

test('every folder on the way to an allowed file can be reached', () => {
  holds(300, any.pattern, many(any.path), (pattern, paths) => {
    const set = patternSet('allow', [pattern]);
    for (const names of paths.filter((path) => set.covers(path)).map((path) => path.split('/'))) {
      for (const depth of names.keys()) expect(set.reachesInto(names.slice(0, depth).join('/'))).toBe(true);
    }
  });
});

test('decide agrees with a naive one', () => {
  const seen = { allow: 0, ask: 0, deny: 0 };
  holds(400, any.policy, trials, (policy, trials) => {
    const verdict = judge(policy);
    for (const [mode, deeds] of trials) {
      expect(verdict(mode, deeds), JSON.stringify([mode, deeds])).toBe(naiveDecide(policy, mode, deeds));
      seen[verdict(mode, deeds)]++;
    }
  });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(100);
});

test('G11 no match denies', () => {
  holds(100, any.policy, trials, (policy, trials) => {
    const allowing = ['paths', 'allowed_operations', 'allowed_commands', 'domains', 'local_ports', 'publish_ports'];
    const bare = (entry) => Object.fromEntries(Object.entries(entry).filter(([key]) => !allowing.includes(key)));
    const verdict = judge({ ...policy, allowed_tools: policy.allowed_tools.map(bare) });
    for (const [mode, deeds] of trials) expect(verdict(mode, deeds)).toBe('deny');
    expect(judge(policy)('trusted', [])).toBe('deny');
  });
});

test('a deny wins, whatever another entry allows or excepts', () => {
  const generous = ['fs_read', 'fs_write'].map((name) => ({ name, paths: ['**'], except_paths: ['**'], ask: 'never' }));
  holds(100, any.policy, any.pattern, many(any.pathDeed), any.mode, (policy, pattern, deeds, mode) => {
    const denial = { name: 'fs_read', deny_paths: [pattern] };
    const verdict = judge({ allowed_tools: [...generous, denial, ...policy.allowed_tools] });
    for (const deed of deeds.filter(({ path }) => covers('deny', pattern, path)))
      expect(verdict(mode, [deed])).toBe('deny');
  });
});

test('order is irrelevant, of entries, of their lists and of effects', () => {
  const reversed = (entry) =>
    Object.fromEntries(
      Object.entries(entry).map(([key, value]) => [key, Array.isArray(value) ? value.toReversed() : value]),
    );
  const shuffled = any.policy.chain((policy) =>
    fc.tuple(
      fc.constant(policy),
      fc.shuffledSubarray(policy.allowed_tools, { minLength: policy.allowed_tools.length }),
    ),
  );
  holds(100, shuffled, trials, ([policy, entries], trials) => {
    const [one, other] = [judge(policy), judge({ ...policy, allowed_tools: entries.map(reversed) })];
    for (const [mode, deeds] of trials) expect(other(mode, deeds.toReversed())).toBe(one(mode, deeds));
  });
});

test('the mode only chooses between allowing and asking', () => {
  holds(100, any.policy, many(any.deeds), (policy, actions) => {
    const verdict = judge(policy);
    for (const deeds of actions) {
      const verdicts = ['trusted', 'standard', 'strict'].map((mode) => verdict(mode, deeds)).join();
      // Connections and ports come with a command, which is what is asked about.
      if (verdicts === 'allow,allow,allow' && deeds.every(({ kind }) => kind === 'connect' || kind === 'port'))
        continue;
      expect(['deny,deny,deny', 'allow,allow,ask', 'allow,ask,ask', 'ask,ask,ask']).toContain(verdicts);
    }
  });
});

test('unaccepted edits and tasks only ever narrow', () => {
  holds(100, any.policy, any.policy, any.pattern, trials, (accepted, edited, pattern, trials) => {
    const alone = judge(accepted);
    const narrowed = [
      judge(accepted, { edited: permissionsOf(parsed(edited), 'worker') }),
      judge(accepted, { tasks: [{ id: 't', paths: patternSet('allow', [pattern]) }] }),
    ];
    for (const [mode, deeds] of trials) {
      const least = STRICTNESS.indexOf(alone(mode, deeds));
      for (const verdict of narrowed) expect(STRICTNESS.indexOf(verdict(mode, deeds))).toBeGreaterThanOrEqual(least);
    }
  });
});

test('an edit that makes something possible is never presented as widening nothing', () => {
  // Small edits: an entry is dropped, or two entries trade the value of one key.
  const edits = fc.tuple(fc.nat(), fc.nat(), fc.constantFrom('drop', 'ask', 'except_paths', 'deny_paths', 'paths'));
  const paths = fc.record({ allowed_tools: fc.array(any.pathEntry, { minLength: 2, maxLength: 4 }) });
  holds(400, paths, edits, many(any.pathDeed), (before, [first, second, key], deeds) => {
    const entries = structuredClone(before.allowed_tools);
    const [one, other] = [entries[first % entries.length], entries[second % entries.length]];
    if (key !== 'drop') [one[key], other[key]] = [other[key], one[key]];
    const after = { allowed_tools: entries.filter((entry) => key !== 'drop' || entry !== one) };
    const [was, is] = [judge(before), judge(after)];
    const loosened = (deed) => STRICTNESS.indexOf(is('standard', [deed])) < STRICTNESS.indexOf(was('standard', [deed]));
    if (deeds.some(loosened)) expect(widenings(parsed(before), parsed(after))).not.toEqual([]);
  });
});
