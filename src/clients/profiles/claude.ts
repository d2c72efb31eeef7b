import { join } from 'node:path';
import * as say from '../../messages/client-doctor.ts';
import { nextInClaude } from '../../messages/clients.ts';
import { checkoutOf } from '../../project/checkout.ts';
import { claudeDenials } from '../denials/claude.ts';
import { fail } from '../finding.ts';
import { SERVER_NAME } from '../names.ts';
import type { Profile, SharedFile, Wiring } from '../profile.ts';
import { listAt, tableAt, valueAt } from '../settings/format.ts';
import { isStrictJson } from '../settings/json.ts';
import type { Setting } from '../settings/merge.ts';
import type { Surroundings } from '../surroundings.ts';
import {
  HOOK_TIMEOUT_SECONDS,
  hookCommand,
  hookSetting,
  hooksOffBy,
  isOurHook,
  keysOf,
  launchKeys,
  otherServers,
  switchOff,
} from './common.ts';

// Web tools are left to the hook, so that `client_tools` can let them through without new settings.
const BUILT_INS = [
  ...['Bash', 'PowerShell', 'Monitor', 'Edit', 'Write', 'NotebookEdit'],
  ...['Read', 'Glob', 'Grep', 'EnterWorktree', 'ExitWorktree'],
];
const HOOKS = ['hooks', 'PreToolUse'];
const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

const readable = (raw: string): boolean => isStrictJson(raw.replace(/^\uFEFF/, ''));

const handler = (command: string) => ({ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS, onFailure: 'block' });
const userFolder = ({ home, env }: Surroundings) => env.CLAUDE_CONFIG_DIR || join(home, '.claude');

function guard(wiring: Wiring): Setting[] {
  return [
    // Duckgate asks by itself, so Claude Code need not ask as well.
    { path: ['permissions', 'allow'], item: `mcp__${SERVER_NAME}` },
    ...switchOff(['permissions', 'deny'], BUILT_INS, wiring),
    hookSetting(HOOKS, handler(hookCommand('claude', wiring))),
  ];
}

const server: SharedFile = {
  file: '.mcp.json',
  readable,
  settings: (wiring) => keysOf(['mcpServers', SERVER_NAME], { ...launchKeys(wiring), alwaysLoad: true }),
};

const shared: SharedFile = { file: '.claude/settings.json', hooks: HOOKS, readable, settings: guard };

// Started in a subfolder, Claude Code finds `.mcp.json` and the main checkout's copy of this file, but not `settings.json`.
// It runs a hook that both files name only once.
const local: SharedFile = {
  file: '.claude/settings.local.json',
  hooks: HOOKS,
  readable,
  settings: (wiring) => [...guard(wiring), { path: ['enabledMcpjsonServers'], item: SERVER_NAME }],
};

function missesSubfolders({ root, read }: Surroundings): boolean {
  const main = checkoutOf(root)?.main;
  const groups = main ? listAt(read(join(main, local.file)).data, HOOKS) : [];
  const hasHook = groups.some((group) => listAt(group, ['hooks']).some((each) => isOurHook('claude', each)));
  return main !== root && !hasHook;
}

const MANAGED_FILE = join(MANAGED_FOLDER, 'managed-settings.json');

/** Weakest first. */
const settingsFiles = (around: Surroundings) => [
  join(userFolder(around), 'settings.json'),
  ...[shared, local].map(({ file }) => join(around.root, file)),
  MANAGED_FILE,
];

function inspect(around: Surroundings): ReturnType<Profile['inspect']> {
  const { root, home, env, read } = around;
  const account = read(join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'));
  const here = { name: account.name, data: tableAt(account.data, ['projects', root]) };
  const layers = settingsFiles(around).map(read);

  const findings = [
    ...hooksOffBy(true, layers, ['disableAllHooks']),
    ...hooksOffBy(true, [read(MANAGED_FILE)], ['allowManagedHooksOnly']),
  ];
  if (valueAt(here.data, ['mcpServers', SERVER_NAME]) !== undefined) {
    findings.push(fail('server_shadowed', say.serverShadowed(here.name)));
  }

  const switchedOff = [...layers, here].flatMap(({ name, data }) =>
    ['disabledMcpjsonServers', 'disabledMcpServers'].flatMap((key) =>
      listAt(data, [key]).map((server) => ({ server, name, key })),
    ),
  );
  for (const { server, name, key } of switchedOff) {
    if (server === SERVER_NAME) findings.push(fail('server_off', say.serverOff(name, key)));
  }
  const servers = otherServers([account, read(join(root, server.file)), here], ['mcpServers']);
  return { findings, servers: servers.filter((other) => !switchedOff.some((off) => off.server === other.server)) };
}

export const claude: Profile = {
  name: 'claude',
  title: 'Claude Code',
  userFolder,
  serversKey: 'mcpServers',
  files: () => [server, shared, local],
  nextStep: nextInClaude,
  userHook: { file: 'settings.json', hooks: HOOKS, handler, isNeeded: missesSubfolders },
  denials: (around) => claudeDenials(around, settingsFiles(around)),
  inspect,
};
