import { join, relative } from 'node:path';
import { GATE_VARIABLES } from '../../base/variables.ts';
import * as say from '../../messages/client-doctor.ts';
import { nextInCodex } from '../../messages/clients.ts';
import { checkoutOf } from '../../project/checkout.ts';
import { TOOLCHAIN_VARIABLES } from '../../toolchains/table.ts';
import { codexDenials } from '../denials/codex.ts';
import { type Finding, fail, warn } from '../finding.ts';
import { SERVER_NAME } from '../names.ts';
import type { Profile, SharedFile } from '../profile.ts';
import { listAt, tableAt, valueAt } from '../settings/format.ts';
import { isStrictJson } from '../settings/json.ts';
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
  settingTo,
} from './common.ts';

const ENTRY = ['mcp_servers', SERVER_NAME];
const HOOKS = ['hooks', 'PreToolUse'];

/** Codex hands a server these, and of the rest of its environment only what is named. */
const PASSED_ANYWAY = ['LANG', 'LC_ALL', 'LOGNAME', 'TMPDIR', 'TZ', 'USER'];
const VARIABLES = [...new Set([...GATE_VARIABLES, ...TOOLCHAIN_VARIABLES])].filter(
  (name) => !PASSED_ANYWAY.includes(name),
);

/** Each feature that gives the model a tool, by the name that `client_tools` would keep it under. */
const FEATURES = { Bash: 'shell_tool', view_image: 'view_image' };

const config: SharedFile = {
  file: '.codex/config.toml',
  settings(wiring, current) {
    const variables = [...new Set([...listAt(current, [...ENTRY, 'env_vars']), ...VARIABLES, ...wiring.variables])];
    const unlessKept = (tool: string, path: string[], value: unknown) =>
      wiring.clientTools.includes(tool) ? [] : [{ path, value }];
    return [
      // `apply_patch` has no switch. This and the hook stop it.
      ...unlessKept('apply_patch', ['sandbox_mode'], 'read-only'),
      // The search runs at the model's provider, where no hook sees it.
      ...unlessKept('web_search', ['web_search'], 'disabled'),
      ...Object.entries(FEATURES).flatMap(([tool, feature]) => unlessKept(tool, ['features', feature], false)),
      ...keysOf(ENTRY, {
        ...launchKeys(wiring, { env_vars: variables }),
        required: true,
        default_tools_approval_mode: 'approve',
        // Otherwise the model sees the tools only after it has thought of searching for them.
        omit_tools_from: ['deferred'],
      }),
    ];
  },
};

const handler = (command: string) => ({ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS });
const userFolder = ({ home, env }: Surroundings) => env.CODEX_HOME || join(home, '.codex');

const hooks: SharedFile = {
  file: '.codex/hooks.json',
  hooks: HOOKS,
  readable: (raw) => isStrictJson(raw),
  settings: (wiring) => [hookSetting(HOOKS, handler(hookCommand('codex', wiring)))],
};

/** In a linked worktree, Codex runs the hooks of the same folder in the main checkout. */
function hooksFolder(root: string): string {
  const checkout = checkoutOf(root);
  return checkout ? join(checkout.main, relative(checkout.top, root)) : root;
}

/** Codex files its trust in a hook under the hook's place in its file. Nothing, if ours is not there. */
function hookKey({ root, read }: Surroundings): string | undefined {
  const file = join(hooksFolder(root), hooks.file);
  const [place] = listAt(read(file).data, HOOKS).flatMap((group, groupIndex) =>
    listAt(group, ['hooks']).flatMap((handler, index) => (isOurHook('codex', handler) ? `${groupIndex}:${index}` : [])),
  );
  return place && `${file}:pre_tool_use:${place}`;
}

function reach(around: Surroundings): Finding[] {
  const { root } = around;
  const folder = hooksFolder(root);
  return folder === root || hookKey(around) ? [] : [fail('hook_elsewhere', say.codexHookElsewhere(folder))];
}

function inspect(around: Surroundings): ReturnType<Profile['inspect']> {
  const { root, read } = around;
  const user = read(join(userFolder(around), 'config.toml'));
  const layers = [read('/etc/codex/config.toml'), user, read(join(root, config.file))];

  const findings = [];
  const trustIn = (folder: string) => valueAt(user.data, ['projects', folder, 'trust_level']);
  const trust = trustIn(root) ?? trustIn(checkoutOf(root)?.main ?? root);
  if (trust === 'untrusted') findings.push(fail('untrusted', say.folderDistrusted('Codex', user.name)));
  else if (trust !== 'trusted') findings.push(warn('not_yet_trusted', say.folderNotYetTrusted('Codex')));

  for (const feature of ['hooks', 'codex_hooks']) findings.push(...hooksOffBy(false, layers, ['features', feature]));
  const hookState = tableAt(user.data, ['hooks', 'state', hookKey(around) ?? '']);
  if (hookState.enabled === false) findings.push(fail('hooks_off', say.hooksOff(user.name, 'hooks.state')));
  else if (hookState.trusted_hash === undefined) findings.push(warn('hook_not_yet_trusted', say.codexHookUntrusted));

  const serverSwitch = settingTo(false, layers, [...ENTRY, 'enabled']);
  if (serverSwitch) findings.push(fail('server_off', say.serverOff(serverSwitch.name, 'enabled')));
  return { findings, servers: otherServers(layers, ['mcp_servers']) };
}

export const codex: Profile = {
  name: 'codex',
  title: 'Codex',
  userFolder,
  serversKey: 'mcp_servers',
  files: () => [config, hooks],
  nextStep: nextInCodex,
  userHook: { file: 'hooks.json', hooks: HOOKS, handler, isNeeded: ({ root }) => !checkoutOf(root) },
  reach,
  denials: (around) => codexDenials(around, ['/etc/codex', userFolder(around), join(around.root, '.codex')]),
  inspect,
};
