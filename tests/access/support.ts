import { expect } from 'vitest';
import { NO_WAIT, personAt } from '../core/support.ts';
import { project } from '../support/project.ts';

export const ALL_KINDS = ['paths', 'commands', 'domains', 'ports'];

export const requesting = (access) => ['request_access', { ...access, purpose: 'The task needs it' }];

/** The arguments of the `request_access` call that a reply gives, if it gives one. */
export function advisedIn({ text }) {
  const [, call] = /request_access (\{.*\}) and a purpose/.exec(text) ?? [];
  return call && JSON.parse(call);
}

/** A project, an agent in it, and the person at its inbox. */
export async function start(policy, files = {}, env = {}) {
  const home = await project({ policy: policy.trim ? policy : { approval: NO_WAIT, ...policy }, files, env });
  const person = personAt(home);
  /** Makes a call that must ask exactly one question. Gives the outcome, with that question. */
  async function answering(agent, call, choice) {
    const outcome = agent.finish(...call);
    const { question } = await person.answer(choice);
    const told = await outcome;
    expect(person.open()).toEqual([]);
    return { ...told, question };
  }
  return { home, person, answering, agent: await home.connect() };
}
