import { expect } from 'vitest';
import { GIT_OPERATIONS } from '../../src/policy/names.ts';
import { project } from '../support/project.ts';
import { GIT_ENV, plainGit, startRepository } from './repository.ts';

export function gitPolicy({ git = {}, write = {}, ...settings } = {}) {
  return {
    deny_paths: ['*.pem', '.env*'],
    allowed_tools: [
      { name: 'fs_read', paths: ['src/**', 'docs/**'] },
      { name: 'fs_write', paths: ['src/**'], ...write },
      { name: 'git', allowed_operations: GIT_OPERATIONS, ...git },
      { name: 'pr_create' },
    ],
    ...settings,
  };
}

/** Short ways to call the git tools through a real client, as the agent and as the person who answers. */
export function gitCalls(place, agent) {
  const git = (operation, args = {}) => agent.finish('git', { operation, purpose: 'Ship the fix', ...args });
  /** Makes a call that must be asked about. `meanwhile` runs while the question is open. */
  async function asked(call, { answer = 'approve', meanwhile = () => {} } = {}) {
    const question = await Promise.race([place.request(), call.then(({ text }) => expect.unreachable(text))]);
    await meanwhile();
    await place.run([answer, question.id]);
    return { ...(await call), question, shown: JSON.stringify(question) };
  }
  return { git, asked };
}

/** A repository with one commit on `main`, and an agent connected to it. */
export async function workplace({ policy = gitPolicy(), files = { 'src/a.ts': 'one\n' }, env = {} } = {}) {
  const place = await project({ policy, files, env: { ...GIT_ENV, ...env } });
  startRepository(place.root);
  const agent = await place.connect();
  return { ...place, agent, ...gitCalls(place, agent), own: (...args) => plainGit(place.root, ...args) };
}
