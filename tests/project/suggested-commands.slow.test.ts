import { execFile } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/catalog.ts';
import { hookFailure } from '../../src/clients/profiles/common.ts';
import { comeBack, noModel } from '../../src/messages/chat-setup.ts';
import { emailUnverified, notListed, otherAccount } from '../../src/messages/hub.ts';
import { riskKeepsRunning } from '../../src/messages/jobs.ts';
import { alreadyExporting } from '../../src/messages/log-export.ts';
import { scopeNeeded } from '../../src/messages/login.ts';
import { TASKS } from '../../src/messages/page-records.ts';
import { PERMISSIONS } from '../../src/messages/permissions.ts';
import { adviseDemote } from '../../src/messages/stages.ts';
import { WHY_NOT } from '../../src/messages/suggest.ts';
import { scriptedModel } from '../chat/scripted-model.ts';
import { batch, brief, NO_WAIT, personAt, policyWith, read, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { doomed } from '../faults/doomed.ts';
import { operator, WITH_HUB } from '../hub/support.ts';
import { runPolicy, runProject } from '../run/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { CLI, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { storeFolder } from '../support/store.ts';
import { terminal } from '../support/terminal.ts';
import { onLoopback } from '../upstream/hosted.ts';
import { browse, protectedServer } from '../upstream/protected.ts';

// A row is a command that some message suggests, where X stands for a value. It brings that message about, runs the
// command as the message prints it, and sees that the promise is kept. The rows of a story run in order.

const SURE = [[/\[y\/n\]$/, 'y']];
const REVIEW = /\/l\]$/;
const said = async ({ run }, ...args) => Object.values(await run(args)).join('\n');
const told = async ({ agent }, call) => (await agent.finish(...call)).text;
const ask = async (it, path) => (it.asked = await it.agent.call(...write(path)));
const answered = async ({ agent, asked }) => brief(await agent.finish('wait', { id: asked.id }));
const shell = (command, more = {}) => ['shell_exec', { command, purpose: 'Work', ...more }];
const withAgent = async (home) => ({ ...home, agent: await home.connect() });

const textIn = (folder, names) =>
  readdirSync(folder, { recursive: true })
    .flatMap((name) => (names.test(name) ? readFileSync(join(folder, name), 'utf8') : []))
    .join('\n');

/** Submits, and gives the open request. */
async function submitted(it, more = {}) {
  it.asked = await it.agent.call(...submit(more));
  return personAt(it).next();
}

/** A chat with the scripted model in place of a provider, which must get the key in this header. */
const chatsWith = (header) => async (it, obey) => {
  const env = { DUCKGATE_BASE_URL: it.model.url, OPENAI_BASE_URL: it.model.url, ANTHROPIC_BASE_URL: it.model.url };
  const fill = { '…': 'dummy-key', 'http://localhost:11434/v1': it.model.url };
  await obey(noModel.en, {
    fill,
    env,
    keys: [
      [/›$/, 'Hello'],
      [/Quack[\s\S]*›$/, '/exit'],
    ],
  });
  if (header) expect(it.model.requests.at(-1).headers[header]).toContain('dummy-key');
};

