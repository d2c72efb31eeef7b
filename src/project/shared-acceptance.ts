import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { sha256 } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { relativeTo } from '../files/paths.ts';
import type { Policy } from '../policy/parse.ts';
import { logEvent } from '../store/log.ts';
import { acceptedSource, saveAccepted } from '../store/policies.ts';
import { STORE_FILE, Store } from '../store/store.ts';
import { checkoutOf } from './checkout.ts';
import { locate } from './location.ts';

function sourceAcceptedIn(root: string, policy: string): string | undefined {
  if (!existsSync(root)) return undefined;
  const { stateFolder, policyFile } = locate({ root, policy }, root);
  // Opening a store would make one.
  if (!existsSync(join(stateFolder, STORE_FILE))) return undefined;
  const store = new Store(stateFolder);
  try {
    return acceptedSource(store, policyFile);
  } catch (error) {
    // Records that cannot be read accept nothing.
    if (error instanceof Problem) return undefined;
    throw error;
  } finally {
    store.close();
  }
}

/**
 * Lets a linked worktree take over what the person accepted in another checkout of its repository, if that is
 * this very text. Says whether it did. From then on the worktree's own records hold it, and edits narrow from there.
 */
export function adoptAcceptance(root: string, store: Store, file: string, written: Policy): boolean {
  const checkout = checkoutOf(root);
  if (!checkout) return false;
  const policy = relativeTo(root, file) ?? file;
  const from = checkout.others
    .map((top) => join(top, relative(checkout.top, root)))
    .find((other) => sourceAcceptedIn(other, policy) === written.source);
  if (!from) return false;
  store.transaction(() => {
    saveAccepted(store, file, written.source, written.data);
    const logged = { subject: written.file, sha256: sha256(written.source), accepted_in: from };
    logEvent(store, { tool: 'policy', ...logged });
  });
  return true;
}
