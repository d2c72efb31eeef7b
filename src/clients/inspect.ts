import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/problem.ts';
import { sentences, type Text } from '../base/text.ts';
import { notCarried, unfit } from '../messages/client-denials.ts';
import * as say from '../messages/client-doctor.ts';
import { othersStopped } from '../messages/clients.ts';
import type { Policy } from '../policy/parse.ts';
import { carryDenials } from './denials/carry.ts';
import { readEntry } from './entry.ts';
import { type Finding, fail, failureOf, ok, warn } from './finding.ts';
import { type ClientName, SERVER_NAME } from './names.ts';
import type { OtherServer, Profile } from './profile.ts';
import { otherServers } from './profiles/common.ts';
import { receiptFile } from './receipt.ts';
import { readSettings, readText, refuseLinks } from './settings/file.ts';
import { tableAt } from './settings/format.ts';
import { holds, type Setting } from './settings/merge.ts';
import { type Surroundings, surroundings } from './surroundings.ts';
import { subfolderFindings } from './user-hook.ts';
import { type ConnectOptions, PROFILES, wiringFor } from './wiring.ts';

/** Editors whose own tools Duckgate cannot switch off. */
const EDITORS = [
  { name: 'cursor', title: 'Cursor', file: '.cursor/mcp.json', serversKey: 'mcpServers' },
  { name: 'vscode', title: 'VS Code', file: '.vscode/mcp.json', serversKey: 'servers' },
];

const bypass = ({ server, file }: OtherServer): Finding => fail('other_server', say.otherServer(server, file));

function label(setting: Setting): string {
  const key = setting.path.join('.');
  return 'item' in setting && typeof setting.item === 'string' ? `${key}: ${setting.item}` : key;
}

/** Compares the files with what connecting would write. Nothing that they name is run: a clone's settings are a stranger's. */
function drift(profile: Profile, options: ConnectOptions): Finding[] {
  const { root } = options;
  const wiring = wiringFor(profile, options);
  const findings: Finding[] = [];
  for (const { file, settings, readable } of profile.files(root)) {
    refuseLinks(root, file);
    const { raw, data } = readSettings(join(root, file), file);
    const missing = settings(wiring, data).filter((setting) => !holds(data, setting));
    if (missing.length > 0)
      findings.push(fail('settings_differ', say.settingsDiffer(profile.name, file, missing.map(label))));
    if (raw && readable?.(raw) === false)
      findings.push(fail('settings_ignored', say.clientCannotRead(profile.title, file)));
  }
  const { plugin } = profile;
  if (plugin && readText(join(root, plugin.file), plugin.file) !== plugin.source(wiring)) {
    findings.push(fail('settings_differ', say.pluginDiffers(profile.name, plugin.file)));
  }
  return findings;
}

const reachOf = (profile: Profile, around: Surroundings) => [
  ...subfolderFindings(profile, around),
  ...(profile.reach?.(around) ?? []),
];

function denialFindings(profile: Profile, around: Surroundings, policy: Policy): Finding[] {
  const found = carryDenials(policy, profile.denials(around));
  return [
    ...(found.added.length > 0 ? [fail('denial_not_carried', notCarried(profile.name, found.added))] : []),
    ...(found.unfit.length > 0 ? [warn('denial_unfit', unfit(found.unfit))] : []),
  ];
}

function inspectClient(profile: Profile, options: ConnectOptions, policy: Policy | undefined): Finding[] {
  const { root } = options;
  const used = profile.files(root).find(({ file }) => existsSync(join(root, file)));
  if (!used) return [];
  try {
    const entry = readEntry(profile, root);
    const findings = entry
      ? drift(profile, options)
      : [fail('not_connected', say.notConnected(profile.name, profile.title, used.file))];
    if (entry?.doubt) findings.push(warn('server_steered', entry.doubt));
    const around = surroundings(root, findings);
    const elsewhere = profile.inspect(around);
    if (entry && policy) findings.push(...denialFindings(profile, around, policy));
    findings.push(
      ...(entry ? [...reachOf(profile, around), ...elsewhere.findings] : []),
      ...elsewhere.servers.map(bypass),
    );
    if (findings.some(({ level }) => level === 'fail')) return findings;
    return [ok('connected', say.guarded(profile.title, wiringFor(profile, options).role)), ...findings];
  } catch (error) {
    return [failureOf(error, say.mendAndCheckAgain)];
  }
}

export const hasBeenConnected = (client: ClientName, root: string) =>
  existsSync(join(root, receiptFile(client))) ||
  attempt(() => readEntry(PROFILES[client], root) === undefined) !== true;

/** What connecting cannot mend, and the person would otherwise learn the hard way. */
export function cautions(client: ClientName, root: string): Text[] {
  const profile = PROFILES[client];
  const around = surroundings(root);
  const gaps = reachOf(profile, around).filter((finding) => finding.level !== 'ok');
  const others = [...new Set(profile.inspect(around).servers.map(({ server }) => server))];
  return [
    ...[readEntry(profile, root)?.doubt ?? [], gaps].flat().map(({ message, fix }) => sentences(message, fix)),
    ...(others.length > 0 ? [othersStopped(others)] : []),
  ];
}

function inspectEditor({ title, file, serversKey }: (typeof EDITORS)[number], root: string): Finding[] {
  const findings: Finding[] = [];
  const layer = surroundings(root, findings).read(join(root, file));
  if (SERVER_NAME in tableAt(layer.data, [serversKey])) findings.push(warn('own_tools_on', say.editorUnguarded(title)));
  return [...findings, ...otherServers([layer], [serversKey]).map(bypass)];
}

/** The findings for each client that has settings in this project. */
export function inspectClients(options: ConnectOptions, policy: Policy | undefined): Record<string, Finding[]> {
  const found = [
    ...Object.values(PROFILES).map((profile) => [profile.name, inspectClient(profile, options, policy)] as const),
    ...EDITORS.map((editor) => [editor.name, inspectEditor(editor, options.root)] as const),
  ].filter(([, findings]) => findings.length > 0);
  return found.length > 0 ? Object.fromEntries(found) : { clients: [warn('no_client', say.noClient)] };
}
