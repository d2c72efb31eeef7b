import { NO_WAIT, policyWith } from '../core/support.ts';
import { project } from '../support/project.ts';

/** A policy in draft mode that reads and writes `src/`. `tools` are further entries. */
export function draftPolicy({ tools = [], ...settings } = {}) {
  const policy = policyWith({ mode: 'draft', approval: NO_WAIT, ...settings });
  return { ...policy, allowed_tools: [...policy.allowed_tools, ...tools] };
}

export const draftProject = (files = {}, settings = {}) => project({ policy: draftPolicy(settings), files });

export const submit = (more = {}) => ['submit', { summary: 'Tidied up', ...more }];

/** Submits, answers from the command line, and gives the outcome that the agent is told. */
export async function reviewed(home, agent, { answer = ['approve'], ...more } = {}) {
  let outcome = await agent.call(...submit(more));
  if (outcome.status !== 'pending') return outcome;
  const [verb, ...rest] = answer;
  await home.run([verb, (await home.request()).id, ...rest]);
  while (outcome.status === 'pending') outcome = await agent.call('wait', { id: outcome.id });
  return outcome;
}

/** A `package-lock.json`. Each package has what it does not name as one from the registry would. */
export function npmLock(packages) {
  const entries = Object.entries(packages).map(([name, { version = '1.0.0', ...more }]) => [
    `node_modules/${name}`,
    { version, resolved: `https://registry.test/${name}/-/${name}-${version}.tgz`, integrity: 'sha512-a', ...more },
  ]);
  return JSON.stringify({ lockfileVersion: 3, packages: { '': {}, ...Object.fromEntries(entries) } }, null, 2);
}
