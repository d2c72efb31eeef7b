import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';

/** Describes one package of a lock file. */
export interface Locked {
  readonly name: string;
  readonly version: string;
  /** Says where it is fetched from, unless that is the package manager's own registry. */
  readonly source?: string;
  /** Holds whatever pins its content. */
  readonly hash?: unknown;
  /** Says whether it has install scripts, if the format tells. */
  readonly hasScripts?: boolean;
}

const word = z.string().optional();
const whatever = z.unknown().optional();
const packagesBy = <Shape extends z.ZodRawShape>(shape: Shape) => z.record(z.string(), z.object(shape));

const NPM = z.object({
  packages: packagesBy({ name: word, version: word, resolved: word, integrity: word, hasInstallScript: whatever }),
});
const PNPM = z.object({
  packages: packagesBy({ resolution: z.record(z.string(), z.string()), version: word }).default({}),
});
const YARN = packagesBy({ version: word, resolved: word, resolution: word, integrity: word, checksum: word });
const TOML = z.object({
  package: z.array(
    z.object({
      ...{ name: z.string(), version: word, source: z.union([word, z.record(z.string(), z.string())]) },
      ...{ checksum: word, files: whatever, sdist: whatever, wheels: whatever },
    }),
  ),
});

// The check for repeated keys takes minutes on a large mapping.
const fromYaml = (text: string): unknown =>
  parseYaml(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });

/** Splits `@scope/name@rest` into the name and the rest. */
const splitAtVersion = (id: string) => /^(@?[^@]*)@?(.*)/s.exec(id)?.slice(1) ?? [];

/** Returns the registry, if the address is that of this very package in one. Otherwise all of it. */
const registryOf = (address: string | undefined, name: string) => address?.split(`/${name}/-/`)[0];

function npm(text: string): Locked[] {
  return Object.entries(NPM.parse(JSON.parse(text)).packages).flatMap(([path, entry]) => {
    const [, folder] = /^(?:.*\/)?node_modules\/(.+)/s.exec(path) ?? [];
    if (folder === undefined) return [];
    const { name = folder, version = '', resolved, integrity: hash, hasInstallScript } = entry;
    const shown = name === folder ? name : `${folder} (${name})`;
    return { name: shown, version, source: registryOf(resolved, name), hash, hasScripts: Boolean(hasInstallScript) };
  });
}

function pnpm(text: string): Locked[] {
  return Object.entries(PNPM.parse(fromYaml(text)).packages).map(([id, { resolution: hash, version }]) => {
    const [name = '', pinned = ''] = splitAtVersion(id.replace(/^\/|\(.*/gs, ''));
    const source = registryOf(hash.tarball ?? hash.repo ?? hash.directory, name);
    return { name, version: version ?? pinned, source, hash };
  });
}

function yarn(text: string): Locked[] {
  // Yarn 1 writes YAML but for the colon after a key, and the quotes round a list of keys.
  const yaml = text.replace(/^( +\S*[^\s:]) /gm, '$1: ').replace(/^[^\s#].*/gm, (keys) => {
    return `${JSON.stringify(keys.replace(/"|:\s*$/g, ''))}:`;
  });
  return Object.entries(YARN.parse(fromYaml(yaml) ?? {})).flatMap(([wanted, entry]) => {
    const { version = '', resolution, resolved, integrity, checksum } = entry;
    const [name = '', from] = splitAtVersion(resolution ?? wanted);
    const source = resolution && !from?.startsWith('npm:') ? from : registryOf(resolved, name);
    return name === '__metadata' ? [] : { name, version, source, hash: integrity ?? checksum };
  });
}

function toml(text: string): Locked[] {
  return TOML.parse(parseToml(text)).package.map(({ name, version = '', source, ...hash }) => ({
    ...{ name, version, hash },
    source: typeof source === 'object' ? (source.url ?? Object.values(source).join(' ')) : source,
  }));
}

function go(text: string): Locked[] {
  return (text.match(/\S.*/g) ?? []).map((line) => {
    const [name, version, hash] = z.tuple([z.string(), z.string(), z.string()]).parse(line.split(' '));
    return { name, version: version.replace('/go.mod', ''), hash };
  });
}

const READERS: readonly [RegExp, (text: string) => Locked[]][] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, npm],
  [/^pnpm-lock\.yaml$/, pnpm],
  [/^yarn\.lock$/, yarn],
  [/^(Cargo|uv|poetry|pdm)\.lock$/, toml],
  [/^go(\.work)?\.sum$/, go],
];

/** Returns the reader of a lock file with this name. That throws on a text that is not in the format. */
export const lockReader = (name: string) => READERS.find(([pattern]) => pattern.test(name))?.[1];
