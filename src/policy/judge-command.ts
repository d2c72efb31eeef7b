import { sentences } from '../base/text.ts';
import * as say from '../messages/verdicts.ts';
import { isGitCommand } from '../shell/git-advice.ts';
import { innermost, layersOf, mainCommands, type Unwrapped } from '../shell/harmless.ts';
import type { SimpleCommand } from '../shell/line.ts';
import { matchesPattern, quoteWords } from '../shell/rules.ts';
import {
  type Allowance,
  type AuthContext,
  type CommandEffect,
  type Denial,
  type Finding,
  isDenial,
} from './effects.ts';
import { isOpen, managerOf, opensRegistries, rulesWithExtras, settableVariables } from './extras.ts';
import { judgeOffered } from './judge-access.ts';
import { gitDenial } from './judge-git-command.ts';
import { judgeRead, judgeWrite, pathDenial } from './judge-paths.ts';
import type { CommandRule, Permissions } from './permissions.ts';

const FILE_TOOLS: readonly [tool: string, entry: 'fs_read' | 'fs_write', programs: readonly string[]][] = [
  ['fs_read', 'fs_read', ['cat', 'head', 'tail']],
  ['fs_list', 'fs_read', ['ls', 'tree']],
  ['fs_search', 'fs_read', ['grep', 'rg', 'find']],
  ['fs_write', 'fs_write', ['mkdir', 'touch']],
  ['fs_move', 'fs_write', ['mv']],
];

const allowance = ({ rule, ask }: CommandRule): Allowance => ({ risk: 'high', rule, ask });

export const allowsAnyBash = (permissions: Permissions, { confinement }: CommandEffect) =>
  confinement.state === 'confined' && permissions.anyBash.length > 0;

function forbidden(permissions: Permissions, { words }: SimpleCommand, effect: CommandEffect): Denial | undefined {
  const git = isGitCommand(words) && gitDenial(permissions, words, effect);
  if (git) return git;
  const hit = permissions.denialOf(words);
  if (!hit) return undefined;
  const reason = say.deniedCommand(quoteWords(words), hit.source, permissions.commandSources);
  return { code: 'denied_command', reason, rule: hit.rule };
}

function needingRules({ line }: CommandEffect): readonly SimpleCommand[] {
  const main = mainCommands(line);
  return main.length > 0 ? main : line.commands;
}

/** Picks the outermost layer that a rule names, or else the command inside all the wrappers. */
function judgedLayer(permissions: Permissions, command: SimpleCommand): Unwrapped {
  return layersOf(command).find(({ words }) => permissions.rulesNaming(words).length > 0) ?? innermost(command);
}

/** Lists the redirections that reach the person's files. In the sandbox, `/tmp` is not the machine's. */
function realRedirections({ line, redirections, confinement }: CommandEffect) {
  const isScratch = (index: number) => /^\/tmp\/\w[^/]*$/.test(line.redirections[index]?.path ?? '');
  return redirections.filter(
    ({ place }, index) => !(confinement.state === 'confined' && place.real === null && isScratch(index)),
  );
}

/** Names the file tool that does the same, as agents reach for `cat` and `grep` out of habit. */
function fileToolFor(permissions: Permissions, [program]: readonly string[]) {
  const [tool, entry] = FILE_TOOLS.find(([, , programs]) => programs.includes(program ?? '')) ?? [];
  return tool && entry && permissions.entries(entry).length > 0 ? say.useFileTool(tool) : undefined;
}

