import { rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { choose, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { brief, NO_WAIT, personAt, policyWith, read, write } from './support.ts';

const files = { 'src/a.js': 'a\n', 'docs/b.md': 'b\n' };
const wider = policyWith({ reading: { paths: ['src/**', 'docs/**'] } });
const reads = (agent) => Promise.all(Object.keys(files).map(async (path) => brief(await agent.call(...read(path)))));

test('A6.4 a cloned policy grants nothing until a person accepts it, and no client can', async () => {
  const home = await project({ policy: policyWith(), files, accept: false });
  const agent = await home.connect({ elicit: () => choose('yes') });
  const refusal = await agent.call(...read('src/a.js'));
  expect(brief(refusal)).toBe('denied/policy_unaccepted');
  expect(refusal.text).toContain('duckgate policy accept');
  expect((await home.run(['policy', 'accept'], { input: 'y\n' })).status).toBe(1);
  expect(agent.questions).toEqual([]);

  await home.cli('approve', (await home.request()).id);
  expect(await reads(agent)).toEqual(['done', 'denied/not_allowed']);
});

test('A6.4 an edit narrows at once, and widens only after a yes to what the person was shown', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT }), files });
  const [agent, person] = [await home.connect(), personAt(home)];
  await home.setPolicy(policyWith({ mode: 'trusted' }), { accept: false });
  const { id, status } = await agent.call(...write('src/new.js'));
  expect(status).toBe('pending');
  await home.cli('deny', id);

  await home.setPolicy(policyWith({ reading: { paths: ['docs/**'] } }), { accept: false });
  expect(await reads(agent)).toEqual(['denied/not_allowed', 'denied/not_allowed']);
  await home.setPolicy(wider, { accept: false });
  expect(await reads(agent)).toEqual(['done', 'denied/not_allowed']);
  const [request, ...others] = await home.json('pending');
  expect(others).toEqual([]);
  expect(request.risks).toContain('Newly allows worker: fs_read paths docs/**');

  let changes = 0;
  agent.client.setNotificationHandler('notifications/tools/list_changed', () => void changes++);
  await person.answer('yes');
  await expect.poll(() => changes).toBeGreaterThan(0);
  expect(await reads(agent)).toEqual(['done', 'done']);

  // Comments and layout need no acceptance.
  await home.setPolicy(`# Reviewed\n${stringify(wider, { indent: 4 })}`, { accept: false });
  expect(await reads(agent)).toEqual(['done', 'done']);
  expect(person.open()).toEqual([]);
});

test('the question about an edit goes when the edit is taken back, broken, or accepted elsewhere', async () => {
  const home = await project({ policy: policyWith(), files });
  await home.connect();
  const person = personAt(home);
  async function edit(policy, questions) {
    await home.setPolicy(policy, { accept: false });
    await expect.poll(() => person.open().length).toBe(questions);
  }
  for (const next of [policyWith(), 'allowed_tools: [']) {
    await edit(wider, 1);
    await edit(next, 0);
  }
  await edit(wider, 1);
  await home.cli('policy', 'accept', '--yes');
  expect(person.open()).toEqual([]);
});

test('a no to a wider policy keeps the accepted one, and is not asked again', async () => {
  const home = await project({ policy: policyWith(), files });
  const [agent, person] = [await home.connect(), personAt(home)];
  await home.setPolicy(wider, { accept: false });
  await person.answer('no');
  expect(await reads(agent)).toEqual(['done', 'denied/not_allowed']);
  expect(await reads(await home.connect())).toEqual(['done', 'denied/not_allowed']);
  expect(person.open()).toEqual([]);
});

test('--trust-policy accepts the file as it is at the start, for that process only', async () => {
  const home = await project({ policy: policyWith(), files, accept: false });
  const trusting = await home.connect({ args: ['--trust-policy'] });
  await home.setPolicy(wider, { accept: false });
  expect(await reads(trusting)).toEqual(['done', 'denied/not_allowed']);
  expect(await reads(await home.connect())).toEqual(['denied/policy_unaccepted', 'denied/policy_unaccepted']);
});

