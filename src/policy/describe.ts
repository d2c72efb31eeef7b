import { bullet, lines, listOf, sentences, type Text, verbatim } from '../base/text.ts';
import * as say from '../messages/allowed-tools.ts';
import { opens, usesLogins } from '../messages/secrets.ts';
import { memory } from '../messages/widening.ts';
import { requestableKeys } from './access.ts';
import { allowedGitOperations, listedBranches } from './judge-services.ts';
import type { Policy } from './parse.ts';
import { type Ask, type CommandRule, type Permissions, permissionsOf, stageIndex } from './permissions.ts';
import { atStage, type Stage } from './stages.ts';

// This file puts the policy in plain words. It reads the compiled permissions, so it says what is enforced.

const asked = (ask: Ask): Text[] => (ask ? [say.ASKED[ask]] : []);
const line = (label: Text, values: readonly string[], notes: readonly Text[] = []): Text[] =>
  values.length > 0 ? [say.labelled(label, say.qualified(say.codes(values), notes))] : [];

/** Describes one thing that a role may do. Those with the same label and notes are told in one line. */
interface Ability {
  readonly label: Text;
  readonly value?: Text;
  readonly notes: readonly Text[];
}

function commandAbility({ source, pattern, ask, network, domains, writePaths }: CommandRule): Ability {
  const notes = [...asked(ask), ...(network ? [say.withNetwork] : [])];
  if (domains.length > 0) notes.push(say.mayReach(say.codes(domains)));
  if (writePaths.length > 0) notes.push(say.mayChange(say.codes(writePaths)));
  return { label: say.LABELS.run, value: pattern.any ? say.anyCommand : say.codes([source]), notes };
}

function abilitiesOf(permissions: Permissions): Ability[] {
  const { read, write, maxFiles, maxLines, sandbox } = permissions;
  const each = (label: Text, values: readonly string[] = [], notes: readonly Text[] = []) =>
    values.map((value) => ({ label, value: say.codes([value]), notes }));
  const budget = [maxFiles && say.mostFiles(maxFiles.most), maxLines && say.mostLines(maxLines.most)].flatMap(
    (limit) => limit ?? [],
  );
  const operations = allowedGitOperations(permissions);
  return [
    ...read.allowed.flatMap(({ pattern, ask }) => each(say.LABELS.read, [pattern], asked(ask))),
    ...write.allowed.flatMap(({ pattern, ask }) => each(say.LABELS.write, [pattern], [...asked(ask), ...budget])),
    ...permissions.commands.map(commandAbility),
    ...(sandbox.readProject ? [{ label: say.readsProject, notes: [] }] : []),
    ...each(say.LABELS.commandsRead, [...sandbox.readPaths, ...sandbox.toolchainPaths]),
    ...each(say.LABELS.commandsReadDenied, sandbox.exceptPaths),
    ...(sandbox.gitHistory ? [{ label: say.readsHistory, notes: [] }] : []),
    ...sandbox.envFiles.map((opening) => ({ label: say.LABELS.secrets, value: opens(opening, say.code), notes: [] })),
    ...(sandbox.registryLogins ? [{ label: say.LABELS.secrets, value: usesLogins, notes: [] }] : []),
    ...each(say.LABELS.domains, sandbox.domains),
    ...each(say.LABELS.localPorts, sandbox.localPorts.map(String)),
    ...each(say.LABELS.publishPorts, sandbox.publishPorts.map(String)),
    ...each(say.LABELS.maxProcesses, sandbox.maxProcesses ? [String(sandbox.maxProcesses)] : []),
    ...each(say.LABELS.maxMemory, sandbox.maxMemory ? [memory(sandbox.maxMemory).en] : []),
    ...permissions.entries('git').flatMap(({ allowed_operations, ask }) => {
      const allowed = allowed_operations?.filter((operation) => operations.includes(operation));
      return each(say.LABELS.git, allowed, asked(ask));
    }),
    ...permissions.entries('pr_create').map(({ ask }) => ({ label: say.openPullRequests, notes: asked(ask) })),
    ...permissions
      .entries('mcp')
      .flatMap((entry) =>
        each(say.serverTools(entry.server), entry.tools, [
          ...asked(entry.ask),
          ...(entry.arguments ? [say.narrowedArguments] : []),
        ]),
      ),
    ...each(say.LABELS.mayRequest, requestableKeys(permissions)),
  ];
}

const keyOf = (...parts: unknown[]) => JSON.stringify(parts);

