import { forgeProblems } from '../../messages/forge.ts';
import { fetchOut } from '../../network/way-out.ts';
import { runProgram } from '../program.ts';
import { remoteUrls } from '../remote.ts';
import type { Repository } from '../repository.ts';
import { environmentWithoutTokens } from '../run.ts';

export interface Forge {
  readonly kind: 'github' | 'gitea';
  readonly host: string;
  readonly api: string;
  readonly owner: string;
  readonly repo: string;
  /** Gives the token. It is a function, so that no serialised or logged forge holds it. */
  readonly token: () => string | undefined;
  /** Names the variable to set when there is no token, or a wrong one. */
  readonly tokenVariable: string;
}

interface Address {
  readonly hostname: string;
  /** Is missing for SSH, whose port says nothing about the web server. */
  readonly origin?: string;
  /** Holds the folders before the owner, for a server that is not at the root of its host. */
  readonly folder: string;
  readonly owner: string;
  readonly repo: string;
}

const HELPER_TIMEOUT_MS = 15_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const GITHUB_CLOUD = /^(github\.com|[a-z0-9-]+\.ghe\.com)$/;
const GITHUB_ALIASES = ['ssh.github.com', 'www.github.com'];

async function askHelper(root: string, program: string, args: readonly string[]): Promise<string | undefined> {
  // With the tokens in its environment, gh would hand one of them back for any host.
  const options = { cwd: root, env: environmentWithoutTokens(root), timeoutMs: HELPER_TIMEOUT_MS };
  const finished = await runProgram(program, args, options).catch(() => undefined);
  return finished?.exitCode === 0 ? finished.stdout.toString().trim() || undefined : undefined;
}

function parseAddress(remoteUrl: string): Address | undefined {
  const scpLike = remoteUrl.includes('://') ? null : /^([^/]+?):\/?(.+)$/.exec(remoteUrl);
  const url = URL.parse(scpLike ? `ssh://${scpLike[1]}/${scpLike[2]}` : remoteUrl);
  const parts = /^(.*)\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(url?.pathname ?? '');
  if (!url?.hostname || !parts) return undefined;
  const [, folder = '', owner = '', repo = ''] = parts;
  const hostname = url.hostname.toLowerCase();
  if (GITHUB_ALIASES.includes(hostname)) return { hostname: 'github.com', folder, owner, repo };
  return { hostname, origin: /^https?:$/.test(url.protocol) ? url.origin : undefined, folder, owner, repo };
}

/** Returns the server that the variable `name` points to, if the remote is on it. */
function namedServer(name: string, { origin, hostname }: Address): string | undefined {
  const value = process.env[name];
  const url = value ? URL.parse(value.includes('://') ? value : `https://${value}`) : null;
  const matches = origin ? url?.origin === origin : url?.hostname === hostname;
  return url && matches ? url.origin + url.pathname.replace(/\/+$/, '') : undefined;
}

async function answersAsGitea(server: string): Promise<boolean> {
  try {
    const signal = AbortSignal.timeout(HELPER_TIMEOUT_MS);
    const reply = await fetchOut(`${server}/api/v1/version`, { redirect: 'manual', signal });
    return typeof (await reply.json()).version === 'string';
  } catch {
    return false;
  }
}

/**
 * Finds the forge and its token. An address is whatever was cloned, so it never earns a token by itself: the person's
 * environment, or their gh login, must name that very server.
 */
async function identify(root: string, address: Address): Promise<Forge | undefined> {
  const { env } = process;
  const { hostname, origin, owner, repo } = address;
  const forge = (kind: Forge['kind'], api: string, tokenVariable: string, token?: string): Forge => {
    const host = GITHUB_CLOUD.test(hostname) ? hostname : new URL(api).host;
    return { kind, host, api, owner, repo, tokenVariable, token: () => token?.trim() || undefined };
  };
  const gitea = (server: string) => forge('gitea', `${server}/api/v1`, 'GITEA_TOKEN', env.GITEA_TOKEN);
  const login = (server: string) => askHelper(root, 'gh', ['auth', 'token', `--hostname=${new URL(server).host}`]);

  const namedGitea = namedServer('GITEA_URL', address);
  if (namedGitea) return gitea(namedGitea);

  // In a CI job, GITHUB_SERVER_URL says which server issued GITHUB_TOKEN.
  const issuer = namedServer('GITHUB_SERVER_URL', address);
  const cloud = GITHUB_CLOUD.test(hostname);
  const generalToken = issuer || (cloud && !env.GITHUB_SERVER_URL) ? env.GH_TOKEN || env.GITHUB_TOKEN : undefined;
  if (cloud) {
    return forge('github', `https://api.${hostname}`, 'GH_TOKEN', generalToken || (await login(`https://${hostname}`)));
  }

  const enterprise = issuer ?? namedServer('GH_HOST', address);
  if (enterprise) {
    const ownToken = namedServer('GH_HOST', address) && (env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN);
    const token = ownToken || generalToken || (await login(enterprise));
    return forge('github', `${enterprise}/api/v3`, issuer ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN', token);
  }

  // The one exception is a Gitea on the person's own machine, when they have named no other.
  const local = origin && LOOPBACK.test(hostname) && !env.GITEA_URL ? origin + address.folder : undefined;
  if (local && (await answersAsGitea(local))) return gitea(local);

  const secure = origin?.startsWith('https:') ? origin : `https://${hostname}`;
  const token = await login(secure);
  return token ? forge('github', `${secure}/api/v3`, 'GH_ENTERPRISE_TOKEN', token) : undefined;
}

/** Finds the real host behind a `Host` alias in the person's SSH settings. */
async function behindAlias(root: string, address: Address): Promise<Address> {
  const settings = await askHelper(root, 'ssh', ['-G', '--', address.hostname]);
  const hostname = /^hostname (\S+)$/m.exec(settings ?? '')?.[1] ?? address.hostname;
  return { ...address, hostname: GITHUB_ALIASES.includes(hostname) ? 'github.com' : hostname };
}

/** Finds the GitHub or Gitea server that a remote pushes to, or throws if it is neither. */
export async function locateForge(repository: Repository, remote: string): Promise<Forge> {
  const [url = ''] = await remoteUrls(repository, remote, 'push');
  const address = parseAddress(url);
  if (!address) throw forgeProblems.notAForge(remote);
  const { root } = repository;
  let forge = await identify(root, address);
  if (!forge && !address.origin) forge = await identify(root, await behindAlias(root, address));
  if (!forge) throw forgeProblems.unknownForge(address.origin ?? `https://${address.hostname}`);
  return forge;
}
