import { expect, test } from 'vitest';
import { draftProject } from '../drafts/support.ts';
import { noSandbox } from './gated.ts';

test.skipIf(noSandbox())('a progress bar comes back as its last frame, and other lines as they are', async () => {
  const tools = [{ name: 'shell_exec', allowed_commands: ['*'], read_project: true }];
  const script = String.raw`
    for n in $(seq 2000); do printf '\r\033[32m%d of 2000\033[0m' $n; done; echo
    printf 'packing\033[2K\033[1Gpacked\r      \r\n'
    printf 'one\r\n  \ntwo\n'`;
  const home = await draftProject({ 'src/bar.sh': script }, { tools });
  const { text } = await (await home.connect()).finish('shell_exec', { command: 'bash src/bar.sh', purpose: 'Build' });
  expect(text).toContain('2000 of 2000\npacked\none\r\n  \ntwo');
  expect(text).not.toContain('1999');
});
