import type { Language, Text } from '../base/text.ts';
import { COMMENTS, STAGE_HINTS } from '../messages/init.ts';
import { ALLOWED_TOOLS_FILE } from '../policy/names.ts';
import { type DailySurvey, ENV_FILES, ENV_TEMPLATES, type Findings } from './daily.ts';
import type { Install } from './installs.ts';
import type { FirstStage } from './names.ts';
import type { Survey } from './survey.ts';
import { indented, item, list } from './yaml-lines.ts';

/** `offered` leaves the line in the file as a comment, for the person to take up later. */
type Offer = 'taken' | 'offered' | 'impossible';

export interface Choices {
  readonly stage: FirstStage;
  readonly anyCommand: Offer;
  readonly fixtures: Offer;
}

/** What a preset decides. A stage is its hint, then its entries. */
interface Outline {
  readonly mode: string;
  readonly mayRequest: string;
  readonly denied: readonly string[];
  readonly stages: Record<FirstStage, [hint: Text, ...entries: string[][]]>;
}

const RATE = 'runs: 10, pass_rate: 0.9';

const entry = (name: string, ...lines: readonly string[]) => item([`name: ${name}`, ...lines]);

/** Writes comments in one language. */
class Notes {
  constructor(private readonly language: Language) {}

  of(comment: Text): string[] {
    return comment[this.language].split('\n').map((line) => `# ${line}`);
  }

  /** A list under its comment, or nothing if it is empty. */
  list(comment: Text, key: string, values: readonly (string | number)[]): string[] {
    return values.length > 0 ? [...this.of(comment), ...list(key, values)] : [];
  }

  offer(state: Offer, comment: Text, key: string, values: readonly string[]): string[] {
    if (state === 'impossible') return [];
    const lines = entry('shell_exec', ...list(key, values));
    if (state === 'taken') return [...this.of(comment), ...lines];
    return [...this.of(comment), ...this.of(COMMENTS.uncomment), ...lines.map((line) => `# ${line}`)];
  }
}

/** The first stage differs only in what may be read. */
function observe(found: Findings, choices: Choices, notes: Notes, reading: string[]): Outline['stages']['observe'] {
  const isDaily = found.preset === 'daily';
  return [
    STAGE_HINTS.observe,
    entry('fs_read', ...reading),
    entry(
      'shell_exec',
      ...(found.tests.length > 0 || isDaily ? [] : notes.of(COMMENTS.noTests)),
      ...list('allowed_commands', found.tests),
      `deny_commands: [${isDaily ? 'sudo' : 'rm, sudo'}]`,
      ...notes.of(COMMENTS.readProject),
      'read_project: true',
      ...notes.list(COMMENTS.lockFiles, 'except_paths', isDaily ? [] : found.lockFiles),
      ...notes.list(COMMENTS.outputs, 'output_paths', found.outputs),
      ...(isDaily && found.envFiles.length > 0 ? [...notes.of(COMMENTS.envFiles), 'env_files:'] : []),
      ...indented(
        (isDaily ? found.envFiles : []).flatMap(({ path, reveal = [] }) =>
          item([`path: ${JSON.stringify(path)}`, ...(reveal.length > 0 ? list('reveal', reveal) : [])]),
        ),
      ),
    ),
    notes.offer(choices.fixtures, COMMENTS.fixtures, 'except_paths', found.fixtures),
    entry(
      'git',
      `allowed_operations: [status, diff, log, ${isDaily ? 'show, fetch, ' : ''}branch]`,
      'deny_operations: ["push --force"]',
    ),
  ];
}

function careful(found: Survey, choices: Choices, notes: Notes): Outline {
  const readLater = [...found.pages, ...found.settings];
  return {
    mode: 'standard',
    mayRequest: '[paths, commands]',
    denied: notes.list(COMMENTS.denied, 'deny_paths', [...found.secrets, ...found.lockFiles]),
    stages: {
      observe: observe(
        found,
        choices,
        notes,
        list('paths', [...found.writable, ...found.readOnly, ALLOWED_TOOLS_FILE]),
      ),
      edit: [
        STAGE_HINTS.edit,
        entry(
          'fs_write',
          ...list('paths', [...found.writable, ...found.pages]),
          ...notes.of(COMMENTS.budget),
          'max_files: 30',
        ),
        readLater.length > 0 ? entry('fs_read', ...list('paths', readLater)) : [],
        found.checks.length > 0 ? entry('shell_exec', ...list('allowed_commands', found.checks)) : [],
        notes.offer(choices.anyCommand, COMMENTS.anyCommand, 'allowed_commands', ['*']),
        entry('git', 'allowed_operations: [show, commit]'),
      ],
      ship: [STAGE_HINTS.ship, entry('git', 'allowed_operations: [push]'), entry('pr_create')],
    },
  };
}

