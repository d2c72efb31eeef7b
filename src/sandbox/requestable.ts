import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { attempt } from '../base/problem.ts';
import { realOrNothing, statOrNothing } from '../files/paths.ts';
import { within } from '../files/walk.ts';
import { words } from '../toolchains/row.ts';
import { TOOLCHAINS } from '../toolchains/table.ts';
import { HOME } from './home.ts';
import { expandHome, pathsOf, settingsPaths } from './persons.ts';
import type { SandboxPlan } from './plan.ts';

// This file decides which folders of the machine an agent may ask to see.

/** Lists the usual places of keys and logins, and of sockets that lead out of the sandbox. */
const CLOSED = [
  ...words(`.ssh .gnupg .aws .azure .kube .docker .oci .pki .password-store .terraform.d .gem .composer .nuget .sbt .ivy2
    .mozilla .thunderbird .claude .codex .gemini .config .local/state .local/share/keyrings .local/share/kwalletd
    .local/share/opencode .local/share/uv/credentials .cache/huggingface .var snap Library/Keychains Library/Cookies
    Library/Preferences Library/Containers .local/share/python_keyring .bundle .hex .pulumi .colima .lima .orbstack`),
  'Library/Application Support',
].map((name) => `~/${name}`);
const SYSTEM = words('/etc /proc /sys /dev /run /var/run /var/lib /boot /private/etc /private/var/db');
/** Matches a command's `HOME`, under bubblewrap and under sandbox-runtime. */
const OWN_HOME = new RegExp(`^(${HOME}|.*/task/(command-\\w+/)?home)(?=/)`);
/** Matches a tool's own folder: directly in the home folder, or one level below those that all tools share. */
const TOOLS_FOLDER = /^(\.cache|\.local(\/share)?|Library(\/Caches)?)\/[^/]+|^[^/]+/;
/** Limits the search for a socket: it holds up the gate, and a folder can have millions of names. */
const MOST_SEARCHED = 50_000;

export interface RequestableFolder {
  /** Holds its one spelling, so that a no holds for the others too. */
  readonly spelled: string;
  readonly real: string;
  readonly names: readonly string[];
}

const spellings = (path: string) => [resolve(path), realOrNothing(path) ?? resolve(path)];

/** Looks for a socket, nearest first, as one takes connections on a read-only mount too. It follows no link. */
function holdsSocket(top: string): boolean {
  const folders = [top];
  let searched = 0;
  for (const folder of folders) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    if (entries.some((entry) => entry.isSocket())) return true;
    searched += entries.length;
    if (searched > MOST_SEARCHED) break;
    for (const entry of entries) if (entry.isDirectory()) folders.push(join(folder, entry.name));
  }
  return false;
}

/** Finds the folder that `path` names, unless it may not be requested. */
export function requestableFolder(root: string, stateFolder: string, path: string): RequestableFolder | undefined {
  const absolute = resolve(root, expandHome(path));
  const real = realOrNothing(absolute);
  if (!real || !statOrNothing(real)?.isDirectory()) return undefined;
  // Logins lie in a toolchain's settings, or beside them.
  const settings = settingsPaths();
  const { XDG_CONFIG_HOME = '/etc', SSH_AUTH_SOCK = '/run' } = process.env;
  const ofKeys = [...CLOSED.map(expandHome), ...pathsOf({ at: CLOSED })];
  const closed = [root, dirname(stateFolder), XDG_CONFIG_HOME, ...SYSTEM, ...ofKeys].flatMap(spellings);
  const notToHold = [homedir(), '/tmp', SSH_AUTH_SOCK, ...settings].flatMap(spellings);
  const isClosed = (at: string) =>
    closed.some((folder) => within(folder, at)) || [...closed, ...notToHold].some((each) => within(at, each));
  // A link in the project could be made to lead elsewhere after the yes.
  const leadsThroughProject = (at: string): boolean =>
    at !== '/' && (within(root, realOrNothing(at) ?? at) || leadsThroughProject(dirname(at)));
  if ([absolute, real].some(isClosed) || leadsThroughProject(absolute)) return undefined;
  if (holdsSocket(real)) return undefined;
  const names = (attempt(() => readdirSync(real)) ?? []).sort();
  return { real, names, spelled: within(homedir(), absolute) ? `~/${relative(homedir(), absolute)}` : absolute };
}

/** Finds the hidden folders of the person's home that these lines miss something in, by its path or by `HOME`. */
export function missedFolders(lines: string, { mounts }: SandboxPlan): string[] {
  const tops = (lines.match(/(?<![\w.-])[/~][^\s"'`:;,()<>|=]+/g) ?? []).flatMap((path) => {
    const inner = relative(homedir(), expandHome(path.replace(OWN_HOME, '~')));
    return inner.startsWith('..') ? [] : (TOOLS_FOLDER.exec(inner)?.[0] ?? []);
  });
  const ofTable = TOOLCHAINS.flatMap(({ shown = [], caches = [] }) =>
    [...shown, ...caches].flatMap((each) => pathsOf(each)),
  );
  const isShown = (folder: string) =>
    [...mounts, ...ofTable].some((each) => within(expandHome(folder), expandHome(each)));
  return [...new Set(tops)].map((top) => `~/${top}`).filter((folder) => !isShown(folder));
}