/** Judges a line that is allowed word for word: all of it must be known beforehand. */
function judgeListed(auth: AuthContext, permissions: Permissions, effect: CommandEffect): Finding[] {
  const rule = permissions.entries('shell_exec')[0]?.rule;
  if (effect.line.unknown) return [{ code: 'command_unknowable', reason: effect.line.unknown, rule }];

  const commands = needingRules(effect).map((command) => judgedLayer(permissions, command));
  const settable = settableVariables(permissions);
  const variable = [...effect.line.commands, ...commands]
    .flatMap(({ assignments }) => assignments)
    .find((name) => !settable.includes(name));
  if (variable) return [{ code: 'not_allowed', reason: say.unlistedVariable(variable, settable), rule }];

  const outside = effect.folders.find(({ real }) => real === null);
  if (outside) return [{ code: 'outside_project', reason: say.outsideProject(outside.label) }];

  if (commands.length === 0) return [{ code: 'not_allowed', reason: say.nothingMatches, rule }];
  return [
    ...commands.flatMap(({ words }): Finding[] => {
      const rules = permissions.rulesNaming(words);
      if (rules.length > 0) return rules.map(allowance);
      const unlisted = say.unlistedCommand(quoteWords(words), permissions.commandSources);
      const reason = sentences(unlisted, fileToolFor(permissions, words));
      return [{ code: 'not_allowed', reason, rule, lacks: { commands: [quoteWords(words)] } }];
    }),
    // `echo` needs no rule here, but one that names it still says how to ask.
    ...effect.line.commands
      .flatMap(({ kind, words }) => (kind === 'inert' ? permissions.rulesNaming(words) : []))
      .map(allowance),
    ...realRedirections(effect).flatMap(({ access, place }) => {
      const findings = (access === 'read' ? judgeRead : judgeWrite)(auth, permissions, place);
      // The snapshot judges what goes to an unlisted path.
      const mayOffer = access === 'write' && auth.mode === 'draft' && findings.some(isDenial);
      return mayOffer ? judgeOffered(auth, permissions, { kind: 'write', place }).filter(isDenial) : findings;
    }),
  ];
}

/** Judges a line under `*`. The sandbox shows what it did, so only what is sure to be refused is refused early. */
function judgeAnyBash(auth: AuthContext, permissions: Permissions, effect: CommandEffect): Finding[] {
  const doomed = effect.redirections
    .filter(({ access, place }) => access === 'write' && place.real !== null)
    .flatMap(({ place }) => pathDenial(auth, permissions, 'write', place) ?? []);
  const naming = effect.line.commands.flatMap(({ words }) => permissions.rulesNaming(words));
  return [...doomed, ...[...naming, ...permissions.anyBash].map(allowance)];
}

function outsideTasks(auth: AuthContext, effect: CommandEffect): Denial[] {
  return auth.tasks.flatMap(({ id, commands, commandPatterns }) => {
    if (!commands || commands.some(({ any }) => any)) return [];
    const listed = (command: SimpleCommand) =>
      layersOf(command).some(({ words }) => commands.some((pattern) => matchesPattern(pattern, words)));
    if (!effect.line.unknown && needingRules(effect).every(listed)) return [];
    return [{ code: 'outside_task', reason: say.outsideTask(`\`${effect.line.source}\``, id, commandPatterns ?? []) }];
  });
}

function judgeConfinement(permissions: Permissions, { confinement }: CommandEffect): Finding[] {
  const { policy } = permissions;
  if (confinement.state === 'confined') return [];
  const howToGet = confinement.state === 'missing' && confinement.howToGet;
  if (policy.data.sandbox === 'required') {
    return [{ code: 'no_sandbox', reason: sentences(say.sandboxRequired, howToGet), rule: policy.ruleAt(['sandbox']) }];
  }
  if (confinement.state === 'off') return [];
  return [
    { risk: 'high', needsPerson: { code: 'no_sandbox', reason: sentences(say.unconfinedNeedsPerson, howToGet) } },
  ];
}

/** Judges a command line: first by the denials, then by the rules that name its commands or allow any bash. */
export function judgeCommand(auth: AuthContext, permissions: Permissions, effect: CommandEffect): Finding[] {
  if (effect.cwd.real === null) return [{ code: 'outside_project', reason: say.outsideProject(effect.cwd.label) }];
  const stopped = effect.line.commands.flatMap((command) => forbidden(permissions, command, effect) ?? []);
  if (stopped.length > 0) return stopped;

  const findings = (allowsAnyBash(permissions, effect) ? judgeAnyBash : judgeListed)(auth, permissions, effect);
  const [anyBash] = permissions.anyBash;
  if (anyBash && !allowsAnyBash(permissions, effect) && findings.some(isDenial)) {
    const howToGet = effect.confinement.state === 'missing' && effect.confinement.howToGet;
    return [{ code: 'no_sandbox', reason: sentences(say.anyCommandNeedsSandbox, howToGet), rule: anyBash.rule }];
  }
  // Once its registry is open, an install can do nothing that another command of the draft cannot.
  const extras = rulesWithExtras(permissions, effect).map((rule) => ({
    ...allowance(rule),
    ...(effect.isSteered && rule.ask === 'never' && { ask: undefined }),
    noGrant: !(opensRegistries(auth) && managerOf(rule) && isOpen(permissions, rule.domains)),
  }));
  return [...findings, ...extras, ...outsideTasks(auth, effect), ...judgeConfinement(permissions, effect)];
}
