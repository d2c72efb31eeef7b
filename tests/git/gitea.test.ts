import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { ciResults } from '../../src/git/forge/ci.ts';
import { locateForge } from '../../src/git/forge/locate.ts';
import { openPullRequest } from '../../src/git/forge/pull-request.ts';
import { openRepository } from '../../src/git/repository.ts';
import { scratch } from '../support/scratch.ts';
import { giteaMissing, startGitea } from './gitea.ts';
import { commitFiles, plainGit, startRepository } from './repository.ts';

describe.skipIf(giteaMissing())('a real Gitea', () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea();
    vi.stubEnv('GITEA_TOKEN', gitea.token);
    vi.stubEnv('GITEA_URL', undefined);
  });
  afterAll(() => gitea?.stop());

  test('opens a draft, finds it again on a later page, and reads paged commit statuses', async () => {
    const root = startRepository(scratch(), { 'a.txt': '1' });
    await gitea.host(root, 'paging');
    const untested = plainGit(root, 'rev-parse', 'HEAD');
    const commit = commitFiles(root, { 'a.txt': '2' });
    const forge = await locateForge(await openRepository(root), 'origin');
    const open = (branch) => openPullRequest(forge, { title: '価格を直す', body: '', draft: true, branch, commit });
    await expect(open('fix/価格')).rejects.toMatchObject({ code: 'not_pushed' });

    const branches = ['fix/価格', 'second', 'third'];
    plainGit(root, 'push', '--quiet', 'origin', ...branches.map((branch) => `HEAD:refs/heads/${branch}`));
    for (const branch of branches) expect(await open(branch)).toMatchObject({ existed: false });
    expect(await open('fix/価格')).toMatchObject({ existed: true, number: 1, url: `${gitea.url}/hana/paging/pulls/1` });
    expect(await gitea.api('/repos/hana/paging/pulls/1')).toMatchObject({ draft: true, title: 'WIP: 価格を直す' });

    const report = (context, state) => gitea.api(`/repos/hana/paging/statuses/${commit}`, { context, state });
    const local = commitFiles(root, { 'a.txt': '3' });
    const results = async () => [...(await ciResults(root, [commit, untested, local])).values()];
    for (const [index, state] of ['success', 'success', 'failure', 'success', 'success'].entries()) {
      await report(`job-${index}`, state);
    }
    expect(await results()).toEqual(['failed', 'none', 'none']);
    await report('job-2', 'pending');
    expect(await results()).toEqual(['pending', 'none', 'none']);
    await report('job-2', 'success');
    expect(await results()).toEqual(['passed', 'none', 'none']);
  });
});
