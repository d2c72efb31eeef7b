// `doctor`'s look at what the policy runs or calls outside the sandbox. It starts and calls none of it.

import * as say from '../messages/doctor.ts';
import type { Policy } from '../policy/parse.ts';
import { waysAround } from '../project/lint.ts';
import type { Project } from '../project/project.ts';
import { type Endpoint, endpointsOf, lacksProgram, unsetVariablesOf } from '../upstream/endpoint.ts';
import { type Finding, fail, ok, warn } from './finding.ts';

/** Only warnings: a client may start Duckgate with other variables than this shell has. */
function obstacles(root: string, name: string, endpoint: Endpoint): Finding[] {
  const unset = unsetVariablesOf(endpoint);
  if (unset.length > 0) return [warn('variable_unset', say.variablesUnset(name, unset))];
  return lacksProgram(root, endpoint) ? [warn('program_missing', say.programMissing(name, endpoint.command))] : [];
}

export function checkEndpoints(project: Project, policy: Policy): Finding[] {
  const endpoints = Object.entries(endpointsOf(policy.data));
  if (endpoints.length === 0) return [];
  const findings = [
    ...waysAround(project, policy).map(({ code, text }) => fail(code, { message: text, fix: say.acceptAfterwards })),
    ...endpoints.flatMap(([name, endpoint]) => obstacles(project.root, name, endpoint)),
  ];
  return findings.length > 0 ? findings : [ok('endpoints_set', say.endpointsSet(endpoints.map(([name]) => name)))];
}
