import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { newId, sha256 } from '../base/ids.ts';
import { attempt, Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { policyEditedSince } from '../messages/access.ts';
import type { Access } from '../policy/access.ts';
import type { PolicyData } from '../policy/schema.ts';
import { rewritePolicyFile } from '../project/policy-file.ts';
import { saveAccess } from '../store/access.ts';
import { appendLog } from '../store/log.ts';
import { acceptedSource, saveAccepted } from '../store/policies.ts';
import type { Store } from '../store/store.ts';

// These are the only two ways to give access. `answerRequest` alone calls them, in the answer's transaction.

/** Holds the policy file with the access written in, as it was worked out for the question. */
export interface Saving {
  readonly path: string;
  /** Hashes of what it was worked out from. */
  readonly before: { readonly file: string; readonly accepted: string };
  /** Holds its bytes, in base64. */
  readonly content: string;
  readonly source: string;
  readonly data: PolicyData;
}

export interface AccessTerms {
  readonly task: string;
  readonly role: string;
  readonly access: Access;
  readonly label: Text;
  readonly saving?: Saving;
}

/** Gives a task the access that the person has just said yes to. */
export function giveAccess(store: Store, id: string, { task, role, access, label }: AccessTerms): void {
  saveAccess(store, { id, task, role, access, label });
}

/** Saves access in the policy, the file last. If the transaction then fails, it is an edit that awaits acceptance. */
export function saveIntoPolicy(store: Store, id: string, { path, before, content, source, data }: Saving): void {
  const file = basename(path);
  const isAsItWas =
    attempt(() => sha256(readFileSync(path))) === before.file &&
    sha256(acceptedSource(store, path) ?? '') === before.accepted;
  if (!isAsItWas) throw new Problem('stale', policyEditedSince(id, file));
  saveAccepted(store, path, source, data);
  const entry = { role: 'person', tool: 'policy', subject: file, sha256: sha256(source), request: id };
  appendLog(store, { ...entry, id: newId(), status: 'done' });
  rewritePolicyFile(path, Buffer.from(content, 'base64'));
}
