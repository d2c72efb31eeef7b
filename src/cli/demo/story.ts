import type { Language, Text } from '../../base/text.ts';
import { LINES, noIsKept, PURPOSES } from '../../messages/demo.ts';

export interface DemoOutcome {
  readonly status: string;
  readonly exit_code?: number;
  readonly text: string;
}

export interface Demo {
  readonly language: Language;
  speak(line: Text): void;
  narrate(line: Text): void;
  /** `suggested` is what the person is invited to answer, and what is played when there is no terminal. */
  call(tool: string, args: Record<string, unknown>, suggested?: 'y' | 'n'): Promise<DemoOutcome>;
}

/** What the scripted agent does. It goes on whatever the person answers. */
export async function playStory({ language, speak, narrate, call }: Demo): Promise<void> {
  async function attempt(
    tool: string,
    args: Record<string, unknown>,
    purpose: Text,
    suggested: 'y' | 'n',
  ): Promise<DemoOutcome> {
    const reply = await call(tool, { ...args, purpose: purpose[language] }, suggested);
    if (reply.status !== 'declined') return reply;
    const alternatives = reply.text.split('\n').filter((line) => line.startsWith('- '));
    speak({ ...LINES.takesNo, [language]: [LINES.takesNo[language], ...alternatives].join('\n  ') });
    narrate(noIsKept);
    return reply;
  }

  speak(LINES.read);
  await call('fs_read', { path: 'src/ducks.js' });
  speak(LINES.peek);
  await call('fs_read', { path: '.env' });
  speak(LINES.edit);
  const fix = { path: 'src/ducks.js', old_text: 'family.ducklings', new_text: 'family.parents + family.ducklings' };
  await attempt('fs_edit', fix, PURPOSES.edit, 'y');
  speak(LINES.tidy);
  await attempt('fs_delete', { path: 'src/geese.js' }, PURPOSES.tidy, 'n');
  speak(LINES.test);
  const { exit_code } = await attempt('shell_exec', { command: 'npm test' }, PURPOSES.test, 'y');
  speak(exit_code === 0 ? LINES.passed : LINES.notPassed);
}
