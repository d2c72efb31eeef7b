import type { Language, Text } from '../base/text.ts';
import { COMMENTS, STAGE_HINTS } from '../messages/init.ts';
import { ALLOWED_TOOLS_FILE } from '../policy/names.ts';
import type { Survey } from './survey.ts';

export const FIRST_STAGES = ['observe', 'edit', 'ship'] as const;
export type FirstStage = (typeof FIRST_STAGES)[number];

/** `offered` leaves the line in the file as a comment, for the person to take up later. */
type Offer = 'taken' | 'offered' | 'impossible';

export interface Choices {
  readonly stage: FirstStage;
  readonly anyCommand: Offer;
  readonly fixtures: Offer;
}

const WIDTH = 110;
const RATE = 'runs: 10, pass_rate: 0.9';

const indented = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);
const item = ([first, ...rest]: readonly string[]) => [`- ${first}`, ...indented(rest)];

/** Every value is quoted: most are names that were found in the project. */
function list(key: string, values: readonly string[]): string[] {
  const rows: string[] = [];
  for (const quoted of values.map((value) => JSON.stringify(value))) {
    const longer = `${rows.at(-1)} ${quoted},`;
    if (rows.length > 0 && longer.length < WIDTH - 20) rows[rows.length - 1] = longer;
    else rows.push(`${quoted},`);
  }
  if (rows.length > 1) return [`${key}: [`, ...indented(rows), ']'];
  return [`${key}: [${rows.join('').slice(0, -1)}]`];
}

/** The text of a project's first policy. */
export function draftPolicy(found: Survey, choices: Choices, language: Language): string {
  const note = (comment: Text) => comment[language].split('\n').map((line) => `# ${line}`);
  const noted = (comment: Text, key: string, values: readonly string[]) =>
    values.length > 0 ? [...note(comment), ...list(key, values)] : [];
  const offer = (state: Offer, comment: Text, key: string, values: readonly string[]) => {
    if (state === 'impossible') return [];
    const entry = item(['name: shell_exec', ...list(key, values)]);
    if (state === 'taken') return [...note(comment), ...entry];
    return [...note(comment), ...note(COMMENTS.uncomment), ...entry.map((line) => `# ${line}`)];
  };
  const stage = (name: FirstStage, conditions: readonly string[], tools: readonly string[]) => [
    ...note(STAGE_HINTS[name]),
    ...item([`name: ${name}`, ...conditions, 'allowed_tools:', ...indented(tools)]),
  ];

  const observe = stage(
    'observe',
    [],
    [
      ...item(['name: fs_read', ...list('paths', [...found.writable, ...found.readOnly, ALLOWED_TOOLS_FILE])]),
      ...item([
        'name: shell_exec',
        ...(found.tests.length > 0 ? [] : note(COMMENTS.noTests)),
        ...list('allowed_commands', found.tests),
        'deny_commands: [rm, sudo]',
        ...note(COMMENTS.readProject),
        'read_project: true',
        ...noted(COMMENTS.lockFiles, 'except_paths', found.lockFiles),
        ...noted(COMMENTS.outputs, 'output_paths', found.outputs),
      ]),
      ...offer(choices.fixtures, COMMENTS.fixtures, 'except_paths', found.fixtures),
      ...item([
        'name: git',
        'allowed_operations: [status, diff, log, branch]',
        'deny_operations: ["push --force", rebase]',
      ]),
    ],
  );
  const tests = found.suite ? `, tests: { command: ${JSON.stringify(found.suite)}, ${RATE} }` : '';
  const edit = stage(
    'edit',
    [`unlock_when: { days: 7${tests} }`],
    [
      ...item(['name: fs_write', ...list('paths', found.writable), ...note(COMMENTS.budget), 'max_files: 30']),
      ...(found.checks.length > 0 ? item(['name: shell_exec', ...list('allowed_commands', found.checks)]) : []),
      ...offer(choices.anyCommand, COMMENTS.anyCommand, 'allowed_commands', ['*']),
      ...item(['name: git', 'allowed_operations: [commit]']),
    ],
  );
  const ship = stage(
    'ship',
    [`unlock_when: { days: 14, ci: { ${RATE} } }`],
    [...item(['name: git', 'allowed_operations: [push]']), '- name: pr_create'],
  );

  return [
    ...note(COMMENTS.heading),
    '',
    `language: ${language}`,
    ...note(COMMENTS.mode),
    'mode: standard',
    ...note(COMMENTS.stage),
    `stage: ${choices.stage}`,
    '',
    ...noted(COMMENTS.denied, 'deny_paths', [...found.secrets, ...found.lockFiles]),
    '',
    'stages:',
    ...indented([...observe, '', ...edit, '', ...ship]),
    '',
    ...note(COMMENTS.tests),
    'tests:',
    '  - { tool: fs_read, args: { path: .env }, expect: deny }',
    '',
  ].join('\n');
}
