import type { Text } from '../../base/text.ts';
import * as say from '../../messages/widening.ts';
import type { Allowance } from '../effects.ts';
import type { Permissions } from '../permissions.ts';
import { type Change, type Compare, possiblyWidens, unlessWithin, widens } from './compare.ts';
import type { Sets } from './sets.ts';

/** Describes one thing that a rule allows, and on what terms. */
interface Allowed<Item> extends Pick<Allowance, 'risk' | 'ask' | 'noGrant'> {
  readonly item: Item;
  readonly label: string;
}

interface Guard {
  holds(allowed: Allowed<unknown>): boolean | undefined;
  lifted(what: string): Text;
}

/** Lists the guards, gravest loss first. One holds for an action if any rule that allows the action has it. */
const GUARDS: readonly Guard[] = [
  { holds: ({ risk, ask }) => ask === 'always' || (risk === 'high' && ask !== 'never'), lifted: say.noLongerAsks },
  { holds: ({ risk }) => risk === 'high', lifted: say.nowLowRisk },
  { holds: ({ ask }) => ask === 'always', lifted: say.noLongerAlwaysAsks },
  { holds: ({ ask, noGrant }) => ask === 'always' || noGrant, lifted: say.nowGrantable },
];

const itemsOf = <Item>(all: readonly Allowed<Item>[]) => all.map(({ item }) => item);

/** Lists what had this guard and is now allowed without it, by its label. */
function liftings<Item>({ holds, lifted }: Guard, before: Allowed<Item>[], after: Allowed<Item>[], sets: Sets<Item>) {
  const isGuarded = sets.within(itemsOf(after.filter(holds)));
  const exposed = (allowed: Allowed<Item>) => isGuarded(allowed.item) !== 'yes';
  const lost = before.filter((old) => holds(old) && exposed(old));
  if (lost.length === 0) return [];
  const lax = after.filter((allowed) => !holds(allowed) && exposed(allowed));
  const contains = (outer: Allowed<Item>, inner: Allowed<Item>) => sets.within([outer.item])(inner.item) === 'yes';
  return lost.flatMap((old) =>
    lax
      .filter((now) => sets.overlap(old.item, now.item))
      .map((now): [string, Change] => {
        const shared = contains(old, now) ? now : contains(now, old) && old;
        return shared ? [shared.label, widens(lifted(shared.label))] : [now.label, possiblyWidens(now.label)];
      }),
  );
}

/** Compares rules that allow something. They widen by allowing more, or by allowing the same with less asking. */
export function allowances<Item>(
  read: (permissions: Permissions, key: string) => Allowed<Item>[],
  sets: Sets<Item>,
): Compare<Permissions> {
  return (previous, next, key) => {
    const [before, after] = [read(previous, key), read(next, key)];
    const wasAllowed = sets.within(itemsOf(before));
    const added = after.flatMap(({ item, label, ask, risk }) =>
      unlessWithin(
        wasAllowed(item),
        label,
        say.nowAllowsAsking(label, risk === 'low' && ask === 'never' ? undefined : ask),
      ),
    );
    const gravest = new Map<string, Change>();
    for (const [label, change] of GUARDS.flatMap((guard) => liftings(guard, before, after, sets))) {
      if (!gravest.has(label)) gravest.set(label, change);
    }
    return [...added, ...gravest.values()];
  };
}
