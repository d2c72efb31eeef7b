import * as say from '../../messages/lint.ts';
import { isGitCommand, isLocalGitCommand, needsRemote } from '../../shell/git-advice.ts';
import { programName, wordSet } from '../../shell/options.ts';
import { type CommandPattern, matchesDenied, matchesPattern, parseCommandPattern } from '../../shell/rules.ts';
import { permissionsOf } from '../permissions.ts';
import { atStage } from '../stages.ts';
import type { LintRule } from './rule.ts';

/** Names the programs that run whatever they are handed. */
const RUNNERS = wordSet(
  'sh bash zsh dash fish node deno bun tsx ts-node python ruby perl php lua awk npx pnpx bunx uvx env xargs find sudo ssh timeout nohup npm pnpm yarn uv',
);
const STILL_OPEN = /^(-[cemp]|--eval|eval|exec|dlx|x)$/;
const RUNS_ANYTHING_AFTER_RUN = wordSet('uv poetry pdm pipenv deno bun go');
const NEEDS_HISTORY = /(?:^|\s)(--changed(?:Since)?|--onlyChanged|--affected|--since|(?<=nx )affected)(?=$|[\s=])/;

function runsAnything({ words, more }: CommandPattern): boolean {
  const [first, second, third] = words;
  const program = programName(first).replace(/[\d.]+$/, '');
  if (!more || third !== undefined) return false;
  if (second === 'run') return RUNS_ANYTHING_AFTER_RUN.has(program);
  return RUNNERS.has(program) && (second === undefined || STILL_OPEN.test(second));
}

export const openEndedCommands: LintRule = function* ({ policy, everyone }) {
  for (const { source, pattern, rule, network } of everyone.flatMap(({ commands }) => commands)) {
    const { line } = rule;
    const removesAnything =
      pattern.more &&
      programName(pattern.words[0]) === 'rm' &&
      pattern.words.slice(1).every((word) => word.startsWith('-'));
    if (pattern.any && policy.data.sandbox === 'off')
      yield { code: 'allows_nothing', line, text: say.anyWithoutSandbox };
    else if (network && (pattern.any || runsAnything(pattern)))
      yield { code: 'open_network', line, text: say.anyWithNetwork(source) };
    else if (runsAnything(pattern)) yield { code: 'open_ended_command', line, text: say.runsAnything(source) };
    else if (removesAnything) yield { code: 'open_ended_command', line, text: say.removesAnything(source) };
    else if (network) yield { code: 'whole_network', line, text: say.wholeNetwork(source) };
  }
};

/** Flags "test what changed" without `git_history`: the sandbox has one commit, so it finds nothing, and passes. */
export const commandsNeedingHistory: LintRule = function* ({ policy, everyone, scripts }) {
  if (policy.data.sandbox === 'off') return;
  for (const { source, pattern, rule } of everyone.flatMap(({ commands, sandbox }) =>
    sandbox.gitHistory ? [] : commands,
  )) {
    const [program = '', second = '', third = ''] = pattern.words;
    const script = /^(npm|pnpm|yarn|bun)$/.test(program) ? scripts.get(second === 'run' ? third : second) : undefined;
    const flag = NEEDS_HISTORY.exec(`${pattern.words.join(' ')} ${script ?? ''}`)?.[1];
    if (flag) yield { code: 'needs_history', line: rule.line, text: say.needsHistory(source, flag) };
  }
};

function gitConcern(source: string, { words, more }: CommandPattern, gitHistory: boolean, inDraft: boolean) {
  if (!isGitCommand(words)) return undefined;
  // Further words can make a local command of `git *`, `git checkout *` or `git config *`.
  const endings = more ? [[], ['status'], ['--', 'file'], ['--list']] : [[]];
  const couldRun = inDraft ? !needsRemote(words) : endings.some((ending) => isLocalGitCommand([...words, ...ending]));
  if (!couldRun) return say.gitIsATool(source);
  return gitHistory ? undefined : say.gitNeedsHistory(source);
}

export const commandsThatNeverRun: LintRule = function* ({ everyone }) {
  for (const { commands, deniedCommands, sandbox, policy } of everyone) {
    for (const { source, pattern, rule } of commands.filter(({ pattern }) => !pattern.any)) {
      const hit = deniedCommands.find(({ denied }) => matchesDenied(denied, pattern.words));
      const text =
        gitConcern(source, pattern, sandbox.gitHistory, policy.data.mode === 'draft') ??
        (hit && say.takenBack(source, hit.source, hit.rule.line));
      if (text) yield { code: 'allows_nothing', line: rule.line, text };
    }
  }
};

/** Flags a stage whose test command is not allowed in the stage before, where the evidence is gathered. */
export const unreachableStages: LintRule = function* ({ policy }) {
  const stages = policy.data.stages ?? [];
  for (const [index, { name, unlock_when }] of stages.entries()) {
    const before = stages[index - 1];
    if (!before || !unlock_when) continue;
    const worker = permissionsOf(atStage(policy, before.name), 'worker');
    const lineOf = (key: string) => policy.ruleAt(['stages', index, 'unlock_when', key]).line;
    const { tests, ci } = unlock_when;
    if (tests && !worker.commands.some(({ pattern }) => pattern.any)) {
      const { words, more } = parseCommandPattern(tests.command);
      const narrower =
        more && worker.commands.some(({ pattern }) => words.every((word, at) => word === pattern.words[at]));
      if (!narrower && !worker.commands.some(({ pattern }) => matchesPattern(pattern, words))) {
        yield {
          code: 'unreachable_stage',
          line: lineOf('tests'),
          text: say.noTestEvidence(name, before.name, tests.command),
        };
      }
    }
    if (ci && !worker.entries('git').some(({ allowed_operations }) => allowed_operations?.includes('commit'))) {
      yield { code: 'unreachable_stage', line: lineOf('ci'), text: say.noCiEvidence(name, before.name) };
    }
  }
};
