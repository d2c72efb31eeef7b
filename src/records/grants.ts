import { revokeGrant } from '../approvals/grants.ts';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { isInside } from '../files/paths.ts';
import { accessRevoked, noSuchGrant, revoked, revokedButCovered } from '../messages/permissions.ts';
import { type GrantPart, partsOfGrant, type StoredGrant } from '../store/grants.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { taskChain, taskTree } from '../store/tasks.ts';
import { activeGrants } from '../tasks/active-grants.ts';

/** Tells whether `a` allows all that `b` does. */
function includes(a: GrantPart, b: GrantPart): boolean {
  if (a.kind === 'writes') return b.kind === 'writes' || b.kind === 'folder';
  if (a.kind === 'confined') return b.kind === 'confined' || b.kind === 'command';
  if (a.kind !== b.kind || a.kind === 'reach') return false;
  return a.scope === b.scope || (a.kind === 'folder' && a.scope !== '' && isInside(a.scope, b.scope));
}

/** Returns the other grants in force that allow some of what this one does. A grant holds for all below its task. */
function overlapping(store: StoreReader, id: string): StoredGrant[] {
  const grants = activeGrants(store);
  const task = grants.find((grant) => grant.id === id)?.task ?? '';
  const related = new Set([...taskChain(store, task), ...taskTree(store, task)].map((each) => each.id));
  const parts = partsOfGrant(store, id);
  const overlaps = (other: GrantPart) => parts.some((part) => includes(part, other) || includes(other, part));
  return grants.filter(
    (grant) => grant.id !== id && related.has(grant.task) && partsOfGrant(store, grant.id).some(overlaps),
  );
}

/** Ends a grant, and says what follows from that. */
export function revokeAndTell(store: Store, id: string): Text {
  const others = overlapping(store, id);
  const isAccess = activeGrants(store).some((grant) => grant.id === id && grant.isAccess);
  if (!revokeGrant(store, id)) throw new Problem('not_found', noSuchGrant(id));
  if (isAccess) return accessRevoked(id);
  return others.length > 0 ? revokedButCovered(id, others) : revoked(id);
}
