import { type Access, type AccessKey, partsOf } from '../../policy/access.ts';
import type { GrantPart } from '../../store/grants.ts';
import type { LogRow } from '../../store/log.ts';

/** One thing that the person allowed beyond a single call: given as access, or granted with `a`. */
export interface Wish {
  readonly role: string;
  readonly kind: Exclude<AccessKey, 'env_files'> | 'command_grant' | 'folder_grant' | 'any_command_grant';
  readonly item: string | number;
  readonly times: number;
}

type Answered = LogRow & { readonly access?: Access; readonly grant?: readonly GrantPart[] };

const AGAIN = 2;

function itemsOf({ access = {}, grant = [], subject = '' }: Answered): [Wish['kind'], Wish['item']][] {
  return [
    // A secret enters the policy only from its own question.
    ...partsOf(access).flatMap(([key, items]) =>
      items.flatMap((item): [Wish['kind'], Wish['item']][] =>
        key === 'env_files' || typeof item === 'object' ? [] : [[key, item]],
      ),
    ),
    ...grant.flatMap(({ kind, scope }): [Wish['kind'], string][] => {
      if (kind === 'command') return [['command_grant', subject]];
      if (kind === 'confined') return [['any_command_grant', '*']];
      return kind === 'folder' ? [['folder_grant', scope]] : [];
    }),
  ];
}

/** `answers` are oldest first. What was revoked does not count, and a no cancels the yeses before it. */
export function repeatedWishes(answers: readonly Answered[], revoked: ReadonlySet<unknown>): Wish[] {
  const wishes = new Map<string, Wish>();
  for (const row of answers.filter(({ id }) => !revoked.has(id))) {
    for (const [kind, item] of itemsOf(row)) {
      const key = JSON.stringify([row.role, kind, item]);
      const times = row.answer === 'no' ? 0 : (wishes.get(key)?.times ?? 0) + 1;
      wishes.set(key, { role: row.role, kind, item, times });
    }
  }
  return [...wishes.values()].filter(({ times }) => times >= AGAIN).sort((a, b) => b.times - a.times);
}
