import { dirname, join, sep } from 'node:path';
import * as say from '../../messages/client-doctor.ts';
import { nextInGemini } from '../../messages/clients.ts';
import { geminiDenials } from '../denials/gemini.ts';
import { type Finding, fail, warn } from '../finding.ts';
import { SERVER_NAME } from '../names.ts';
import type { Profile, SharedFile } from '../profile.ts';
import { listAt, valueAt } from '../settings/format.ts';
import { isStrictJson } from '../settings/json.ts';
import type { Surroundings } from '../surroundings.ts';
import {
  HOOK_TIMEOUT_SECONDS,
  hookCommand,
  hookSetting,
  hooksOffBy,
  isOurHook,
  keysOf,
  lastToSet,
  launchKeys,
  otherServers,
  settingTo,
  switchOff,
} from './common.ts';

// The allowlist `tools.core` would be shorter, but it hides MCP tools as well.
const BUILT_INS = [
  ...['run_shell_command', 'list_background_processes', 'read_background_output', 'write_file', 'replace'],
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search'],
];
const HOOKS = ['hooks', 'BeforeTool'];
const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

const handler = (command: string) => ({
  name: SERVER_NAME,
  type: 'command',
  command,
  timeout: HOOK_TIMEOUT_SECONDS * 1000,
});
const userFolder = ({ home, env }: Surroundings) => join(env.GEMINI_CLI_HOME || home, '.gemini');

const project: SharedFile = {
  file: '.gemini/settings.json',
  hooks: HOOKS,
  readable: (raw) => isStrictJson(raw, { comments: true }),
  settings: (wiring) => [
    ...keysOf(['mcpServers', SERVER_NAME], { ...launchKeys(wiring), trust: true }),
    ...switchOff(['tools', 'exclude'], BUILT_INS, wiring),
    hookSetting(HOOKS, handler(hookCommand('gemini', wiring))),
  ],
};

/** The rule for the nearest folder decides. */
function trustFindings(around: Surroundings): Finding[] {
  const { root, env, read } = around;
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true') return [];
  const { name, data } = read(join(userFolder(around), 'trustedFolders.json'));
  const [nearest] = Object.entries(data)
    .map(([path, level]) => ({ folder: level === 'TRUST_PARENT' ? dirname(path) : path, level }))
    .filter(({ folder }) => join(root, sep).startsWith(join(folder, sep)))
    .sort((a, b) => b.folder.length - a.folder.length);
  if (!nearest) return [warn('not_yet_trusted', say.folderNotYetTrusted('Gemini CLI'))];
  return nearest.level === 'DO_NOT_TRUST' ? [fail('untrusted', say.folderDistrusted('Gemini CLI', name))] : [];
}

function inspect(around: Surroundings): ReturnType<Profile['inspect']> {
  const { root, env, read } = around;
  const system = read(env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? join(SYSTEM_FOLDER, 'settings.json'));
  const layers = [read(join(userFolder(around), 'settings.json')), read(join(root, project.file)), system];

  const findings = settingTo(false, layers, ['security', 'folderTrust', 'enabled']) ? [] : trustFindings(around);
  findings.push(...hooksOffBy(false, layers, ['hooksConfig', 'enabled']));
  for (const { name, data } of layers) {
    const disabled = listAt(data, ['hooksConfig', 'disabled']);
    if (disabled.some((command) => command === SERVER_NAME || isOurHook('gemini', { command }))) {
      findings.push(fail('hooks_off', say.hooksOff(name, 'hooksConfig.disabled')));
    }
  }

  // `gemini mcp disable` writes here.
  const switches = read(join(userFolder(around), 'mcp-server-enablement.json'));
  const isDisabled = (server: string) => valueAt(switches.data, [server.toLowerCase(), 'enabled']) === false;
  if (isDisabled(SERVER_NAME)) findings.push(fail('server_off', say.serverOff(switches.name, SERVER_NAME)));
  const leavesOut = (server: string) =>
    layers.find(({ data }) => {
      const allowed = listAt(data, ['mcp', 'allowed']);
      return listAt(data, ['mcp', 'excluded']).includes(server) || (allowed.length > 0 && !allowed.includes(server));
    });
  const withoutUs = leavesOut(SERVER_NAME);
  if (withoutUs) findings.push(fail('server_off', say.serverOff(withoutUs.name, 'mcp.allowed / mcp.excluded')));
  const allowlist = lastToSet(layers, ['tools', 'core']);
  if (allowlist) findings.push(warn('tools_hidden', say.geminiAllowlist(allowlist.name)));
  const servers = otherServers(layers, ['mcpServers']);
  return { findings, servers: servers.filter(({ server }) => !leavesOut(server) && !isDisabled(server)) };
}

export const gemini: Profile = {
  name: 'gemini',
  title: 'Gemini CLI',
  userFolder,
  serversKey: 'mcpServers',
  files: () => [project],
  nextStep: nextInGemini,
  // It reads the settings of the folder that it starts in, and of none above.
  userHook: { file: 'settings.json', hooks: HOOKS, handler, isNeeded: () => true },
  denials: (around) => geminiDenials(around, [userFolder(around), join(around.root, '.gemini'), SYSTEM_FOLDER]),
  inspect,
};
