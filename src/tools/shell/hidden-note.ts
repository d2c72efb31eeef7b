import type { Text } from '../../base/text.ts';
import * as say from '../../messages/running.ts';
import type { CommandView } from '../../policy/command-view.ts';
import type { HiddenBecause } from '../../sandbox/view.ts';

/** One line on what the command could not see. */
export function hiddenNote(view: CommandView, hidden: ReadonlyMap<string, HiddenBecause>): Text | undefined {
  const because = (reason: HiddenBecause) => [...hidden].flatMap(([path, why]) => (why === reason ? path : [])).sort();
  const groups = [
    [because('unlisted'), view.wholeProject ? 'read_paths' : 'read_project: true'],
    [because('ignored'), 'read_paths'],
    [[...new Set(because('denied').flatMap((path) => view.patternsHiding(path)))], 'except_paths'],
  ] as const;
  const present = groups.filter(([names]) => names.length > 0);
  return present.length > 0 ? say.hidden(present) : undefined;
}
