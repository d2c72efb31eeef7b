import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { attempt } from '../base/problem.ts';
import { maskSecrets } from '../base/secrets.ts';
import { realOrNothing } from '../files/paths.ts';
import { isProgram, searchPath } from '../files/programs.ts';
import { ifReadable, statsAt, within } from '../files/walk.ts';
import { addressesIn, holdsToken } from '../toolchains/settings.ts';
import { TOOLCHAINS } from '../toolchains/table.ts';
import type { Reach } from './environment.ts';
import { inHome, pathsOf, settingsPaths } from './persons.ts';

/** Says what a command sees of the machine, all of it read-only. */
export interface Machine {
  /** Lists real paths, none inside another. */
  readonly mounts: readonly string[];
  /** Lists files within the mounts that hold logins. Commands cannot read them. */
  readonly covered: readonly string[];
  /** Lists links outside the mounts by which programs reach them, such as `/bin`. */
  readonly links: ReadonlyMap<string, string>;
  /** Tells version managers where they live, as `HOME` no longer does. */
  readonly variables: Readonly<Record<string, string>>;
  /** Tells them by links too, each with its path in a command's `HOME`. */
  readonly homeLinks: ReadonlyMap<string, string>;
  /** Tests whether a real path is safe to show: it is no part of the project or the gate's state, and holds no home. */
  mayShow(real: string): boolean;
}

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store'];
const ETC = `alternatives ca-certificates crypto-policies debian_version fonts group hosts ld.so.cache ld.so.conf
  ld.so.conf.d localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs protocols services
  ssl/cert.pem ssl/certs ssl/openssl.cnf timezone`.split(/\s+/);
// Distributions move these tools' own files here. Maven's `settings.xml` is left out, as it holds passwords.
const ETC_OF_TOOLS = `ant.conf chromium.d clang dotnet ghostscript gprofng.rc groff groovy locale.alias magic magic.mime
  maven/logging maven/m2.conf maven/toolchains.xml mono papersize postgresql-common/createcluster.conf R shells
  terminfo texmf xml`.split(/\s+/);
const ETC_OF_RUNTIMES = /^(java|python|perl|php|ImageMagick)[-\d.a-z]*$/;

// A folder with one of these is a toolchain and nothing else: a venv, conda, a JDK, Go.
const WHOLE_INSTALL = ['pyvenv.cfg', 'conda-meta', 'lib/jvm.cfg', 'pkg/tool'];
const PREFIX_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'Cellar', 'opt'];

/** Says where an installation or a version manager keeps its own settings. */
const OWN_SETTINGS = ['etc/npmrc', 'local/etc/npmrc', 'pip.conf', '.condarc', 'vars', '.rbenv-vars'];

/** Finds the settings files that lie within what is shown and hold a login. */
function loginsWithin(mounts: readonly string[]): string[] {
  const files = [
    ...mounts.flatMap((mount) => (within('/etc', mount) ? [] : OWN_SETTINGS.map((name) => join(mount, name)))),
    ...settingsPaths(),
    ...pathsOf({ at: ['$CARGO_HOME/credentials.toml', '$CARGO_HOME/credentials'] }),
  ];
  const holdsLogin = (text = '') =>
    maskSecrets(text) !== text || /_auth|<password>/.test(text) || addressesIn(text).some(holdsToken);
  return [...new Set(files.flatMap((file) => (existsSync(file) && realOrNothing(file)) || []))].filter(
    (file) => mounts.some((mount) => within(mount, file)) && holdsLogin(attempt(() => readFileSync(file, 'utf8'))),
  );
}

function namesIn(folder: string, onlyLinks = false): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !onlyLinks || entry.isSymbolicLink()).map((entry) => entry.name);
}

/** Finds what programs in `folder` need in order to run, if it is laid out like an installation. */
function installationOf(folder: string, home: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder);
  if (packages) return [packages[0]];
  const prefix = dirname(folder);
  if (basename(folder) !== 'bin' || prefix === home || prefix === '/') return [];
  if (WHOLE_INSTALL.some((sign) => existsSync(join(prefix, sign)))) return [prefix];
  // `~/.local/share` is where applications keep a person's data.
  const parts = basename(prefix) === '.local' ? ['bin', 'lib'] : [...PREFIX_PARTS, 'share'];
  return parts.map((part) => join(prefix, part));
}

const isSystem = (path: string) => SYSTEM.some((folder) => within(folder, path));

function neededBy(program: string, home: string): string[] {
  const real = realOrNothing(program);
  if (!real || isSystem(real) || !isProgram(real)) return [];
  return [program, ...installationOf(dirname(real), home)];
}

/** Finds the toolchains that `PATH` leads to. Reading every folder on it takes a while, so callers keep the answer. */
export function installedToolchains(root: string): string[] {
  const home = realOrNothing(homedir()) ?? homedir();
  const wanted = [...SYSTEM, ...[...ETC, ...ETC_OF_TOOLS].map((name) => `/etc/${name}`)];
  wanted.push(...namesIn('/etc').flatMap((name) => (ETC_OF_RUNTIMES.test(name) ? [`/etc/${name}`] : [])));
  for (const folder of searchPath()) {
    const real = realOrNothing(folder);
    // Links in the project are not followed: whoever can write there would choose what is shown.
    if (!real || within(root, real) || within(root, folder)) continue;
    wanted.push(folder, ...installationOf(real, home));
    for (const name of namesIn(real, true)) wanted.push(...neededBy(join(real, name), home));
  }
  return [...new Set(wanted)];
}

