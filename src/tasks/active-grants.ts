import { allGrants, type StoredGrant } from '../store/grants.ts';
import type { StoreReader } from '../store/store.ts';
import { findTask, isRunning } from '../store/tasks.ts';
import { mayRegainAccess } from './resume.ts';

/** Lists the grants in force, and access that would return after a restart: the person must be able to revoke it. */
export function activeGrants(store: StoreReader): StoredGrant[] {
  return allGrants(store).filter((grant) => {
    const task = findTask(store, grant.task);
    return task && (isRunning(task) || (grant.isAccess && mayRegainAccess(store, task)));
  });
}
