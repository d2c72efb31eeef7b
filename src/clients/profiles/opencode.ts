import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as say from '../../messages/client-doctor.ts';
import { nextInOpencode } from '../../messages/clients.ts';
import { opencodeDenials } from '../denials/opencode.ts';
import { fail } from '../finding.ts';
import { SERVER_NAME } from '../names.ts';
import type { Profile, Wiring } from '../profile.ts';
import { type Table, tableAt, valueAt } from '../settings/format.ts';
import type { Setting } from '../settings/merge.ts';
import type { Surroundings } from '../surroundings.ts';
import { HOOK_TIMEOUT_SECONDS, hookFailure, keysOf, otherServers } from './common.ts';

// The last rule that matches wins, and a person's own rules are merged in. So `*` alone would not do.
// `task` is among them because it attaches any `@file` in a sub-agent's prompt, whatever the `read` rule says.
const BUILT_INS = ['bash', 'edit', 'read', 'list', 'glob', 'grep', 'lsp', 'task'];
const HARMLESS = ['todowrite', 'question'];
/** These tools share the `edit` permission. */
const EDITORS = ['write', 'apply_patch'];
const FILE_NAMES = ['opencode.json', 'opencode.jsonc'];

function settings({ serve, clientTools }: Wiring, current: Table): Setting[] {
  const kept = clientTools.map((tool) => (EDITORS.includes(tool) ? 'edit' : tool));
  const theirs = tableAt(current, ['permission']);
  // A rule that the person has for a kept tool stands, unless it is the "deny" that we would have written.
  const isTheirs = (tool: string) => tool in theirs && !(BUILT_INS.includes(tool) && theirs[tool] === 'deny');
  const allowed = [...HARMLESS, ...kept].map((tool) => [tool, isTheirs(tool) ? theirs[tool] : 'allow']);
  const rules = {
    ...Object.fromEntries(BUILT_INS.map((tool) => [tool, 'deny'])),
    ...Object.fromEntries(allowed),
    [`${SERVER_NAME}_*`]: 'allow',
  };
  // `"permission": "ask"` is short for a table with only `*`.
  const spelledOut: Setting = { path: ['permission'], value: { '*': current.permission }, expands: true };
  return [
    // opencode would add this key by itself, and so leave a file behind that we made.
    { path: ['$schema'], value: current.$schema ?? 'https://opencode.ai/config.json', place: 'first' },
    ...keysOf(['mcp', SERVER_NAME], { ...(serve && { type: 'local', command: serve }), enabled: true }),
    ...(typeof current.permission === 'string' ? [spelledOut] : []),
    { path: ['permission', '*'], value: 'deny', place: 'first' },
    ...keysOf(['permission'], rules),
  ];
}

/** opencode skips a plugin that fails to load, so this one needs nothing but Node's own modules until a call comes. */
function pluginSource({ hook: [program, ...args] }: Wiring): string {
  return `// Written by \`duckgate init --client opencode\`; \`duckgate disconnect opencode\` removes it.
import { execFile } from 'node:child_process';

const program = ${JSON.stringify(program)};
const args = ${JSON.stringify(args)};
const failure = ${JSON.stringify(hookFailure('opencode'))};

export const Duckgate = async ({ directory }) => ({
  'tool.execute.before': ({ tool }, call) =>
    new Promise((pass, block) => {
      const options = { cwd: directory, timeout: ${HOOK_TIMEOUT_SECONDS * 1000}, killSignal: 'SIGKILL' };
      const hook = execFile(program, args, options, (error, _output, reason) => {
        if (error) block(new Error((error.code === 2 && reason.trim()) || failure));
        else pass();
      });
      hook.stdin.on('error', () => {});
      hook.stdin.end(JSON.stringify({ cwd: directory, tool_name: tool, tool_input: call.args }));
    }),
});
`;
}

/** `"allow"` is short for a table with only `*`. */
function reopens(rules: unknown): boolean {
  if (typeof rules === 'string') return rules !== 'deny';
  return ['*', ...BUILT_INS].some((tool) => (valueAt(rules, [tool]) ?? 'deny') !== 'deny');
}

/** The keys with which an agent gets a built-in tool back. `mode` and `tools` are older spellings that still count. */
function agentOverrides(data: Table): string[][] {
  const agents = ['agent', 'mode'].flatMap((key) => Object.keys(tableAt(data, [key])).map((name) => [key, name]));
  const isOn = (tools: Table) => ['*', ...BUILT_INS, ...EDITORS].some((tool) => tools[tool] === true);
  return [
    ...agents.map((agent) => [...agent, 'permission']).filter((path) => reopens(valueAt(data, path))),
    ...agents.map((agent) => [...agent, 'tools']).filter((path) => isOn(tableAt(data, path))),
  ];
}

const userFolder = ({ home, env }: Surroundings) => join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode');

/** Weakest first. The last, `overriding`, win over the file that connecting writes. */
function settingsOf(around: Surroundings) {
  const { root, env, read } = around;
  const inFolder = (folder: string) => FILE_NAMES.map((name) => read(join(folder, name)));
  const overriding = inFolder(join(root, '.opencode'));
  const layers = [
    read(join(userFolder(around), 'config.json')),
    ...inFolder(userFolder(around)),
    ...(env.OPENCODE_CONFIG ? [read(env.OPENCODE_CONFIG)] : []),
    ...inFolder(root),
    ...overriding,
  ];
  return { layers, overriding };
}

function inspect(around: Surroundings): ReturnType<Profile['inspect']> {
  const { layers, overriding } = settingsOf(around);
  const findings = [];
  for (const layer of layers) {
    const places = agentOverrides(layer.data);
    if (overriding.includes(layer) && reopens(layer.data.permission)) places.push(['permission']);
    for (const path of places) findings.push(fail('tools_on', say.toolsBackOn(layer.name, path.join('.'))));
  }
  for (const { name, data } of overriding) {
    if (SERVER_NAME in tableAt(data, ['mcp'])) findings.push(fail('server_shadowed', say.serverShadowed(name)));
  }
  for (const variable of ['OPENCODE_PURE', 'OPENCODE_DISABLE_PROJECT_CONFIG', 'OPENCODE_PERMISSION']) {
    if (around.env[variable]) findings.push(fail('overridden', say.variableOverrides(variable)));
  }
  return { findings, servers: otherServers(layers, ['mcp']) };
}

export const opencode: Profile = {
  name: 'opencode',
  title: 'opencode',
  userFolder,
  serversKey: 'mcp',
  files: (root) => [{ file: existsSync(join(root, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json', settings }],
  plugin: { file: '.opencode/plugins/duckgate.js', source: pluginSource },
  nextStep: nextInOpencode,
  denials: (around) => opencodeDenials(around, settingsOf(around).layers),
  inspect,
};
