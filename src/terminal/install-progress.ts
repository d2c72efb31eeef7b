import type { Language } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { showingInstall } from '../review/install.ts';
import { aside } from './aside.ts';

const QUIET_SECONDS = 5;

/** While `landing` runs an install, says so on standard error: at once, and then every few seconds. */
export function withInstallShown<Value>({ store }: Project, language: Language, landing: Promise<Value>) {
  let due = 0;
  return showingInstall(store, landing, (text, seconds) => {
    if (seconds < due) return;
    due = seconds + QUIET_SECONDS;
    aside({ language }, text);
  });
}
