import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { Problem } from '../../src/base/problem.ts';
import { apply, discard, show } from '../../src/cli/commands/draft.ts';
import { GIT_OPERATIONS } from '../../src/policy/names.ts';
import { reviewOutcome } from '../../src/review/carry-out.ts';
import { offerUndo } from '../../src/review/undo.ts';
import { listDrafts } from '../../src/tasks/drafts.ts';
import { gateFor } from '../../src/tools/index.ts';
import { openProject } from '../core/support.ts';
import { personEnv } from '../sandbox/private-git.ts';
import { scratch } from '../support/scratch.ts';

export const TEXT = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');
/** A command that makes a line of a file say `to`. */
export const set = (file, line, to) => `sed -i '${line}s/.*/${to}/' src/${file}`;
/** A command that does so, and commits that file with `word` as its message. */
export const commit = (file, line, word) => `${set(file, line, word)} && git commit -qm ${word} src/${file}`;

const policyWith = (git, shell) => ({
  mode: 'draft',
  approval: { wait: '0s' },
  deny_paths: ['*.pem'],
  allowed_tools: [
    { name: 'fs_read', paths: ['**'] },
    { name: 'fs_write', paths: ['src/**'] },
    { name: 'shell_exec', allowed_commands: ['*'], read_project: true, git_history: true, ...shell },
    { name: 'git', allowed_operations: GIT_OPERATIONS, ...git },
    { name: 'pr_create' },
  ],
});

/** A repository on the branch `work`, its person, and a real gate in the test's own process. */
export function gitDay({ files = {}, prepare = '', git = {}, shell = {} } = {}) {
  const usual = { 'src/a': TEXT, 'src/b': TEXT, 'key.pem': 'SECRET 1\n', 'README.md': 'one\n' };
  const root = scratch({ ...usual, ...files, 'duckgate.yaml': stringify(policyWith(git, shell)) });
  const env = { ...personEnv, HOME: scratch() };
  const tryAsPerson = (script) => spawnSync('bash', ['--norc', '-ec', script], { cwd: root, env, encoding: 'utf8' });
  function person(script) {
    const { status, stdout, stderr } = tryAsPerson(script);
    expect(status, `${script}\n${stderr}`).toBe(0);
    return stdout.trimEnd();
  }
  person(`git init -qb main; git config user.name Pat; git config user.email pat@example.com; git add -A
    git commit -qm Start; git switch -qc work; ${prepare}`);
  const opened = openProject({ root, state: scratch() }, { trustPolicy: true });
  let gate = gateFor(opened);
  onTestFinished(() => gate.close());
  const call = (tool, args) => gate.call(tool, args, { wait: 120_000 });
  const tryRun = (command) => call('shell_exec', { command, purpose: 'Work' });

  /** Runs a command as the agent, and gives what it printed. */
  async function run(command) {
    const reply = await tryRun(command);
    expect(reply, reply.text).toMatchObject({ status: 'done', exit_code: 0 });
    return (reply.text.split('Output:\n')[1] ?? '').trimEnd();
  }

  /** Submits, and answers as `choose` says. Gives what the agent is told, and what the person was `shown`. */
  async function submit(args = {}, choose = (_question) => ({ choice: 'yes' })) {
    let told = await gate.call('submit', { summary: 'Done', ...args }, { wait: 0 });
    let question;
    for (const { id } = told; told.status === 'pending'; told = await gate.call('wait', { id }, { wait: 20 })) {
      const request = openRequests(opened.store).find((each) => each.id === id);
      if (!request) continue;
      question = request.question;
      answerRequest(opened.store, request.serial, await choose(question), 'inbox');
      await reviewOutcome(opened, request.serial);
    }
    const previews = question?.previews.map(({ title, note, body }) => `${title} ${note?.en}\n${body}`) ?? [];
    return { ...told, question, shown: [...(question?.risks.map(({ en }) => en) ?? []), ...previews].join('\n') };
  }

  async function land(args, choose) {
    const told = await submit(args, choose);
    expect(told.status, told.text).toBe('done');
    return told;
  }

  /** `duckgate draft NAME` on the latest draft. Gives what it printed. */
  async function draft(name, options = {}) {
    const printed = [];
    const [say, json] = [({ en }) => printed.push(en), (value) => printed.push(JSON.stringify(value))];
    const args = [listDrafts(opened.store)[0].id];
    await { apply, discard, show }
      [name]({ project: opened, args, options, language: 'en', say, json })
      .catch((error) => {
        if (!(error instanceof Problem)) throw error;
        say(error.text);
      });
    return printed.join('\n');
  }

  return {
    ...{ root, opened, person, tryAsPerson, call, run, tryRun, submit, land, draft },
    read: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined),
    log: (ref = 'HEAD') => person(`git log --format=%s --topo-order ${ref} --`).split('\n'),
    drafts: () => listDrafts(opened.store),
    undo: async (id = undefined) => (await offerUndo(opened, { id })).carryOut(),
    async restart() {
      await gate.close();
      gate = gateFor(opened);
    },
  };
}
