import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { batch, brief, edit, move, read, remove, write } from '../core/support.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { copiesOf, storeFolder } from '../support/store.ts';
import { noSandbox } from './gated.ts';
import { commitAll, SECRET, snapshot } from './world.ts';

const toolsFor = (shown, more = {}) => [
  { name: 'fs_read', paths: shown },
  { name: 'fs_write', paths: ['src/**'] },
  { name: 'shell_exec', allowed_commands: ['*'], git_history: true, output_paths: ['dist/**'], ...more },
];

async function start(policy) {
  const files = {
    '.gitignore': 'dist\n*.log\n',
    'src/deep/note': 'plain\n',
    'secrets/note': SECRET,
    'private/note': SECRET,
  };
  const home = await project({ files, policy: { deny_paths: ['secrets/'], approval: { wait: '0s' }, ...policy } });
  commitAll(home.root);
  return home;
}

const run = (agent, command, more = {}) => agent.finish('shell_exec', { command, purpose: 'Try it', ...more });

describe.skipIf(noSandbox())('the working copy is the agent’s', () => {
  test.for(['draft', 'trusted'])(
    'in %s mode, a job that keeps swapping folders for links shows nothing hidden',
    async (mode) => {
      const home = await start({ mode, allowed_tools: toolsFor(['src/**']) });
      const outside = scratch({ note: SECRET });
      const agent = await home.connect();
      // Relative links lead elsewhere for the gate, which sees the copy in the state folder.
      const targets = [outside, home.path('secrets'), home.path('private'), `${'../'.repeat(12)}${outside}`];
      const swap = `chdir "src"; mkdir "own"; print "swapping\\n"; STDOUT->flush;
      while (1) { for $target (@ARGV) { for $name ("deep", "own") {
        open F, ">", "$name/note"; print F "plain\\n"; close F; select undef, undef, undef, 0.002;
        rename $name, "away"; symlink $target, $name; select undef, undef, undef, 0.002;
        unlink $name; rename "away", $name } } }`;
      const { job_id: id } = await run(agent, `perl -e '${swap}' ${targets.join(' ')}`, { background: true });
      await agent.finish('job_output', { id, wait_for: 'swapping' });

      const untouched = () => [outside, home.path('secrets'), home.path('private')].map((folder) => snapshot(folder));
      const before = untouched();
      const replies = [];
      for (let round = 0; round < 12; round++) {
        const folder = round % 2 ? 'src/deep' : 'src/own';
        const calls = [
          ...[read(`${folder}/note`), read(`${folder}/note`), edit(`${folder}/note`, 'no such text', 'x')],
          ['fs_search', { query: 'SECRET|plain', regex: true, include_ignored: true }],
          ['fs_list', { path: 'src', depth: 3 }],
          ...[write(`${folder}/new${round}`), move(`${folder}/note`, `src/moved${round}`), read(`src/moved${round}`)],
          batch(write(`${folder}/other`), remove(`${folder}/note`)),
          ['shell_exec', { command: 'true', purpose: 'Take a snapshot' }],
        ];
        for (const call of calls) replies.push(await agent.finish(...call));
      }
      replies.push(await agent.finish('job_stop', { id }));

      expect(replies.filter(({ text }) => text.includes(SECRET))).toEqual([]);
      expect(replies.filter(({ code }) => code === 'internal_error')).toEqual([]);
      // It met both the folder and the link.
      expect([
        replies.some(({ text }) => text === 'plain\n'),
        replies.some((reply) => brief(reply).startsWith('denied')),
      ]).toEqual([true, true]);
      expect(untouched()).toEqual(before);
      for (const folder of [storeFolder(home), home.path('src')])
        expect(JSON.stringify(snapshot(folder))).not.toContain(SECRET);
    },
  );

  // Each way in which a command could keep what it saw.
  const STASH_AWAY = `cp private/note src/kept.log; mkdir -p dist node_modules; ln private/note dist/linked; cp private/note node_modules/kept
    cp private/note ~/kept; cp private/note /tmp/kept; cp private/note secrets; cp private/note $'src/\\xff.log'
    mkdir locked.log; cp private/note locked.log; chmod 0 locked.log
    echo more >> private/note; git stash -q; echo 'git tag kept; git hash-object -w private/note' | bash; cat private/note`;
  const LOOK_AROUND = `chmod -R u+rwX . 2>/dev/null; grep -rsa SECRET- . ~ /tmp; echo 'git cat-file --batch-all-objects --batch' | bash | grep -a SECRET-
    git stash list; cat src/deep/note`;
  const [WIDE, NARROW] = [toolsFor(['src/**', 'private/**']), toolsFor(['src/**'])];

  test.for([
    ['a narrower policy', 'closed', false],
    ['a narrower policy', 'killed', false],
    ['a narrower policy, on the same draft', 'closed', true],
    ['another role', 'closed', false],
    ['another role', 'killed', false],
  ])('a copy that is reused under %s, after its server was %s, shows nothing hidden', async ([how, end, hasDraft]) => {
    const roles = { reviewer: { allowed_tools: NARROW } };
    const home = await start({ mode: 'draft', allowed_tools: WIDE, roles });
    const first = await home.connect();
    if (hasDraft) await first.finish(...write('src/work'));
    expect((await run(first, STASH_AWAY)).text).toContain(SECRET);
    // A stash would keep the copy for its own draft.
    if (how === 'another role') await run(first, 'git stash drop');
    const [copy] = readdirSync(copiesOf(home));
    if (end === 'killed') process.kill(first.transport.pid, 'SIGKILL');
    await first.client.close();

    if (how !== 'another role')
      await home.setPolicy(stringify({ mode: 'draft', deny_paths: ['secrets/'], allowed_tools: NARROW }));
    const second = await home.connect({ args: how === 'another role' ? ['--role', 'reviewer'] : [] });
    const replies = [
      await run(second, LOOK_AROUND),
      await second.finish('fs_search', { query: 'SECRET', include_ignored: true }),
    ];
    expect(replies[0].text).toMatch(/Output:\nplain\n$/);
    expect(JSON.stringify(replies)).not.toContain(SECRET);
    expect(readdirSync(copiesOf(home))).toEqual([copy]);
    // The ledger is the gate's own, like the store.
    expect(JSON.stringify(snapshot(join(copiesOf(home), copy), (path) => path === 'ledger'))).not.toContain(SECRET);
  });

  test('what the policy stops showing leaves a copy that is in use, and its repository', async () => {
    const home = await start({ mode: 'draft', allowed_tools: WIDE });
    const agent = await home.connect();
    expect((await run(agent, 'git show HEAD:private/note')).text).toContain(SECRET);
    await home.setPolicy(stringify({ mode: 'draft', deny_paths: ['secrets/'], allowed_tools: NARROW }), {
      accept: false,
    });
    expect((await run(agent, LOOK_AROUND)).text).toMatch(/Output:\nplain\n$/);
  });
});
