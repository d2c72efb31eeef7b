import { usesHub } from '../../approvals/channels.ts';
import { attempt } from '../../base/problem.ts';
import { hasJoinedHub } from '../../project/hub-membership.ts';
import type { Project } from '../../project/project.ts';
import type { HubLink } from './link.ts';

/**
 * Keeps a project in touch with the hub. Nothing more is loaded, and nothing is sent, until the machine has joined and
 * the project takes part, which may both happen later. Returns the way to close it, which never throws.
 */
export function openHubChannel(project: Project): () => Promise<void> {
  let link: Promise<HubLink> | undefined;
  function look(): void {
    if (!link && hasJoinedHub() && attempt(() => usesHub(project)))
      link = import('./link.ts').then(({ HubLink }) => new HubLink(project));
    void link?.then((opened) => opened.look());
  }

  // The state folder must be there to be watched, and this makes it.
  attempt(() => project.accepted());
  const stopListening = project.store.notifier.listen(look);
  look();
  return async () => {
    stopListening();
    look();
    await (await link)?.close();
  };
}
