import { Problem } from '../../base/problem.ts';
import { type Text, verbatim } from '../../base/text.ts';
import type { Changeset } from '../../files/change.ts';
import type { PrepareContext } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import type { Effect } from '../../policy/effects.ts';

export interface DraftCommit {
  readonly effects: readonly Effect[];
  /** For the review. */
  readonly risks: readonly Text[];
}

export async function planDraftCommit(
  _context: PrepareContext,
  _wish: { message: string; branch?: string },
  _changes: Changeset,
): Promise<DraftCommit> {
  throw new Problem('invalid_arguments', verbatim('A draft cannot be committed yet.'));
}

export async function makeDraftCommit(
  _plan: DraftCommit,
  _id: string,
  _context: PerformContext,
): Promise<{ text: Text; commit: string }> {
  throw new Error('not written yet');
}
