import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/secrets.ts';
import type { WorkingCopy } from '../../working-copy/working-copy.ts';
import type { Reminder } from './reminders.ts';

/** Tells a command of its generated `.env` files: which values are not real, and that its edits do not last. */
export function envReminders({ view, paths }: WorkingCopy, context: PerformContext): Reminder[] {
  return view.generated.paths.flatMap((path) => {
    const { fault, withheld = [] } = view.generated.accounts.get(path) ?? {};
    const mayRequest = () => context.accessAdvice({ env_files: [{ path }] }) !== undefined;
    const sent = view.rules.envFiles.flatMap((each) => (each.path === path && each.host && each.key) || []);
    const text = fault ?? (withheld.length > 0 && say.standIns(path, withheld, sent, mayRequest()));
    return [
      ...(text ? [{ text, cues: [path, 'standin', ...withheld] }] : []),
      ...(paths.get(path) ? [{ text: say.generatedPutBack(path), cues: [''] }] : []),
    ];
  });
}