/** The first command spells the extras out, and the others refer to them. */
function installRules({ manager, commands, domains, manifests, dependencies }: Install, notes: Notes): string[] {
  const extras = [
    { key: 'domains', anchor: `${manager}-hosts`, values: domains },
    { key: 'write_paths', anchor: `${manager}-files`, values: manifests },
    { key: 'output_paths', anchor: `${manager}-output`, values: dependencies },
  ].filter(({ values }) => values.length > 0);
  const [first, ...others] = commands.map((command) => `command: ${JSON.stringify(command)}`);
  return [
    ...notes.of(domains.length > 0 ? COMMENTS.install : COMMENTS.installWithoutHosts),
    ...item([first ?? '', ...extras.flatMap(({ key, values, anchor }) => list(key, values, anchor))]),
    ...others.map(
      (command) => `- { ${[command, ...extras.map(({ key, anchor }) => `${key}: *${anchor}`)].join(', ')} }`,
    ),
  ];
}

function daily(found: DailySurvey, choices: Choices, notes: Notes): Outline {
  const localPorts = [...new Set(found.installs.flatMap((install) => install.localPorts))];
  return {
    mode: 'draft',
    mayRequest: '[paths, commands, domains, ports, secrets, toolchains]',
    // Only an entry's denial can have exceptions.
    denied: notes.list(
      COMMENTS.secrets,
      'deny_paths',
      found.secrets.filter((pattern) => pattern !== ENV_FILES),
    ),
    stages: {
      observe: observe(found, choices, notes, [
        ...notes.list(COMMENTS.everything, 'paths', found.readable),
        ...list('deny_paths', [ENV_FILES]),
        ...list('except_paths', ENV_TEMPLATES),
      ]),
      edit: [
        COMMENTS.dailyEdit,
        entry(
          'fs_write',
          ...list('paths', found.writable),
          ...notes.list(COMMENTS.lockFilesByInstalls, 'deny_paths', found.lockFiles),
          ...notes.of(COMMENTS.budget),
          'max_files: 200',
        ),
        entry(
          'shell_exec',
          ...notes.of(COMMENTS.history),
          'git_history: true',
          ...notes.list(
            COMMENTS.devServer,
            'publish_ports',
            found.ports.filter((port) => !localPorts.includes(port)),
          ),
          ...notes.list(COMMENTS.localRegistry, 'local_ports', localPorts),
          'allowed_commands:',
          ...indented([
            ...notes.of(COMMENTS.anyCommand),
            '- "*"',
            ...found.installs.flatMap((install) => installRules(install, notes)),
          ]),
        ),
        entry('git', 'allowed_operations: [commit, merge]'),
        [...notes.of(COMMENTS.push), ...entry('git', 'allowed_operations: [push]', 'ask: always')],
      ],
      ship: [COMMENTS.dailyShip, entry('pr_create')],
    },
  };
}

/** The text of a project's first policy. */
export function draftPolicy(found: Findings, choices: Choices, language: Language): string {
  const notes = new Notes(language);
  const outline = found.preset === 'daily' ? daily(found, choices, notes) : careful(found, choices, notes);
  const stage = (name: FirstStage, ...conditions: readonly string[]) => {
    const [hint, ...entries] = outline.stages[name];
    return [...notes.of(hint), ...entry(name, ...conditions, 'allowed_tools:', ...indented(entries.flat()))];
  };
  const checks = [...(found.suite ? [found.suite] : []), ...(found.preset === 'daily' ? found.linters : [])];
  const tests = found.suite ? `, tests: { command: ${JSON.stringify(found.suite)}, ${RATE} }` : '';

  return [
    ...notes.of(COMMENTS.heading),
    '',
    `language: ${language}`,
    ...notes.of(COMMENTS.mode),
    `mode: ${outline.mode}`,
    ...notes.of(COMMENTS.stage),
    `stage: ${choices.stage}`,
    ...notes.of(COMMENTS.mayRequest),
    `may_request: ${outline.mayRequest}`,
    ...notes.list(COMMENTS.checks, 'checks', checks),
    '',
    ...outline.denied,
    '',
    'stages:',
    ...indented([
      ...stage('observe'),
      '',
      ...stage('edit', `unlock_when: { days: 7${tests} }`),
      '',
      ...stage('ship', `unlock_when: { days: 14, ci: { ${RATE} } }`),
    ]),
    '',
    ...notes.of(COMMENTS.tests),
    'tests:',
    '  - { tool: fs_read, args: { path: .env }, expect: deny }',
    '',
  ].join('\n');
}
