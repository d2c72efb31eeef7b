// `doctor`'s look at what the policy runs or calls outside the sandbox. It starts and calls none of it.
import { resolve } from 'node:path';
import { relativeTo, resolvePlace } from '../files/paths.ts';
import type { Project } from '../gate/project.ts';
import * as say from '../messages/doctor.ts';
import { lintPolicy } from '../policy/lint/index.ts';
import type { Policy } from '../policy/parse.ts';
import { type Endpoint, endpointsOf, expand, lacksProgram, unsetVariablesOf } from '../upstream/endpoint.ts';
import { type Finding, fail, ok, warn } from './finding.ts';

/** The errors of `policy lint`: each is a program that an agent could rewrite. */
function waysAround(project: Project, policy: Policy): Finding[] {
  const { root } = project;
  function locate(path: string): string[] {
    try {
      return [relativeTo(root, resolve(root, path)), resolvePlace(root, path).real].flatMap((place) => place || []);
    } catch {
      // An argument can be any text.
      return [];
    }
  }
  const fill = (value: string) => (unsetVariablesOf({ command: value }).length > 0 ? value : expand(value));
  const protectedPlaces = project.protectedPlaces();
  return lintPolicy(policy, { root, paths: [], scripts: new Map(), protectedPlaces, locate, expand: fill })
    .filter(({ isError }) => isError)
    .map(({ code, text }) => fail(code, { message: text, fix: say.acceptAfterwards }));
}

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
    ...waysAround(project, policy),
    ...endpoints.flatMap(([name, endpoint]) => obstacles(project.root, name, endpoint)),
  ];
  return findings.length > 0 ? findings : [ok('endpoints_set', say.endpointsSet(endpoints.map(([name]) => name)))];
}
