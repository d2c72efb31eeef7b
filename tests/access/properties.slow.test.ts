import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { answerRequest, closeRequest, openRequests } from '../../src/approvals/requests.ts';
import { withAccess } from '../../src/policy/access.ts';
import { decide } from '../../src/policy/decide.ts';
import { EffectivePolicy } from '../../src/policy/effective.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { permissionsOf } from '../../src/policy/permissions.ts';
import { decideWithAdvice } from '../../src/policy/way-on.ts';
import { sourceWithAccess } from '../../src/policy/write-access.ts';
import { policyWith, read } from '../core/support.ts';
import { gateOn } from '../drafts/in-process.ts';
import * as any from '../policy/arbitraries.ts';
import { ALL_KINDS, advisedIn, requesting } from './support.ts';

const parsed = (source) => parsePolicy(source, 'duckgate.yaml');
const policy = fc
  .tuple(any.policy, fc.oneof(fc.constant(ALL_KINDS), fc.subarray(ALL_KINDS)), fc.constantFrom('any', 'block', 'flow'))
  .map(([data, may_request, collectionStyle]) => parsed(stringify({ ...data, may_request }, { collectionStyle })));
const patterns = fc.array(fc.oneof(any.pattern, fc.constant('**')), { maxLength: 2 });
const access = fc.record({
  read_paths: patterns,
  write_paths: patterns,
  commands: fc.subarray(['*', 'rm *', 'make *', 'npm']),
  domains: fc.subarray(['example.com', '*.example.com']),
  ports: fc.subarray([5432]),
});
const trials = fc.array(fc.tuple(any.mode, any.deeds), { minLength: 15, maxLength: 15 });

function verdictOf(inForce, mode, deeds, decider = decide) {
  const auth = {
    policy: new EffectivePolicy(permissionsOf(inForce, 'worker')),
    ...{ mode, tasks: [{ id: 't' }], work: 'open', protectedPlaces: { unreadable: [], unwritable: [] } },
  };
  return decider(auth, deeds.map(any.effectOf));
}

const NEEDS = { read: 'paths', write: 'paths', command: 'commands', connect: 'domains', port: 'ports' };
const TOOLS = { read: 'fs_read', write: 'fs_write' };

test('no access reaches what is denied or protected, a tool that the role lacks, or a kind that is not listed', () => {
  const seen = { mended: 0, heldFast: 0 };
  const property = fc.property(policy, access, trials, (before, given, all) => {
    const after = withAccess(before, 'worker', given);
    expect({ ...after.data, allowed_tools: [] }).toEqual({ ...before.data, allowed_tools: [] });
    for (const [mode, [deed]] of all) {
      const [was, is] = [before, after].map((each) => verdictOf(each, mode, [deed]));
      if (was.verdict === 'ask') expect(is.verdict).toBe('ask');
      if (was.verdict !== 'deny') continue;
      const hasTool = before.data.allowed_tools.some(({ name }) => name === (TOOLS[deed.kind] ?? 'shell_exec'));
      const mayMend = was.code === 'not_allowed' && hasTool && before.data.may_request.includes(NEEDS[deed.kind]);
      if (!mayMend) expect(is.verdict, JSON.stringify(deed)).toBe('deny');
      if (was.code !== 'not_allowed') seen.heldFast++;
      if (is.verdict !== 'deny') seen.mended++;
    }
  });
  fc.assert(property, any.runs(200));
  expect(Math.min(seen.mended, seen.heldFast)).toBeGreaterThan(50);
});

test("a command's change is offered only where it could be requested, and goes unasked only into a draft", () => {
  let offered = 0;
  const modes = fc.constantFrom('strict', 'standard', 'draft', 'trusted');
  const changes = fc.array(fc.tuple(modes, any.pathDeed), { minLength: 15, maxLength: 15 });
  const offering = (auth, [effect]) => decide(auth, [{ ...effect, offered: true }]);
  const property = fc.property(policy, changes, (before, all) => {
    const widest = withAccess(before, 'worker', { write_paths: ['**'] });
    for (const [mode, deed] of all) {
      const deeds = [{ ...deed, kind: 'write' }];
      const [plain, offer] = [verdictOf(before, mode, deeds), verdictOf(before, mode, deeds, offering)];
      if (offer.verdict === plain.verdict) continue;
      offered++;
      expect([plain.code, offer.grantable]).toEqual(['not_allowed', false]);
      expect(verdictOf(widest, mode, deeds).verdict).not.toBe('deny');
      expect(mode).toMatch(offer.verdict === 'allow' ? /draft/ : /strict|standard|draft/);
    }
  });
  fc.assert(property, any.runs(150));
  expect(offered).toBeGreaterThan(50);
});