const STORIES = {
  'a new project': {
    start: () => project({ files: { 'src/a.js': 'a\n' } }),
    async init(it, obey) {
      it.next = await obey(await said(it, 'policy', 'accept'), {
        keys: [[/careful/i, ''], [/Yes/, ''], [/claude/i, ''], ...SURE],
      });
      expect(await it.cli('check', 'fs_read', '{"path":"src/a.js"}')).toContain('allow');
    },
    stage: async (it, obey) => expect(await obey(it.next)).toContain('To reach edit'),
    async 'init --client X'(it, obey) {
      await obey(await said(it, 'doctor'), { fill: { NAME: 'codex' }, keys: [[/Yes \/ . No/, ''], ...SURE] });
      expect(it.exists('.codex/hooks.json')).toBe(true);
    },
    async 'init --client X --user-hook'(it, obey) {
      await obey(await said(it, 'doctor'), { keys: SURE });
      expect(await said(it, 'doctor')).not.toContain('--user-hook');
    },
    async 'init --client opencode'(it, obey) {
      await obey(hookFailure('opencode'), { keys: SURE });
      expect(it.read('opencode.json')).toContain('duckgate');
    },
    async 'disconnect opencode'(it, obey) {
      await obey(textIn(it.path('.opencode'), /\.js$/), { keys: SURE });
      expect(it.exists('opencode.json')).toBe(false);
    },
    async 'init --client codex'(it, obey) {
      rmSync(it.path('.codex/hooks.json'));
      await obey(await said(it, 'doctor'), { keys: SURE });
      expect(it.exists('.codex/hooks.json')).toBe(true);
    },
    async 'disconnect X'(it, obey) {
      await obey(textIn(it.path('.codex'), /duckgate.*\.json$/), { keys: SURE });
      expect(it.exists('.codex/hooks.json')).toBe(false);
    },
    async 'policy docs'(it, obey) {
      rmSync(it.path('ai/allowed-tools.md'));
      await obey(await said(it, 'policy', 'docs', '--check'));
      await it.cli('policy', 'docs', '--check');
    },
    async 'policy test'(it, obey) {
      expect(await obey(await it.cli('policy', 'schema'))).toMatch(/pass/);
    },
    async 'stage promote'(it, obey) {
      await it.setPolicy({ stages: [{ name: 'first' }, { name: 'next' }] });
      await obey(await it.cli('stage'), { keys: SURE });
      expect((await it.json('stage')).stage).toBe('next');
    },
    async 'stage demote'(it, obey) {
      await obey(adviseDemote('first').en, { keys: SURE });
      expect((await it.json('stage')).stage).toBe('first');
    },
    async 'policy accept'(it, obey) {
      renameSync(storeFolder(it), join(scratch(), 'aside'));
      it.agent = await it.connect();
      await it.setPolicy(policyWith(), { accept: false });
      await obey(await told(it, read('src/a.js')), { keys: SURE });
      expect(await told(it, read('src/a.js'))).toBe('a\n');
    },
  },

  questions: {
    start: async () => withAgent(await project({ policy: policyWith({ approval: NO_WAIT }) })),
    async 'approve X'(it, obey) {
      await obey((await ask(it, 'src/a.js')).text);
      expect(await answered(it)).toBe('done');
    },
    async 'deny X'(it, obey) {
      await obey((await ask(it, 'src/b.js')).text);
      expect(await answered(it)).toBe('declined');
    },
    reopen: async (it, obey) => expect(await obey(await said(it, 'reopen', 'other'))).toContain(it.asked.id),
    async 'reopen X'(it, obey) {
      await obey(await told(it, write('src/b.js')));
      expect(brief(await ask(it, 'src/b.js'))).toBe('pending');
    },
    pending: async (it, obey) => expect(await obey(await said(it, 'inbox'))).toContain(it.asked.id),
    // `pending` ends each request with the ways to answer it.
    async X(it, obey) {
      await obey(await it.cli('pending'), { rest: / \S+/ });
      expect(await answered(it)).toBe('done');
    },
    async inbox(it, obey) {
      await obey((await ask(it, 'src/c.js')).text, { keys: [[/\/d\]$/, 'a']], until: "won't ask" });
      expect(await answered(it)).toBe('done');
    },
    grants: async (it, obey) => expect(await obey(await said(it, 'grants', 'revoke', 'other'))).toContain(it.asked.id),
    async 'undo X --skip-changed'(it, obey) {
      const { id } = await it.agent.finish(...batch(write('src/d.js'), write('src/e.js')));
      await it.agent.finish(...write('src/later.js'));
      it.write({ 'src/d.js': 'mine\n' });
      await obey(await said(it, 'undo', id, '--yes'), { keys: SURE });
      expect([it.read('src/d.js'), it.exists('src/e.js'), it.exists('src/later.js')]).toEqual(['mine\n', false, true]);
    },
    async 'undo X'(it, obey) {
      const reply = await told(it, write('src/f.js'));
      await it.agent.finish(...write('src/g.js'));
      await obey(reply, { keys: SURE });
      expect([it.exists('src/f.js'), it.exists('src/g.js')]).toEqual([false, true]);
    },
    log: async (it, obey) => expect(await obey(await said(it, 'undo', 'other'))).toContain(it.asked.id),
    'log verify': async (_, obey) => expect(await obey('See `duckgate log verify`')).toContain('intact'),
    async 'log verify --head X'(it, obey) {
      const intact = await it.cli('log', 'verify');
      expect(await obey(intact, { fill: { HASH: /Head: (\w+)/.exec(intact)[1] } })).toContain('intact');
    },
    async 'log export'(_, obey) {
      const { origin } = await onLoopback((request, response) => request.resume().on('end', () => response.end()));
      expect(await obey(alreadyExporting(origin).en, { env: { OTEL_EXPORTER_OTLP_ENDPOINT: origin } })).toContain(
        origin,
      );
    },
    async 'check fs_read'(it, obey) {
      expect(await obey(await said(it, 'check'), { rest: / '.*'/ })).toMatch(/^deny/);
    },
    async 'task new X'(it, obey) {
      it.task = await obey(TASKS.emptyHint.en, { fill: { GOAL: '"Feed the ducks"' } });
      expect(await told(it, ['task_status', {}])).toContain('Feed the ducks');
    },
    'task show X': async (it, obey) => expect(await obey(it.task)).toContain('Feed the ducks'),
    'task list': async (it, obey) => expect(await obey(await said(it, 'task', 'show', 'other'))).toContain('Feed the'),
    async 'mode X'(it, obey) {
      await obey(PERMISSIONS.changeMode.en, { fill: { MODE: 'trusted' } });
      expect(await it.json('mode')).toEqual({ mode: 'trusted' });
    },
    async 'mode standard'(it, obey) {
      await obey(await said(it, 'doctor'));
      expect(await it.json('mode')).toEqual({ mode: 'standard' });
    },
    async 'mode draft'(it, obey) {
      await obey(
        Object.values(WHY_NOT)
          .map(({ en }) => en)
          .join('\n'),
      );
      expect(await it.json('mode')).toEqual({ mode: 'draft' });
    },
    async up(_, obey) {
      await obey('Open the link that `duckgate up` printed.', { more: '--port 0', until: /http:\S+#key=/ });
    },
  },

  drafts: {
    async start() {
      const git = { name: 'git', allowed_operations: ['status', 'branch', 'commit'] };
      return withAgent(await runProject({ policy: runPolicy({ approval: NO_WAIT, tools: [git] }) }));
    },
    async 'draft show X'(it, obey) {
      await it.agent.finish(...batch(write('src/a.js'), write('src/b.js')));
      it.request = await submitted(it);
      expect(await obey(it.request.question.scope.en)).toMatch(/src\/a\.js[\s\S]*\+new/);
    },
    async 'draft discard X --only X'(it, obey) {
      it.write({ 'src/a.js': 'mine\n' });
      await obey(await said(it, 'approve', it.request.id), { fill: { PATH: 'src/a.js' } });
      await it.cli('draft', 'apply', it.request.task);
      expect([it.read('src/a.js'), it.read('src/b.js')]).toEqual(['mine\n', 'new\n']);
    },
    async undo(it, obey) {
      await obey(it.request.question.scope.en, { keys: SURE });
      expect([it.read('src/a.js'), it.exists('src/b.js')]).toEqual(['mine\n', false]);
    },
    async 'draft discard X'(it, obey) {
      await answered(it);
      await it.agent.finish(...write('src/c.js'));
      const discarded = await obey(await it.cli('deny', (await submitted(it)).id));
      expect(await it.drafts()).toEqual([]);
      await obey(discarded, { as: 'undo X', keys: SURE });
    },
    'draft list': async (it, obey) => expect(await obey(await it.cli('mode', 'standard'))).toContain(it.request.task),
    async 'draft review X'(it, obey) {
      await answered(it);
      await obey(await told(it, read('src/a.js')), { keys: [[REVIEW, 'y']] });
      expect(it.exists('src/c.js')).toBe(true);
      await it.cli('mode', 'draft');
    },
    // A dialog's way to the diff.
    async 'draft X X'(it, obey) {
      const agent = await it.connect({ elicit: () => ({ action: 'cancel' }) });
      await agent.finish(...write('src/d.js', 'shown\n'));
      const landed = agent.finish(...submit());
      await expect.poll(() => agent.questions).toHaveLength(1);
      await obey(agent.questions[0].message, { keys: [[/\+shown[\s\S]*\/l\]$/, 'y']] });
      expect(brief(await landed)).toBe('done');
    },
    async 'draft apply X --branch X'(it, obey) {
      await it.person('git add -A; git commit -qm Mine');
      await it.agent.finish(...shell('echo e > src/e.js; git add src; git commit -qm Eel'));
      const landed = await obey(await it.cli('draft', 'show', it.request.task), { fill: { NAME: 'pond' } });
      expect([await it.person('git show pond:src/e.js'), it.exists('src/e.js')]).toEqual(['e\n', false]);
      await obey(landed, { as: 'undo X', keys: SURE });
      expect(await it.person('git log --all --format=%s')).not.toContain('Eel');
    },
    async 'draft apply X --files'(it, obey) {
      it.agent = await it.connect();
      await it.agent.finish(...shell('echo f > src/f.js; git add src; git commit -qm Frog'));
      await obey(await it.cli('draft', 'show', (await it.drafts()).at(-1).id));
      expect(await it.person('git status --short')).toBe('?? src/f.js\n');
    },
    async jobs(it, obey) {
      it.job = (await it.agent.finish(...shell('sleep 600', { background: true }))).job_id;
      expect(await obey(await said(it, 'jobs', 'stop', 'other'))).toContain(it.job);
    },
    async 'jobs stop X'(it, obey) {
      await obey(riskKeepsRunning.en, { fill: { ID: it.job } });
      expect(await it.json('jobs')).toEqual([]);
    },
  },

  'an agent in the sandbox': {
    async start() {
      const home = await runProject();
      rmSync(home.path('duckgate.yaml'));
      return home;
    },
    async 'run --yes X'(it, obey) {
      it.refusal = await said(it, 'run', 'true');
      expect(await obey(it.refusal, { fill: { AGENT: 'cat src/a.js' } })).toMatch(/^a$/m);
    },
    async 'init --preset daily'(it, obey) {
      rmSync(it.path('duckgate.yaml'));
      it.next = await obey(it.refusal, { keys: [[/claude/i, ''], ...SURE] });
    },
    async 'run X'(it, obey) {
      const keys = [[REVIEW, 'n Shorter']];
      it.declined = await obey(it.next, { fill: { NAME: 'cp src/a.js src/b.js' }, keys });
      expect([it.exists('src/b.js'), (await it.drafts()).length]).toEqual([false, 1]);
    },
    async 'run --draft X X'(it, obey) {
      await obey(it.declined, { fill: { AGENT: 'cp src/b.js src/c.js' }, keys: [[REVIEW, 'y']] });
      expect(it.read('src/c.js')).toBe('a\n');
    },
    demo: async (_, obey) => expect(await obey(noModel.en)).toContain('applied to the real files'),
  },

  'a change that was cut short': {
    async start() {
      const files = { 'src/a': 'a\n', 'src/b': 'b\n' };
      const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
      for (let step = 1; home.read('src/a') === 'a\n'; step += 3) {
        await doomed(home, ['serve'], { DIE_AT_STEP: String(step) }, batch(write('src/a'), write('src/b')));
        if (!home.exists('src/a')) await home.cli('recover');
      }
      personAt(home).store.run("UPDATE blobs SET bytes = x'00'");
      return withAgent(home);
    },
    doctor: async (it, obey) => (it.advice = await obey(await told(it, write('src/c')), { status: 1 })),
    async 'recover --as-is'(it, obey) {
      await obey(it.advice, { as: 'recover', status: 1 });
      await obey(it.advice, { keys: SURE });
      expect(brief(await it.agent.finish(...write('src/c')))).toBe('done');
    },
    recover: async (it, obey) => expect(await obey(it.advice)).toContain('No change is half applied'),
  },

  'the chat': {
    async start() {
      const model = await scriptedModel(Array(5).fill('Quack'));
      const env = { DUCKGATE_BASE_URL: model.url };
      return { ...(await project({ policy: policyWith(), env })), model };
    },
    'chat --base-url http://localhost:11434/v1 --model X': chatsWith(undefined),
    'chat --model X': chatsWith('authorization'),
    'chat --provider anthropic --model X': chatsWith('x-api-key'),
    async 'chat -p "…"'(it, obey) {
      it.env.DUCKGATE_MODEL = 'scripted';
      expect(await obey(await said(it, 'chat'))).toContain('Quack');
    },
    chat: (_, obey) => obey(comeBack('duckgate.yaml').en, { keys: [[/›$/, '/exit']] }),
  },

  'another server': {
    start: async () => withAgent((await protectedServer()).home),
    async 'login X'(it, obey) {
      const visit = [/^http.*/m, (url) => browse(url, true)];
      await obey(await told(it, ['fx__whoami']), { keys: [visit] });
      await obey(scopeNeeded('fx', 'tools openid').en, { rest: / --scope ".*"/, keys: [visit] });
      expect(await told(it, ['fx__whoami'])).toBe('you sent Bearer [masked]');
    },
  },

  'the hub': {
    async start() {
      const admin = await operator();
      return { ...admin, ...(await admin.serve()) };
    },
    async 'hub token --person X'(it, obey) {
      it.token = await obey(await it.cli('hub', 'list'), { fill: { NAME: 'ann' } });
      expect((await it.json('hub', 'list')).tokens).toMatchObject([{ name: 'ann' }]);
    },
    async 'hub revoke --token X'(it, obey) {
      await obey(it.token);
      expect((await it.json('hub', 'list')).tokens).toEqual([]);
    },
    async 'hub token --machine X'(it, obey) {
      it.token = await obey(await said(it, 'hub', 'join', it.url), { fill: { NAME: 'laptop' } });
    },
    async 'hub join X'(it, obey) {
      expect(await obey(it.token, { keys: [[/token/, /duckgate_\S+/.exec(it.token)[0]]] })).toContain('laptop');
    },
    'hub list': async (it, obey) =>
      expect(await obey(await said(it, 'hub', 'revoke', '--person', 'x'))).toContain('ann'),
    async 'hub leave'(it, obey) {
      await it.setPolicy(policyWith({ approval: WITH_HUB }));
      writeFileSync(join(it.state, 'hub.json'), 'damaged');
      it.left = await obey(await said(it, 'doctor'));
      expect(await said(it, 'doctor')).not.toContain('I cannot read');
    },
    async 'hub revoke --machine X'(it, obey) {
      await obey(it.left, { fill: { NAME: 'laptop' } });
      expect((await it.json('hub', 'list')).tokens).toEqual([]);
    },
    // The tests of signing in obey these refusals as a real provider brings them about.
    async 'hub allow X'(it, obey) {
      await obey(notListed('bob@example.com', 'bob@example.com').en);
      expect((await it.json('hub', 'list')).people).toContain('bob@example.com');
    },
    async 'hub allow X --account X'(it, obey) {
      await obey(emailUnverified("'https://id.test#1'").en, { fill: { EMAIL: 'bob@example.com' } });
      await obey(otherAccount('bob@example.com', "'https://id.test#2'").en);
      expect((await it.json('hub', 'list')).accounts).toMatchObject([{ account: 'https://id.test#2' }]);
    },
  },
};

