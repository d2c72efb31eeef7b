import { lines } from '../../base/text.ts';
import type { Step } from '../../gate/tool.ts';
import { fetchRemote } from '../../git/fetch.ts';
import { remoteUrls, requireRemote } from '../../git/remote.ts';
import { readHead } from '../../git/repository.ts';
import { withoutCredentials } from '../../git/run.ts';
import * as say from '../../messages/git-merge.ts';
import { type GitArguments, inRepository, requireSafeConfig } from './common.ts';

/** Makes the step that fetches from one of the person's remotes. */
export function fetchStep(args: GitArguments): Step<{ remote: string }> {
  return {
    prepare(context) {
      const effects = [{ kind: 'git', operation: 'fetch' }] as const;
      return inRepository(context, effects, async (repository) => {
        requireSafeConfig(repository, context.auth);
        const remote = requireRemote(repository, (await readHead(repository)).branch, args.remote);
        const subject = `git fetch ${remote}`;
        const describe = async () => ({
          summary: say.askFetch(remote),
          risks: [say.riskLogsIn],
          scope: say.fetchScope((await remoteUrls(repository, remote, 'fetch')).map(withoutCredentials).join(', ')),
          previews: [{ kind: 'command', title: '', body: subject } as const],
        });
        return { effects, plan: { remote }, subject, takesLong: true, describe };
      });
    },

    async perform({ plan: { remote } }, { workspace, signal }) {
      const { all, moved } = await fetchRemote(await workspace.repository(), remote, signal);
      return { text: lines(say.fetched(remote, moved), all.length > 0 && say.remoteBranches(all)) };
    },
  };
}
