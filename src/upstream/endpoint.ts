import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { delimiter, resolve } from 'node:path';
import { errorMessage, Problem } from '../base/problem.ts';
import { isProgram, pathOutside } from '../files/programs.ts';
import { variableUnset } from '../messages/upstream.ts';
import type { PolicyData } from '../policy/schema.ts';

/** Describes a program or an address that the policy names: another MCP server, or where notifications go. */
export interface Endpoint {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly url?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Returns a policy's endpoints, by the key that each stands under. */
export function endpointsOf({ servers = {}, approval: { notify } }: PolicyData): Record<string, Endpoint> {
  const named = Object.entries(servers).map(([name, server]) => [`servers.${name}`, server]);
  return { ...Object.fromEntries(named), ...(notify && { 'approval.notify': notify }) };
}

/** Tells whether a server's settings log in for it, so that there is no OAuth. */
export const hasOwnKey = ({ headers = {} }: Endpoint) =>
  Object.keys(headers).some((name) => /^authorization$/i.test(name));

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

export function variablesOf({ command, args, env, url, headers }: Endpoint): string[] {
  const values = [command, url, ...(args ?? []), ...Object.values(env ?? {}), ...Object.values(headers ?? {})];
  return values.flatMap((value) => [...(value ?? '').matchAll(VARIABLE)].flatMap((match) => match[1] ?? []));
}

export const unsetVariablesOf = (endpoint: Endpoint) =>
  [...new Set(variablesOf(endpoint))].filter((name) => typeof process.env[name] !== 'string');

/** Fills in variables. An unset one is a `Problem`: an empty password or host is something that nobody wrote. */
export function expand(value: string): string {
  return value.replace(VARIABLE, (_match, name: string) => {
    const found = process.env[name];
    if (typeof found !== 'string') throw new Problem('variable_unset', variableUnset(name));
    return found;
  });
}

export const expandAll = (values: Endpoint['env'] = {}) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value)]));

/** Tells whether `launch` would fail to find the program. */
export function lacksProgram(root: string, { command, env }: Endpoint): boolean {
  if (command === undefined) return false;
  const program = expand(command);
  const folders = program.includes('/') ? [''] : (expandAll(env).PATH ?? pathOutside(root)).split(delimiter);
  return !folders.some((folder) => isProgram(resolve(root, folder, program)));
}

/** Starts the program with no shell, in a process group of its own. `extra` is passed on exactly as it is. */
export function launch(
  root: string,
  { command = '', args = [], env }: Endpoint,
  extra: { args?: readonly string[]; env?: Record<string, string> } = {},
): ChildProcessWithoutNullStreams {
  const child = spawn(expand(command), [...args.map(expand), ...(extra.args ?? [])], {
    cwd: root,
    env: { PATH: pathOutside(root), ...expandAll(env), ...extra.env },
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  // A program that stops reading shows it by ending, or by its silence.
  child.stdin.on('error', () => {});
  return child;
}

/** Gives an error's words with its cause's, since `fetch` itself says only "fetch failed". */
export function causeOf(error: unknown): string {
  const { cause } = (error ?? {}) as { cause?: unknown };
  return [errorMessage(error), cause instanceof Error && cause.message].filter(Boolean).join(': ');
}