const literally = (words) => words.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/**
 * Finds the command in a message, and runs it in a shell. `fill` gives what a person puts in a placeholder's place.
 * With `keys`, pairs of a prompt and its answer, it runs in a terminal; with `until`, it need not end.
 */
async function obey(home, row, message, options = {}) {
  const { as = row, rest = /(?:)/, fill = {}, more = '', keys = [], until, status = 0 } = options;
  const words = as.split(' ').map((word) => (word === 'X' ? '[^\\s`]+' : literally(word)));
  const pattern = `(\\w+=… )?duckgate ${words.join(' ')}${rest.source}(?=\`|  |\\. | *$)`;
  expect(message).toMatch(new RegExp(pattern, 'm'));
  const [printed] = new RegExp(pattern, 'm').exec(message);
  const line = `${Object.entries(fill).reduce((all, [name, value]) => all.replace(name, value), printed)} ${more}`;
  const env = { ...home.env, ...options.env, PATH: `${home.bin}:${home.env.PATH}` };
  if (keys.length === 0 && !until) {
    const [code, output] = await new Promise((resolve) => {
      const ended = (error, stdout, stderr) => resolve([error?.code ?? 0, stdout + stderr]);
      execFile('sh', ['-c', line], { cwd: home.root, env }, ended).stdin.end();
    });
    expect(code, `${line}\n${output}`).toBe(status);
    return output;
  }
  const window = terminal({ root: home.root, env }, [line], { program: ['sh', '-c'], columns: 1000 });
  for (const [prompt, answer] of keys) {
    await window.shows(prompt);
    if (typeof answer === 'string') window.enter(answer);
    else await answer(prompt.exec(window.screen())[0]);
  }
  await window.shows(until ?? /\[exit \d+\]$/);
  const screen = window.screen();
  if (until) window.press('C-c');
  else expect(screen, line).toContain(`[exit ${status}]`);
  return screen;
}