test('the call that a denial gives would be put to the person, and a yes to it mends that denial', () => {
  let advised = 0;
  const property = fc.property(policy, trials, (before, all) => {
    for (const [mode, deeds] of all) {
      const wanted = advisedIn({ text: verdictOf(before, mode, deeds, decideWithAdvice).reason.en });
      if (!wanted) continue;
      advised++;
      expect(mode).not.toBe('trusted');
      expect(verdictOf(withAccess(before, 'worker', wanted), mode, deeds).verdict).not.toBe('deny');
    }
  });
  fc.assert(property, any.runs(200));
  expect(advised).toBeGreaterThan(50);
});

test('saved access gives the same verdicts as access for a task, and takes nothing out of the text', () => {
  let saved = 0;
  const property = fc.property(policy, access, trials, (some, given, all) => {
    const before = parsed(stringify({ ...some.data, approval: undefined, may_request: ALL_KINDS }));
    for (const start of [before, some]) {
      const source = sourceWithAccess(start, 'worker', given);
      if (source === undefined) continue;
      saved++;
      let at = 0;
      for (const character of source.split('')) if (character === start.source[at]) at++;
      expect(at).toBe(start.source.length);
      const [written, forTask] = [parsed(source), withAccess(before, 'worker', given)];
      for (const [mode, deeds] of all)
        expect(verdictOf(written, mode, deeds).verdict).toBe(verdictOf(forTask, mode, deeds).verdict);
    }
  });
  fc.assert(property, any.runs(60));
  expect(saved).toBeGreaterThan(20);
});

test.each([
  ['a block list', '  - name: fs_read\n    paths:\n      - src # ours\n\n# End', 'src # ours\n      - a b\n\n# End'],
  ['CRLF', '  - name: fs_read\r\n    paths:\r\n    - src\r\n', '- src\r\n    - a b\r\n'],
  ['a missing key', '  - name: fs_read # ours\n', '# ours\n    paths: [a b]\n'],
  ['the synonym', '  - { name: fs_read, allow_paths: [] }\n', 'allow_paths: [a b] }\n'],
  ['a bare name', '  - fs_read\n', 'fs_read\n  - {name: fs_read, paths: [a b]}\n'],
  ['a single value', '  - name: fs_read\n    paths: src\n', 'src\n  - {name: fs_read, paths: [a b]}\n'],
  ['ask: never', '  - { name: fs_read, ask: never }\n', 'never }\n  - {name: fs_read, paths: [a b]}\n'],
  [
    'a list that another tool shares',
    '  - { name: fs_read, paths: &ours [src] }\n  - { name: fs_write, paths: *ours }\n',
    '*ours }\n  - {name: fs_read, paths: [a b]}\n',
  ],
])('access is written into a policy with %s', (_, entries, ending) => {
  const source = sourceWithAccess(parsed(`allowed_tools:\n${entries}`), 'worker', { read_paths: ['a b'] });
  expect(source?.slice(-ending.length)).toBe(ending);
});

test("nothing widens but by a person's yes to a request that is open", async () => {
  const FILES = ['a', 'b', 'c', 'd'];
  const endings = ['yes', 'no', 'grant', 'save', 'expired', 'withdrawn', 'nonsense'];
  const steps = fc.array(fc.tuple(fc.constantFrom(...FILES), fc.constantFrom(...endings)), {
    minLength: 4,
    maxLength: 6,
  });
  const property = fc.asyncProperty(steps, async (all) => {
    const files = Object.fromEntries(FILES.map((file) => [file, file]));
    const { gate, opened, call } = gateOn(files, policyWith({ may_request: ['paths'] }));
    const given = new Set();
    for (const [file, ending] of all) {
      const { id, status } = await gate.call(...requesting({ read_paths: [file] }), { wait: 0 });
      if (status === 'pending') {
        await expect.poll(() => openRequests(opened.store)).toHaveLength(1);
        const [{ serial }] = openRequests(opened.store);
        const answer = (choice) => () => answerRequest(opened.store, serial, { choice }, 'inbox');
        // No grant is offered, and a policy that is only trusted for this process cannot be saved into.
        if (ending === 'grant' || ending === 'save') expect(answer(ending)).toThrow('still open');
        else if (!['expired', 'withdrawn'].includes(ending)) answer(ending)();
        closeRequest(opened.store, serial, ending === 'expired' ? ending : 'withdrawn');
        expect(answer('yes')).toThrow();
        if (ending === 'yes') given.add(file);
        await call('wait', { id });
      }
      for (const each of FILES) expect((await call(...read(each))).status).toBe(given.has(each) ? 'done' : 'denied');
    }
  });
  await fc.assert(property, any.runs(10));
});
