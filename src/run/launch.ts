import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { sha256 } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { planDisconnect } from '../clients/connect.ts';
import type { Finding } from '../clients/finding.ts';
import { isClientName } from '../clients/names.ts';
import { surroundings } from '../clients/surroundings.ts';
import { isProgram, quoted, searchPath } from '../files/programs.ts';
import { removeTree, statsAt } from '../files/walk.ts';
import * as say from '../messages/run.ts';
import type { Project } from '../project/project.ts';
import type { Command } from '../sandbox/run.ts';
import { type Streams, withStreams } from '../sandbox/terminal.ts';
import { MCP_URL, RUN_PROFILES, type Start } from './profiles.ts';
import type { Provider } from './providers.ts';

const SEED = '/run/duckgate/seed';
const TERMINAL_VARIABLES = /^(SHELL|TERM|COLORTERM|TERM_PROGRAM(_VERSION)?|NO_COLOR|COLORFGBG)$/;

/** All that starting one agent takes, beyond what the policy gives every command. */
export interface Launch extends Pick<Command, 'script' | 'environment' | 'mounts'> {
  readonly agent: NonNullable<Command['agent']>;
  readonly providers: ReadonlyMap<string, Provider>;
  /** What the client has in place of each provider's key. */
  readonly standIn: string;
  /** The hosts that a client reaches by itself when it has no key. */
  readonly vendorHosts: readonly string[];
  /** For the person, before it starts. */
  readonly notes: readonly Text[];
  cleanUp(): void;
}

interface Wish {
  readonly program: string;
  readonly words: readonly string[];
  readonly role: string;
  readonly streams: Streams;
  readonly briefing: string;
}

function writeFiles(folder: string, files: Start['files'] = {}): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Reads the person's settings for a client, and refuses if it could not reach a model. */
function readClient({ root }: Project, name: string, modelTools: readonly string[], standIn: string) {
  if (!isClientName(name)) return undefined;
  const profile = RUN_PROFILES[name];
  const unread: Finding[] = [];
  const around = surroundings(root, unread);
  const folder = around.env[profile.movedBy ?? ''] || join(around.home, profile.folder);
  const start = profile.start({ ...around, folder, standIn, modelTools });
  const instructions = around.readText(join(folder, profile.instructions)).text;
  if (unread.length > 0) throw new Problem('settings_invalid', lines(...unread.map(({ message }) => message)));
  return { profile, folder, start, instructions, withoutInit: planDisconnect(name, root).changes };
}

/** Finds an agent's program. It runs confined, so it may lie in the project. */
export function requireAgent(name: string): string {
  const program = (name.includes('/') ? [resolve(name)] : searchPath().map((each) => join(each, name))).find(isProgram);
  if (!program) throw new Problem('not_found', say.programMissing(name));
  return program;
}

/** Finds the agent's keys, and lays out what goes into its `HOME`. Throws a `Problem` if it cannot start. */
export function prepareLaunch(project: Project, { program, words, role, streams, briefing }: Wish): Launch {
  const [name = '', ...args] = words;
  const standIn = `duckgate-stand-in-${randomBytes(12).toString('hex')}`;
  const client = readClient(project, name, project.policies().accepted.data.model_tools ?? [], standIn);
  const { profile, start } = client ?? {};
  // One role's conversations may quote what another may not read.
  const home = join(project.store.folder, 'homes', `${basename(name)}-${sha256(`${role} ${name}`).slice(0, 8)}`);

  const providers = new Map<string, Provider>();
  for (const [id, provider] of Object.entries(start?.providers ?? {})) {
    if (provider && !/^https?:$/.test(URL.parse(provider.url)?.protocol ?? ''))
      throw new Problem('settings_invalid', say.badBaseUrl(name));
    if (provider) providers.set(id, provider);
  }
  const login = providers.size === 0 ? profile?.login : undefined;
  const hasLogin = login && statsAt(join(home, profile?.folder ?? '', login.file));
  if (profile && providers.size === 0 && !hasLogin && !(login && streams === 'terminal'))
    throw new Problem('not_found', say.noKey(name, profile.keyVariable, login !== undefined));

  // The agent can put links in its `HOME`, so the gate writes there only while it is new. The rest is copied from inside.
  if (mkdirSync(home, { recursive: true, mode: 0o700 })) writeFiles(home, start?.firstFiles);
  const seed = mkdtempSync(`${home}.seed-`);
  mkdirSync(join(seed, 'home'));
  const files = Object.entries(start?.files ?? {});
  const covers = files.filter(([path]) => isAbsolute(path));
  const inProject = client?.withoutInit ?? [];
  if (client) {
    const { folder, copied, instructions } = client.profile;
    const copying = { recursive: true, dereference: true, filter: existsSync };
    for (const each of copied.filter((part) => existsSync(join(client.folder, part))))
      cpSync(join(client.folder, each), join(seed, 'home', folder, each), copying);
    writeFiles(join(seed, 'home'), {
      ...Object.fromEntries(files.filter(([path]) => !isAbsolute(path))),
      [join(folder, instructions)]: `${client.instructions}\n\n${briefing}\n`,
    });
  }
  const cover = (target: string, content: string) => {
    writeFiles(join(seed, 'covers'), { [target]: content });
    return { source: join(seed, 'covers', target), target, writable: false };
  };
  const binds = (copy: string) => [
    { source: join(seed, 'home'), target: SEED, writable: false },
    ...covers.map(([path, content]) => cover(path, content)),
    // What `init` added to the project's settings would switch the client's own tools off.
    ...inProject
      .filter(({ file }) => statsAt(join(copy, file))?.isFile())
      .map(({ file, after }) => cover(join(project.root, file), after ?? (/\.json/.test(file) ? '{}' : ''))),
  ];

  const terminal = Object.entries(process.env).filter(([variable]) => TERMINAL_VARIABLES.test(variable));
  const command = [program, ...(start?.args ?? []), ...args].map(quoted).join(' ');
  return {
    script: `cp -RT --remove-destination ${SEED} ~ 2>&8 && ${withStreams(command)}`,
    environment: {
      ...Object.fromEntries(terminal),
      ...start?.environment,
      DUCKGATE_MCP_URL: MCP_URL,
    } as Start['environment'],
    mounts: [program],
    agent: { streams, home, binds },
    providers,
    standIn,
    vendorHosts: login?.hosts ?? [],
    notes: login && !hasLogin ? [say.signsInInside(name, login.hosts)] : [],
    cleanUp: () => removeTree(seed),
  };
}