test.skipIf(missing('tmux') || noSandbox()).for(Object.entries(STORIES))(
  'what is suggested does what it promises: %s',
  async ([, { start, ...rows }]) => {
    const bin = scratch({ duckgate: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` });
    chmodSync(join(bin, 'duckgate'), 0o755);
    const home = { ...(await start()), bin };
    for (const [row, check] of Object.entries(rows)) await check(home, (...args) => obey(home, row, ...args));
  },
);

test('every command that is suggested has a row', () => {
  const names = Object.keys(COMMANDS)
    .map((usage) => usage.split(' ')[0])
    .join('|');
  const command = new RegExp(`(?<=\`)duckgate ([^\`$'\\\\]+)|duckgate ((?:${names}|X)\\b(?: [^\\s\`$'\\\\]+)*)`, 'g');
  const suggested = textIn('src', /(?<!cli\/program)\.tsx?$/)
    .split('\n')
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line))
    .map((line) => line.replace(/\$\{[^{}`]*\}/g, 'X').replaceAll('\\`', '`'))
    .flatMap((line) => [...line.matchAll(command)].map(([, quoted, bare]) => quoted ?? bare))
    .map((found) =>
      found
        .trim()
        .replace(/\b[A-Z]{2,}\b|名前|エージェント名/g, 'X')
        .replace(/ で.*/, ''),
    );
  // A hook is a client's command, and no person's.
  const rows = ['hook X', ...Object.values(STORIES).flatMap(Object.keys)];
  expect(new Set(suggested).size).toBeGreaterThan(50);
  expect([...new Set(suggested)].filter((found) => !rows.includes(found))).toEqual([]);
});
