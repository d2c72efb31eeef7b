import { LIMITS } from '../base/limits.ts';
import type { Preview } from '../base/question.ts';
import type { Language, Text } from '../base/text.ts';
import type { Listed } from '../files/listing.ts';
import type { Action, PrepareContext } from '../gate/action.ts';
import { listing } from '../gate/define-tool.ts';
import { readOnlyScope, seenByModel } from '../messages/changes.ts';
import { stale } from '../messages/files.ts';
import { listingCut } from '../messages/searching.ts';
import type { AuthContext, Place } from '../policy/effects.ts';
import { hidesIgnored } from '../policy/naming.ts';
import type { Permissions } from '../policy/permissions.ts';
import { mayList, mayRead } from '../policy/visibility.ts';

// This file holds what `fs_read`, `fs_list` and `fs_search` share.

export const canRead = (permissions: Permissions) => permissions.entries('fs_read').length > 0;

export const readLimits = (permissions: Permissions | undefined) =>
  listing('Allowed', permissions?.read.allowedPatterns) + listing('Denied', permissions?.read.deniedPatterns);

export interface Looking {
  readonly kind: 'read' | 'list';
  readonly path: string;
  ask(path: string): Text;
  readonly previews?: readonly Preview[];
}

/** Makes an action that only looks. Its plan gains the real `path`, and the `label` to call it by. */
export function lookAt<Details>({ workspace }: PrepareContext, looking: Looking, details: Details) {
  const place: Place = workspace.resolve(looking.path);
  const { label, isFolder, own } = place;
  const shown = place.real || '.';
  const action: Action<Details & { path: string; label: string; isFolder?: boolean; own?: Place['own'] }> = {
    effects: [{ kind: looking.kind, place }],
    plan: { ...details, path: place.real ?? '', label, isFolder, own },
    subject: label,
    describe: () => ({
      summary: looking.ask(shown),
      risks: [seenByModel],
      scope: readOnlyScope(shown),
      previews: looking.previews ?? [],
    }),
    verify() {
      if (workspace.resolve(looking.path).real !== place.real) throw stale(label);
    },
  };
  return action;
}

/** Tells what a list or a search may show, and which of the rest is hidden only because git ignores it. */
export function sight({ auth, workspace }: PrepareContext) {
  const judge = (by: AuthContext, { path, type }: Listed) =>
    (type === 'folder' ? mayList : mayRead)(by, path, workspace.ownership(path));
  return {
    shows: (item: Listed) => judge(auth, item),
    isOnlyIgnored(item: Listed) {
      const { path, type } = item;
      const ignoredAt = workspace.ownership(path) === 'made' ? undefined : auth.ignoredAt?.(path);
      const isHidden =
        ignoredAt !== undefined && hidesIgnored(auth.policy.accepted, path, ignoredAt, type === 'folder');
      return isHidden && judge({ ...auth, ignoredAt: undefined }, item);
    },
  };
}

/** Gathers the lines of a reply, up to its size limit. */
export class ReplyLines {
  lines: string[] = [];
  private bytes = 0;

  /** Adds a line, and returns false once the reply is full. */
  add(line: string): boolean {
    this.bytes += Buffer.byteLength(line) + 1;
    if (this.bytes <= LIMITS.replyBytes) this.lines.push(line);
    return this.bytes <= LIMITS.replyBytes;
  }

  /** Returns the reply. `notes` say what the reply leaves out. */
  text(language: Language, whenEmpty: Text, notes: readonly (Text | false)[] = []): string {
    const last = this.bytes > LIMITS.replyBytes ? listingCut : this.lines.length === 0 && whenEmpty;
    return [...this.lines, ...[last, ...notes].flatMap((note) => (note ? note[language] : []))].join('\n');
  }
}
