import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { attempt } from '../base/problem.ts';
import { statOrNothing } from '../files/paths.ts';
import { ifReadable, lookupIn } from '../files/walk.ts';
import { npm } from '../toolchains/node.ts';
import type { Files, Place, Toolchain } from '../toolchains/row.ts';
import { valuesIn } from '../toolchains/settings.ts';
import { TOOLCHAINS } from '../toolchains/table.ts';

// This file finds what the table names on this machine.

const XDG: Readonly<Record<string, string>> = {
  '.config': 'XDG_CONFIG_HOME',
  '.cache': 'XDG_CACHE_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.local/state': 'XDG_STATE_HOME',
};

export const expandHome = (path: string) => path.replace(/^~(?=\/|$)/, homedir());

const templatesOf = ({ at, onMac }: Place) =>
  process.platform === 'darwin' && onMac ? [...at.filter((each) => each.startsWith('$')), onMac] : at;

/** Gives a place's path below a command's own `HOME`. */
export const inHome = (place: Place) =>
  templatesOf(place)
    .find((each) => each.startsWith('~/'))
    ?.slice(2) ?? '';

/** Lists where the person may have it, by their variables and the `values` of their settings. The first holds. */
export function pathsOf(place: Place, values?: ReadonlyMap<string, string>): string[] {
  return templatesOf(place).flatMap((template) => {
    const [, name, rest = ''] = /^\$([^/]+)(.*)/.exec(template) ?? [];
    const set = name && (process.env[name] || values?.get(name))?.split(delimiter)[0];
    const moved = template.replace(/^~\/(\.local\/\w+|\.\w+)/, (all, top) => process.env[XDG[top] ?? ''] || all);
    const path = expandHome(name ? (set ? set + rest : '') : moved);
    return isAbsolute(path) ? resolve(path) : [];
  });
}

/** Lists every place at which the person may have a toolchain's settings file. */
export const settingsPaths = () => TOOLCHAINS.flatMap(({ settings = [] }) => settings.flatMap((each) => pathsOf(each)));

/** Reads a toolchain's settings files as the person has them, and all that those and its variables say. */
export function personsSettings({ settings = [], passed = [] }: Toolchain) {
  const files = settings.map((each) => {
    const path = pathsOf(each).find((file) => statOrNothing(file));
    const text = (path && attempt(() => readFileSync(path, 'utf8'))) || '';
    return { settings: each, path, text };
  });
  const variables = passed.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
  const values = files.flatMap(({ settings: each, text }) => (text ? [...valuesIn(inHome(each), text)] : []));
  return { files, variables, values: new Map([...values, ...variables]) };
}

export const npmSettings = (root: string) => ({
  persons: personsSettings(npm).values,
  projects: valuesIn('.npmrc', filesIn(root).read('.npmrc')),
});

/** Reads a project's small files. No link is followed. */
export function filesIn(root: string): Files {
  const lookup = lookupIn(root);
  const statsOf = (path: string) => ifReadable(() => lookup(path));
  const isFile = (path: string) => statsOf(path)?.isFile();
  return {
    has: (path) => Boolean(statsOf(path)),
    read: (path) =>
      (isFile(path) && attempt(() => readFileSync(join(root, path), 'utf8').replace(/^\uFEFF/, ''))) || '',
  };
}
