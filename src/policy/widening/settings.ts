import { isDeepStrictEqual } from 'node:util';
import * as say from '../../messages/widening.ts';
import type { Mode } from '../names.ts';
import type { Policy } from '../parse.ts';
import { permissionsOf, roleNames, stageIndex } from '../permissions.ts';
import type { PolicyData } from '../schema.ts';
import { type Change, type Compare, neutral, setting, widens } from './compare.ts';

// This file compares settings. They come from the accepted policy alone, so each change is told, widening or not.

const MODE_LAXNESS: Record<Mode, number> = { strict: 0, standard: 1, draft: 2, trusted: 3 };
const SANDBOX_LAXNESS: Record<PolicyData['sandbox'], number> = { required: 0, auto: 1, off: 2 };

const runsCommands = (policy: Policy) =>
  roleNames(policy.data).some((role) => permissionsOf(policy, role).commands.length > 0);

export const mode: Compare<Policy> = (before, after) => {
  const [from, to] = [before.data.mode, after.data.mode];
  if (from === to) return [];
  const change = { widens: MODE_LAXNESS[to] > MODE_LAXNESS[from], text: say.modeChanges(from, to) };
  if (from === 'draft' && after.data.sandbox !== 'required' && runsCommands(after))
    return [change, widens(say.unconfinedCanRun)];
  return from === 'trusted' ? [change, widens(say.personCanAllowAgain)] : [change];
};

/** Compares the `sandbox` setting, and reports the rules that start to work once there is one. */
export const sandbox: Compare<Policy> = (before, after) => {
  const [from, to] = [before.data.sandbox, after.data.sandbox];
  if (from === to) return [];
  const change = { widens: SANDBOX_LAXNESS[to] > SANDBOX_LAXNESS[from], text: say.sandboxChanges(from, to) };
  if (from !== 'off') return [change];
  const roles = roleNames(after.data).map((role) => permissionsOf(after, role));
  return [
    change,
    ...(roles.some(({ anyBash }) => anyBash.length > 0) ? [widens(say.anyBashStartsWorking)] : []),
    ...(runsCommands(after)
      ? [widens(after.data.mode === 'draft' ? say.commandsStartWorking : say.scratchStartsWorking)]
      : []),
    ...(roles.some(({ sandbox }) => sandbox.gitHistory) ? [widens(say.gitStartsWorking)] : []),
  ];
};

export const handoff: Compare<Policy> = ({ data: { require_handoff: from } }, { data: { require_handoff: to } }) => {
  if (from === to) return [];
  return [to ? setting(say.handoffRequired) : widens(say.handoffNotRequired)];
};

export const stage = neutral(({ data }: Policy) => data.stages?.[stageIndex(data)]?.name, say.stageChanges);

export const memoryOfNoes: Compare<Policy> = (before, after) => {
  const [from, to] = [before.data.approval.remember_denials, after.data.approval.remember_denials];
  return from === to ? [] : [{ widens: to < from, text: say.memoryChanges(from, to) }];
};

export const channels: Compare<Policy> = (before, after) => {
  const [from, to] = [before.data.approval.channels, after.data.approval.channels];
  return [
    ...to.filter((channel) => !from.includes(channel)).map((channel) => widens(say.channelOpens(channel))),
    ...from.filter((channel) => !to.includes(channel)).map((channel) => setting(say.channelCloses(channel))),
  ];
};

export const mayRequest: Compare<Policy> = ({ data: before }, { data: after }) => {
  const added = (after.may_request ?? []).filter((kind) => !before.may_request?.includes(kind));
  return added.map((kind) => widens(say.mayRequest(kind)));
};

/** Compares a program that Duckgate starts, or an address that it calls. It names keys only: values may be secret. */
function endpoint(name: string, from: object | undefined, to: object | undefined): Change[] {
  if (!to) return from ? [setting(say.endpointGoes(name))] : [];
  if (!from) return [widens('url' in to ? say.newAddress(name) : say.newProgram(name))];
  const keys = Object.keys({ ...from, ...to });
  const changed = keys.filter((key) => !isDeepStrictEqual(Reflect.get(from, key), Reflect.get(to, key)));
  return changed.flatMap((key) => {
    const [was, is] = [Reflect.get(from, key), Reflect.get(to, key)];
    if (key === 'after') return [setting(say.notifyDelayChanges(was, is))];
    if (key === 'timeout' && is < was) return [setting(say.serverTimeoutFalls(name, was, is))];
    return [widens(say.possiblyWidens(`${name}.${key}`))];
  });
}

export const notify: Compare<Policy> = (before, after, key) =>
  endpoint(key, before.data.approval.notify, after.data.approval.notify);

export const servers: Compare<Policy> = (before, after, key) => {
  const serversOf = ({ data }: Policy) => new Map(Object.entries(data.servers ?? {}));
  const [from, to] = [serversOf(before), serversOf(after)];
  const names = new Set([...from.keys(), ...to.keys()]);
  return [...names].flatMap((name) => endpoint(`${key}.${name}`, from.get(name), to.get(name)));
};