const identityOf = ({ label, value, notes }: Ability) => keyOf(label, value, notes);

/** Says what `permissions` allow, one kind a line. With `before`, it leaves out what that allowed in the same way. */
export function describeAllowed(permissions: Permissions, before?: Permissions): Text[] {
  const known = new Set((before ? abilitiesOf(before) : []).map(identityOf));
  return inLines(abilitiesOf(permissions).filter((ability) => !known.has(identityOf(ability))));
}

/** Says what both allow in the same way. */
export function describeShared(one: Permissions, other: Permissions): Text[] {
  const known = new Set(abilitiesOf(other).map(identityOf));
  return inLines(abilitiesOf(one).filter((ability) => known.has(identityOf(ability))));
}

function inLines(abilities: readonly Ability[]): Text[] {
  const groups = new Map<string, Ability & { values: Text[] }>();
  for (const { label, value, notes } of new Map(abilities.map((each) => [identityOf(each), each])).values()) {
    const group = groups.get(keyOf(label, notes)) ?? { label, notes, values: [] };
    groups.set(keyOf(label, notes), group);
    if (value) group.values.push(value);
  }
  return [...groups.values()].map(({ label, values, notes }) =>
    say.qualified(values.length > 0 ? say.labelled(label, listOf(values)) : label, notes),
  );
}

export function describeForbidden(permissions: Permissions): Text[] {
  const { policy, entries, deniedCommands } = permissions;
  const denials = (label: Text, name: 'fs_read' | 'fs_write') =>
    entries(name).flatMap(({ deny_paths = [], except_paths = [] }) =>
      line(label, deny_paths, except_paths.length > 0 ? [say.except(say.codes(except_paths))] : []),
    );
  const commands = deniedCommands.map(({ source }) => source);
  const operations = entries('git').flatMap((entry) => entry.deny_operations ?? []);
  const branches = listedBranches(permissions);
  return [
    ...line(say.LABELS.noRead, policy.data.deny_paths ?? []),
    ...denials(say.LABELS.noRead, 'fs_read'),
    ...denials(say.LABELS.noWrite, 'fs_write'),
    ...line(say.LABELS.noRun, commands),
    ...line(say.LABELS.git, operations),
    ...(branches
      ? line(say.LABELS.protectedBranches, branches)
      : [say.labelled(say.LABELS.protectedBranches, say.defaultBranches)]),
    ...say.alwaysForbidden(policy.file, permissions.sandbox.gitHistory),
  ];
}

function describeConditions({ unlock_when: { days, tests, ci } = {} }: Stage): Text[] {
  const conditions = [days ? say.daysBefore(days) : undefined, tests && say.testRate(tests), ci && say.ciRate(ci)];
  return conditions.some(Boolean) ? [say.labelled(say.LABELS.needs, listOf(conditions))] : [];
}

/** Describes the whole policy as a page of Markdown. */
export function describePolicy(policy: Policy): Text {
  const { data } = policy;
  const stages = data.stages ?? [];
  const position = stageIndex(data);
  const current = stages[position];
  const worker = permissionsOf(policy, 'worker');
  const workerAt = (index: number) => permissionsOf(atStage(policy, stages[index]?.name), 'worker');
  const section = (heading: Text, items: readonly Text[]) => [
    heading,
    items.length > 0 ? lines(...items.map(bullet)) : say.nothing,
  ];

  const paragraphs = [
    say.title,
    say.introduction(policy.file),
    sentences(
      current && say.currentStage(current.name, position + 1, stages.length),
      say.MODE_MEANS[data.mode],
      data.require_handoff && say.needsHandoff,
    ),
    ...section(say.HEADINGS.allowed, [
      ...describeAllowed(worker),
      ...line(say.LABELS.modelTools, data.model_tools ?? []),
      ...line(say.LABELS.clientTools, data.client_tools ?? []),
    ]),
    ...section(say.HEADINGS.forbidden, describeForbidden(worker)),
    ...stages.flatMap((stage, index) =>
      index > position
        ? section(say.laterHeading(stage.name), [
            ...describeAllowed(workerAt(index), workerAt(index - 1)),
            ...describeConditions(stage),
          ])
        : [],
    ),
    ...Object.keys(data.roles ?? {})
      .filter((role) => role !== 'worker')
      .flatMap((role) => section(say.roleHeading(role), describeAllowed(permissionsOf(policy, role)))),
  ];
  return lines(...paragraphs.flatMap((paragraph) => [paragraph, verbatim('')]));
}
