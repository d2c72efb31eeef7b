import { draftProject } from '../drafts/support.ts';

const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');
export const LONG = numbered(90, (number) => `export const value${number} = ${number};`);

export const FILES = {
  'src/long.ts': LONG,
  'src/gone.js': 'gone();\n',
  'src/old/name.js': 'moved();\n',
  'src/kept.py': 'def one():\n    return 1\n',
};

export const reviewProject = (settings = {}) => draftProject(FILES, settings);

export const change = (agent, path, old_text, new_text) =>
  agent.finish('fs_edit', { path, old_text, new_text, purpose: 'Mend it' });

/** Three hunks in one file, and a file of each other kind. */
export async function fillDraft(agent) {
  for (const number of [5, 45, 80]) await change(agent, 'src/long.ts', `= ${number};`, `= 'changed ${number}';`);
  await change(agent, 'src/kept.py', '1', '2');
  await agent.finish('fs_delete', { path: 'src/gone.js', purpose: 'Unused' });
  await agent.finish('fs_move', { from: 'src/old/name.js', to: 'src/lib/name.js', purpose: 'Tidy' });
  await agent.finish('fs_write', { path: 'src/package.json', content: '{ "<b>": 1 }\n', purpose: 'Add' });
}

export const fileOf = (page, path) =>
  page.locator('.drafted > .file', { has: page.locator('.fold', { hasText: path }) });

export const tick = (page, group, name) =>
  page.getByRole('group', { name: group, exact: true }).getByRole('button', { name }).click();
