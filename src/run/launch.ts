import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { sha256 } from '../base/ids.ts';
import { attempt, Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { planDisconnect } from '../clients/connect.ts';
import type { Finding } from '../clients/finding.ts';
import { type ClientName, isClientName } from '../clients/names.ts';
import { surroundings } from '../clients/surroundings.ts';
import { PROFILES } from '../clients/wiring.ts';
import { isProgram, quoted, searchPath } from '../files/programs.ts';
import { statsAt } from '../files/walk.ts';
import * as say from '../messages/run.ts';
import { isEnvName } from '../policy/env-files.ts';
import type { Project } from '../project/project.ts';
import type { Command } from '../sandbox/run.ts';
import { type Streams, withStreams } from '../sandbox/terminal.ts';
import { MCP_URL, RUN_PROFILES } from './profiles.ts';
import type { Provider } from './providers.ts';

const SEED = '/run/duckgate/seed';
const TERMINAL_VARIABLES = /^(SHELL|TERM|COLORTERM|TERM_PROGRAM(_VERSION)?|NO_COLOR|COLORFGBG)$/;

/** Holds all that starting one agent takes, beyond what the policy gives every command. */
export interface Launch extends Pick<Command, 'script' | 'environment' | 'mounts'> {
  readonly agent: NonNullable<Command['agent']>;
  readonly providers: ReadonlyMap<string, Provider>;
  /** Holds what the client has in place of each provider's key. */
  readonly standIn: string;
  /** Lists the hosts that a client reaches by itself when it has no key. */
  readonly vendorHosts: readonly string[];
  /** Tells the person something before it starts. */
  readonly note?: Text;
}

interface Wish {
  readonly program: string;
  readonly words: readonly string[];
  readonly role: string;
  readonly streams: Streams;
  readonly briefing: string;
}

function write(path: string, content: string | Buffer): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

// A skill may keep its key beside it.
const isCopied = (path: string) => existsSync(path) && !isEnvName(path);

const starting = (words: readonly string[]) => withStreams(words.map(quoted).join(' '));

/** Finds an agent's program. It runs confined, so it may lie in the project. */
export function requireAgent(name: string): string {
  const program = (name.includes('/') ? [resolve(name)] : searchPath().map((each) => join(each, name))).find(isProgram);
  if (!program) throw new Problem('not_found', say.programMissing(name));
  return program;
}

/** Works out how an agent starts. Throws a `Problem` if it is a client that could not reach a model. */
export function prepareLaunch(project: Project, wish: Wish): Launch {
  const { program, role, streams, words } = wish;
  const [name = '', ...args] = words;
  // One role's conversations may quote what another may not read.
  const home = join(project.store.folder, 'homes', `${basename(name)}-${sha256(`${role} ${name}`).slice(0, 8)}`);
  const terminal = Object.entries(process.env).flatMap(([key, value = '']) =>
    TERMINAL_VARIABLES.test(key) ? [[key, value]] : [],
  );
  const plain: Launch = {
    script: starting([program, ...args]),
    environment: { ...Object.fromEntries(terminal), DUCKGATE_MCP_URL: MCP_URL },
    mounts: [program],
    agent: { streams, home, covered: [], binds: () => [] },
    providers: new Map(),
    standIn: `duckgate-stand-in-${randomBytes(12).toString('hex')}`,
    vendorHosts: [],
  };
  return isClientName(name) ? withProfile(project, name, wish, plain) : plain;
}

function withProfile(project: Project, name: ClientName, { program, words, briefing }: Wish, plain: Launch): Launch {
  const { root } = project;
  const { home, streams } = plain.agent;
  const profile = RUN_PROFILES[name];
  const unread: Finding[] = [];
  const around = surroundings(root, unread);
  const theirs = PROFILES[name].userFolder(around);
  const modelTools = project.policies().accepted.data.model_tools ?? [];
  const start = profile.start({ ...around, folder: theirs, standIn: plain.standIn, modelTools, args: words });
  if (unread.length > 0) throw new Problem('settings_invalid', lines(...unread.map(({ message }) => message)));

  const providers = new Map(Object.entries(start.providers).flatMap(([id, found]) => (found ? [[id, found]] : [])));
  if ([...providers.values()].some(({ url }) => !/^https?:$/.test(URL.parse(url)?.protocol ?? '')))
    throw new Problem('settings_invalid', say.badBaseUrl(name));
  const login = providers.size === 0 ? profile.login : undefined;
  const mustSignIn = providers.size === 0 && !(login && statsAt(join(home, profile.folder, login.file)));
  if (mustSignIn && !(login && streams === 'terminal'))
    throw new Problem('not_found', say.noKey(name, profile.keyVariable, login !== undefined));

  // The agent can put links in its `HOME`, so the gate writes there only while it is new. The rest is copied from inside.
  if (mkdirSync(home, { recursive: true, mode: 0o700 }))
    for (const [path, content] of Object.entries(start.firstFiles ?? {})) write(join(home, path), content);
  // What `init` added to the project's settings would switch the client's own tools off.
  const withoutInit = planDisconnect(name, root).changes;

  function binds(copy: string, scratch: string) {
    const seed = join(scratch, 'seed');
    const own = join(seed, profile.folder);
    const instructions = attempt(() => readFileSync(join(theirs, profile.instructions))) ?? Buffer.alloc(0);
    write(join(own, profile.instructions), Buffer.concat([instructions, Buffer.from(`\n\n${briefing}\n`)]));
    for (const part of profile.copied.filter((each) => existsSync(join(theirs, each))))
      cpSync(join(theirs, part), join(own, part), { recursive: true, dereference: true, filter: isCopied });

    const mount = (source: string, target: string) => ({ source, target, writable: false });
    const cover = (target: string, content: string) => mount(write(join(scratch, 'covers', target), content), target);
    const all = [mount(seed, SEED)];
    for (const [path, content] of Object.entries(start.files)) {
      if (isAbsolute(path)) all.push(cover(path, content));
      else write(join(seed, path), content);
    }
    if (profile.readOnly && statsAt(join(copy, profile.readOnly))?.isDirectory()) {
      const frozen = join(scratch, 'frozen');
      write(join(frozen, '.gitignore'), '*\n');
      cpSync(join(copy, profile.readOnly), frozen, { recursive: true, verbatimSymlinks: true, force: false });
      all.push(mount(frozen, join(root, profile.readOnly)));
    }
    for (const { file, after = /\.json/.test(file) ? '{}' : '' } of withoutInit)
      if (statsAt(join(copy, file))?.isFile()) all.push(cover(join(root, file), after));
    return all;
  }

  const script = [
    `cp -RT --remove-destination ${SEED} ~ 2>&8 && chmod -R u+w ~/${profile.folder} || exit`,
    starting([program, ...start.args, ...words.slice(1)]),
  ];
  return {
    ...plain,
    script: script.join('\n'),
    environment: { ...plain.environment, ...start.environment },
    agent: { home, streams, binds, covered: withoutInit.map(({ file }) => file) },
    providers,
    vendorHosts: login?.hosts ?? [],
    note: login && mustSignIn ? say.signsInInside(name, login.hosts) : undefined,
  };
}
