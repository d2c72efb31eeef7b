import { expect, test } from 'vitest';
import { workplace } from './workplace.ts';

const install = { command: 'npm install *', write_paths: ['package.json', 'package-lock.json'] };
const policyWriting = (paths) => ({
  deny_paths: ['package-lock.json', '.env*'],
  allowed_tools: [
    { name: 'fs_read', paths: ['**'] },
    { name: 'fs_write', paths },
    { name: 'shell_exec', allowed_commands: [install] },
    { name: 'git', allowed_operations: ['commit'] },
  ],
});

async function afterAnInstall(writable) {
  const files = { 'package.json': '{}\n', 'package-lock.json': '{}\n' };
  const place = await workplace({ policy: policyWriting(writable), files });
  place.own('switch', '--create', 'work');
  place.write({ 'package.json': '{ "name": "new" }\n', 'package-lock.json': 'HIDDEN\n', '.env': 'HIDDEN\n' });
  return place;
}

test('G10: a commit of a manifest tells both sides that its denied lock file is left for the person', async () => {
  const place = await afterAnInstall(['package.json']);
  const { status, text, question, shown } = await place.asked(
    place.git('commit', { message: 'Add a package', paths: ['package.json'] }),
  );
  expect(status).toBe('done');
  expect(question.risks.join('\n')).toMatch(/Leaves out package-lock\.json.*commit it yourself/);
  expect(text).toMatch(/Left for the person to commit.*package-lock\.json/);
  expect(shown + text).not.toMatch(/HIDDEN|\.env/);
  expect(place.own('show', '--format=', '--name-only')).toBe('package.json');
});

test('G10: when only a command may change the changed files, the reply names them for the person', async () => {
  const place = await afterAnInstall(['src/**']);
  const { code, text } = await place.git('commit', { message: 'Add a package' });
  expect(code).toBe('nothing_to_commit');
  expect(text).toMatch(/Left for the person to commit.*package-lock\.json.*package\.json/);
  expect(text).not.toContain('.env');
});