test('G13 a mistake denies every call and names file, line and fix; mending it needs no restart', async () => {
  const good = 'allowed_tools:\n  - name: fs_read\n    paths: ["src/**"]\n';
  const home = await project({ policy: good, files });
  const running = await home.connect();
  const mistakes = [
    [`${good}    deny_path: [.env]\n`, /duckgate\.yaml:4: .*Did you mean `deny_paths`/],
    [`${good}  oops: [\n`, /duckgate\.yaml:4: This is not valid YAML/],
    [`${good}mode: trustd\n`, /duckgate\.yaml:4: .*Did you mean `trusted`/],
    [`${good}  - name: fs_write\n    max_files: many\n`, /duckgate\.yaml:5: `max_files` must be a/],
    [`${good}deny_paths:\n  - "!keep"\n`, /duckgate\.yaml:5: .*except_paths/],
  ];
  for (const [policy, message] of mistakes) {
    await home.setPolicy(policy, { accept: false });
    const outcome = await running.call(...read('src/a.js'));
    expect(outcome).toMatchObject({ status: 'denied', code: 'policy_invalid', isError: true });
    expect(outcome.text).toMatch(message);
  }
  expect((await home.run(['policy', 'accept', '--yes'])).status).toBe(1);

  rmSync(home.path('duckgate.yaml'));
  const started = await home.connect({ args: ['--mode', 'trusted'] });
  expect(await started.tools()).toContain('fs_read');
  for (const agent of [running, started]) {
    expect((await agent.call(...read('src/a.js'))).text).toMatch(/duckgate\.yaml:1: .*not there.*duckgate init/);
  }
  await home.setPolicy(good, { accept: false });
  for (const agent of [running, started]) expect(await reads(agent)).toEqual(['done', 'denied/not_allowed']);
});

test('a denial may be an absolute path into the project, and a leading slash still means the root', async () => {
  const paths = ['src/keys/a', 'src/linked/a', 'src/top/a', 'src/KEY', 'src/deep/src/top/a', 'src/deep/keys/a'];
  const home = await project({ policy: policyWith(), files: Object.fromEntries(paths.map((path) => [path, 'x\n'])) });
  const link = join(scratch({}), 'link');
  symlinkSync(home.path('.'), link);
  // The project itself, and what is above it, are read from the root as ever.
  const harmless = [home.path('**'), dirname(home.path('src/..'))];
  const deny_paths = [home.path('src/keys'), `${link}/src/linked/`, '/src/top', '[[:upper:]]*', ...harmless];
  const agent = await home.connect();
  const outcomes = () => Promise.all(paths.map(async (path) => brief(await agent.call(...read(path)))));
  const expected = [...Array(4).fill('denied/denied_path'), 'done', 'done'];

  await home.setPolicy(policyWith({ deny_paths }), { accept: false });
  expect(await outcomes()).toEqual(expected);
  expect((await home.run(['policy', 'lint'])).stdout).toContain('"/src/keys"');

  // Now only the accepted text, which a new process takes from the store, denies them.
  await home.cli('policy', 'accept', '--yes');
  await home.setPolicy(policyWith(), { accept: false });
  expect(brief(await (await home.connect()).call(...read('src/keys/a')))).toBe('denied/denied_path');
});

test('a setting that widens nothing is still offered, and a smaller budget is not', async () => {
  const home = await project({ policy: policyWith({ writing: { max_files: 30 } }), files });
  const agent = await home.connect();
  const offered = async (edits) => {
    await home.setPolicy(policyWith({ writing: { max_files: 5 }, ...edits }), { accept: false });
    await reads(agent);
    return (await home.json('pending')).map(({ risks }) => risks);
  };
  expect(await offered({})).toEqual([]);
  expect(await offered({ approval: { expire: '2h' } })).toEqual([
    ['Nothing becomes possible that was not before.', 'A request stays open for 2 hours instead of 30 minutes.'],
  ]);
});
