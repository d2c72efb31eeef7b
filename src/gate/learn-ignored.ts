import { nameOf } from '../files/paths.ts';
import type { Effect } from '../policy/effects.ts';
import type { Project } from '../project/project.ts';

/** Asks git which of an action's paths it ignores, as `decide` does no I/O. Returns whether that took a pause. */
export async function learnIgnored({ ignored }: Project, effects: readonly Effect[]): Promise<boolean> {
  const places = effects.flatMap((effect) => {
    if (effect.kind === 'command') return effect.redirections.map(({ place }) => place);
    return 'place' in effect && effect.kind !== 'output' ? effect.place : [];
  });
  const paths = [
    ...places.flatMap(({ real }) => real ?? []),
    ...(effects.some(({ kind }) => kind === 'git') ? [''] : []),
  ];
  // Before the rules can change, all that they hide is put on record.
  const anew = effects.some((effect) =>
    effect.kind === 'git'
      ? ['branch', 'merge'].includes(effect.operation)
      : effect.kind === 'write' && nameOf(effect.place.real ?? '') === '.gitignore',
  );
  if (!anew && ignored.knows(paths)) return false;
  await ignored.lookUp(paths, { anew });
  return true;
}