/** Finds the `node_modules` above the root, where Node looks too, and workspaces hoist their packages. */
export function hoistedDependencies(root: string): string[] {
  const parent = dirname(root);
  if (parent === root) return [];
  const folder = join(parent, 'node_modules');
  return [...(ifReadable(() => statsAt(folder))?.isDirectory() ? [folder] : []), ...hoistedDependencies(parent)];
}

/** Finds the packages that hoisted folders link to and that `machine` does not show, by their paths from the root. */
export function packagesOutside(root: string, machine: Machine): string[] {
  const links = (folder: string) => namesIn(folder, true).map((name) => join(folder, name));
  const scopes = (folder: string) =>
    namesIn(folder).flatMap((name) => (name.startsWith('@') ? join(folder, name) : []));
  const hoisted = hoistedDependencies(root);
  const folders = hoisted.length > 0 ? [join(root, 'node_modules'), ...hoisted] : [];
  const targets = folders
    .flatMap((folder) => [folder, ...scopes(folder)])
    .flatMap(links)
    .flatMap((link) => realOrNothing(link) ?? []);
  const unseen = targets.filter((target) => ![root, ...machine.mounts].some((shown) => within(shown, target)));
  return [...new Set(unseen)].map((target) => relative(root, target));
}

function projectToolchains(dependencies: readonly string[], home: string): string[] {
  const candidates = dependencies.map((folder) => join(folder, 'bin/python'));
  return candidates.flatMap((python) => {
    const real = realOrNothing(python);
    // The project says where this leads, so only a real Python installation is believed.
    const believable =
      real &&
      /^(python|pypy)[\d.]*t?$/.test(basename(real)) &&
      namesIn(join(real, '../../lib')).some((name) => /^(python|pypy)\d/.test(name));
    return believable ? neededBy(python, home) : [];
  });
}

/** Notes each link that is followed on the way to `path`, which is known to resolve. */
function noteLinks(path: string, links: Map<string, string>): string {
  let reached = '/';
  for (const name of path.split('/')) {
    reached = join(reached, name);
    if (!statsAt(reached)?.isSymbolicLink()) continue;
    const target = readlinkSync(reached);
    links.set(reached, target);
    reached = noteLinks(target.startsWith('/') ? target : `${dirname(reached)}/${target}`, links);
  }
  return reached;
}

export interface MachineWishes {
  readonly root: string;
  readonly stateFolder: string;
  readonly paths: readonly string[];
  readonly reach: Reach;
  /** Lists the person's dependency folders, by their absolute paths. */
  readonly dependencies?: readonly string[];
  readonly linkedRoot?: string;
}

/** Works out what a command sees of the machine, never the project, the gate's state or a whole home. */
export function machineFor({ root, stateFolder, paths, reach, dependencies = [], linkedRoot }: MachineWishes): Machine {
  const home = realOrNothing(homedir()) ?? homedir();
  const wanted = paths.map((path) => resolve(root, path.replace(/^~(?=\/|$)/, home)));
  wanted.push(...projectToolchains(dependencies, home));
  if (reach === 'network') wanted.push('/etc/resolv.conf');

  // Beside this project's state lie the machine's token for a hub, and a hub's database.
  const hidden = [root, stateFolder, ...['hub.json', 'hub'].map((name) => join(stateFolder, '..', name))];
  const mayShow = (real: string) =>
    !hidden.some((folder) => within(folder, real)) &&
    (SYSTEM.includes(real) || ![home, stateFolder, '/tmp'].some((folder) => within(real, folder)));

  const variables: Record<string, string> = {};
  const homeLinks = new Map<string, string>();
  for (const folder of TOOLCHAINS.flatMap(({ shown = [] }) => shown)) {
    const [path = ''] = pathsOf(folder);
    if (!existsSync(path)) continue;
    wanted.push(path);
    if (!folder.tells) homeLinks.set(inHome(folder), path);
    for (const [name, way] of Object.entries(folder.tells ?? {})) variables[name] = join(path, way);
  }

  const links = new Map<string, string>();
  const found = new Set<string>();
  for (const path of wanted) {
    // Many are missing, and a thrown error costs more than a look.
    const real = existsSync(path) && realOrNothing(path);
    if (real && mayShow(real)) found.add(real === path ? real : noteLinks(path, links));
  }
  if (linkedRoot && realOrNothing(linkedRoot) === root) noteLinks(linkedRoot, links);
  const mounts = [...found].filter((path) => ![...found].some((other) => other !== path && within(other, path)));
  for (const link of links.keys()) {
    if ([root, stateFolder, ...mounts].some((folder) => within(folder, link))) links.delete(link);
  }
  return { mounts, covered: loginsWithin(mounts), links, variables, homeLinks, mayShow };
}
