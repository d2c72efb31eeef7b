import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { GIT_OPERATIONS } from '../../src/policy/names.ts';
import { openProject } from '../core/support.ts';
import { workplace } from '../git/workplace.ts';
import { draftPolicy } from './support.ts';

export const TEN = Array.from({ length: 10 }, (_, index) => `line ${index + 1}\n`).join('');

/** A repository on `main`, and an agent that works there in a draft. `git` adds keys to that tool's entry. */
export async function draftRepository(files, { git = {}, tools = [], env = {}, ...settings } = {}) {
  const entries = [{ name: 'git', allowed_operations: GIT_OPERATIONS, ...git }, { name: 'pr_create' }, ...tools];
  const home = await workplace({ policy: draftPolicy({ tools: entries, ...settings }), files, env });
  /** Answers the open review by file or by hunk. The agent's server carries it out. */
  async function answerInPart(parts) {
    await home.request();
    const { store } = openProject(home);
    answerRequest(store, openRequests(store)[0].serial, { choice: 'yes', parts }, 'inbox');
  }
  return { ...home, answerInPart };
}
