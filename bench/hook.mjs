// One hook call, from the start of its process to the end.
import { equal, match } from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { CLI, env, makeProject, peerFile } from './support/servers.mjs';

const root = makeProject();
const ours = [CLI, 'hook', 'claude'];
const theirs = [peerFile('cc-safety-net/dist/bin/cc-safety-net.js'), 'hook', '--coding-cli'];

const hooking = (args, tool_name, tool_input, expected) => () => {
  const input = JSON.stringify({ cwd: root, hook_event_name: 'PreToolUse', tool_name, tool_input });
  const { stdout, status } = spawnSync(process.execPath, args, { cwd: root, env, input, encoding: 'utf8' });
  return () => {
    equal(status, 0);
    match(stdout, expected);
  };
};

const [passes, denies] = [/^$/, /"permissionDecision":"deny"/];
const [ourPass, theirPass, ourDenial, theirDenial, bare] = await interleave(60, [
  hooking(ours, 'mcp__duckgate__shell_exec', { command: 'npm test' }, passes),
  hooking(theirs, 'Bash', { command: 'npm test' }, passes),
  hooking(ours, 'Bash', { command: 'git reset --hard' }, denies),
  hooking(theirs, 'Bash', { command: 'git reset --hard' }, denies),
  hooking(['-e', ''], 'Bash', {}, passes),
]);
reportRatio('a hook call that passes', [ourPass, theirPass], { against: 'cc-safety-net', goal: 0.7 });
reportRatio('a hook call that denies', [ourDenial, theirDenial], { against: 'cc-safety-net', goal: 0.7 });
reportAlone('  for scale, Node running nothing', bare);
