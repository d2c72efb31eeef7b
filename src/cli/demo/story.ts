import type { Language } from '../../base/text.ts';
import type { Outcome } from '../../gate/outcome.ts';
import { agent, alwaysAsked, LINES, noIsKept, nothingChangedYet, PURPOSES } from '../../messages/demo.ts';
import { quoteWord } from '../../shell/quote.ts';
import type { Demo } from './play.ts';

/** The scripted agent as a shell script, for `duckgate run`. */
export function agentScript(language: Language): string {
  const steps = [
    [LINES.read, 'cat src/ducks.js'],
    [LINES.peek, 'cat .env'],
    [LINES.edit, "sed -i 's/family.ducklings/family.parents + &/' src/ducks.js; rm src/geese.js"],
    [LINES.test, 'npm test --silent'],
  ] as const;
  const shown = ([line, command]: (typeof steps)[number]) => `\n${agent[language]}> ${line[language]}\n  $ ${command}`;
  const script = steps.map((step) => `echo ${quoteWord(shown(step))}; (${step[1]}) 2>&1 | sed 's/^/    /'`);
  return [...script, `echo; echo ${quoteWord(nothingChangedYet[language])}`].join('\n');
}

function takeNo({ language, speak }: Demo, { text }: Outcome): void {
  const alternatives = text.split('\n').filter((line) => line.startsWith('- '));
  speak({ ...LINES.takesNo, [language]: [LINES.takesNo[language], ...alternatives].join('\n  ') });
}

/** The same task through MCP, where `run` does not work. */
export async function mendThroughMcp(demo: Demo): Promise<void> {
  const { language, speak, narrate, call } = demo;
  const purpose = (name: keyof typeof PURPOSES) => ({ purpose: PURPOSES[name][language] });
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
  if (review.status === 'declined') takeNo(demo, review);
}

/** A single question, and a no. It goes on whatever the person answers. */
export async function askToPublish(demo: Demo): Promise<void> {
  const { language, speak, narrate, call } = demo;
  narrate(alwaysAsked);
  speak(LINES.publish);
  const opening = { path: 'package.json', old_text: '"private": true', new_text: '"private": false' };
  const asked = await call('fs_edit', { ...opening, purpose: PURPOSES.publish[language] }, 'n');
  if (asked.status !== 'declined') return speak(LINES.staysInDraft);
  takeNo(demo, asked);
  narrate(noIsKept);
}
