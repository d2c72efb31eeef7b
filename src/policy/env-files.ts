/** Describes an item of `env_files`. */
export interface EnvFile {
  readonly path: string;
  readonly reveal?: readonly string[];
  readonly send?: Readonly<Record<string, readonly string[]>>;
}

/** Names one thing that `env_files` opens: a file with stand-ins, the real value of a `key`, or its way to a `host`. */
export interface Opening {
  readonly path: string;
  readonly key?: string;
  readonly host?: string;
}

/** Lists each thing that these items of `env_files` open. */
export const openingsOf = (files: readonly EnvFile[] = []): Opening[] =>
  files.flatMap(({ path, reveal = [], send = {} }) => [
    { path },
    ...reveal.map((key) => ({ path, key })),
    ...Object.entries(send).flatMap(([key, hosts]) => hosts.map((host) => ({ path, key, host }))),
  ]);

export const isAmong = (openings: readonly Opening[], { path, key, host }: Opening) =>
  openings.some((each) => each.path === path && each.key === key && each.host === host);

export const hostsOf = (files?: readonly EnvFile[]) => openingsOf(files).flatMap(({ host }) => host ?? []);

/** Tests for a name like `.env`. Only such a file can be requested, as the names of its keys are shown. */
export const isEnvName = (path: string) => /(^|\/)(\.env|\.dev\.vars|[^/]+\.env)([.-][^/]*)?$/.test(path);
