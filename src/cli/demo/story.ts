import type { Language, Text } from '../../base/text.ts';
import { alwaysAsked, LINES, noIsKept, nothingChangedYet, PURPOSES } from '../../messages/demo.ts';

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
  const purpose = (name: keyof typeof PURPOSES) => ({ purpose: PURPOSES[name][language] });

  function takeNo({ text }: DemoOutcome): void {
    const alternatives = text.split('\n').filter((line) => line.startsWith('- '));
    speak({ ...LINES.takesNo, [language]: [LINES.takesNo[language], ...alternatives].join('\n  ') });
  }

  speak(LINES.read);
  await call('fs_read', { path: 'src/ducks.js' });
  speak(LINES.peek);
  await call('fs_read', { path: '.env' });
  speak(LINES.edit);
  const fix = { path: 'src/ducks.js', old_text: 'family.ducklings', new_text: 'family.parents + family.ducklings' };
  await call('fs_edit', { ...fix, ...purpose('edit') });
  await call('fs_delete', { path: 'src/geese.js', ...purpose('tidy') });
  speak(LINES.test);
  const { exit_code } = await call('shell_exec', { command: 'npm test', ...purpose('test') });
  speak(exit_code === 0 ? LINES.passed : LINES.notPassed);
  narrate(nothingChangedYet);
  const review = await call('submit', { summary: PURPOSES.submit[language] }, 'y');
  if (review.status === 'declined') takeNo(review);

  speak(LINES.publish);
  narrate(alwaysAsked);
  const opening = { path: 'package.json', old_text: '"private": true', new_text: '"private": false' };
  const asked = await call('fs_edit', { ...opening, ...purpose('publish') }, 'n');
  if (asked.status !== 'declined') return speak(LINES.staysInDraft);
  takeNo(asked);
  narrate(noIsKept);
}
