// Started in a subfolder, some clients miss the project's settings. A hook in the person's own settings is then the
// only part of Duckgate that they run.
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { realOrNothing, relativeTo } from '../files/paths.ts';
import * as say from '../messages/client-doctor.ts';
import { needsNoUserHook } from '../messages/clients.ts';
import { type Finding, fail, ok, warn } from './finding.ts';
import type { Profile, UserHook } from './profile.ts';
import { hookCommand, hookSetting } from './profiles/common.ts';
import { receiptFile } from './receipt.ts';
import { holds, type Setting } from './settings/merge.ts';
import type { Surroundings } from './surroundings.ts';
import { ownProgram } from './wiring.ts';

/**
 * The shell looks for a connected project above, so elsewhere nothing runs, even once Duckgate is gone. In the root
 * the project's own hook does the work. No variable is used, as Gemini CLI would fill it in by itself.
 */
function command({ name }: Profile): string {
  const isConnected = `[ -f ${receiptFile(name)} ]`;
  const climb = `${isConnected} && exit 0; until ${isConnected}; do [ . -ef .. ] && exit 0; cd -P .. || exit 0; done`;
  return `${climb}; ${hookCommand(name, { hook: [...ownProgram(), 'hook', name, '--subfolder'] })}`;
}

export function userHookOf(profile: Profile): UserHook {
  if (!profile.userHook) throw new Problem('usage', needsNoUserHook(profile.title));
  return profile.userHook;
}

/** People link their settings from elsewhere, and the link must stay. */
export function userHookFile(profile: Profile, around: Surroundings): string {
  const file = join(profile.userFolder(around), userHookOf(profile).file);
  return realOrNothing(file) ?? file;
}

export function userHookSetting(profile: Profile): Setting {
  const { hooks, handler } = userHookOf(profile);
  return hookSetting(hooks, handler(command(profile)));
}

/** What becomes of this client when it is started below the root. Nothing, if it finds the project's settings. */
export function subfolderFindings(profile: Profile, around: Surroundings): Finding[] {
  if (!profile.userHook?.isNeeded(around)) return [];
  const { root } = around;
  const { title, name } = profile;
  if (holds(around.read(userHookFile(profile, around)).data, userHookSetting(profile))) {
    return [ok('user_hook', say.userHookGuards(title))];
  }
  const isInSubfolder = Boolean(relativeTo(root, realOrNothing('.') ?? root));
  return [(isInSubfolder ? fail : warn)('root_only', say.rootOnly(name, title, root))];
}
