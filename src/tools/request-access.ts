import { isAbsolute, posix } from 'node:path';
import { accessKeys } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Description, Preview } from '../base/question.ts';
import type { Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import type { PrepareContext } from '../gate/action.ts';
import { defineTool, listing, purpose } from '../gate/define-tool.ts';
import * as say from '../messages/access.ts';
import { riskRevealed, riskSent } from '../messages/secrets.ts';
import { folderClosed } from '../messages/toolchains.ts';
import { outsideProject } from '../messages/verdicts.ts';
import { type Access, itemsOf, joinAccess, partsOf, requestableKeys, spell, withAccess } from '../policy/access.ts';
import { accessShape, MOST_ITEMS } from '../policy/access-schema.ts';
import { decide } from '../policy/decide.ts';
import type { EffectivePolicy } from '../policy/effective.ts';
import type { Effect } from '../policy/effects.ts';
import { hostsOf } from '../policy/env-files.ts';
import { checkPattern, expand, sampleOf } from '../policy/patterns.ts';
import { actsLater } from '../policy/protected.ts';
import { mayRead } from '../policy/visibility.ts';
import { widenings } from '../policy/widening.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';
import { canRun } from './shell-exec.ts';

/** Gives each pattern one spelling, so that a no holds for the others too. */
function fromRoot(workspace: WorkspaceReader, path: string): string {
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, '');
  const inside = isAbsolute(normal) ? workspace.relative(normal) : normal;
  if (inside === null || /^(~|\.\.)(\/|$)/.test(inside)) throw new Problem('outside_project', outsideProject(path));
  const pattern = inside === '' || inside === '.' ? '**' : inside;
  checkPattern(pattern);
  return pattern;
}

/** Spells out a path's braces, as `{README.md,.}` would look like one file and mean all. */
const patternsOf = (workspace: WorkspaceReader, path: string) =>
  expand(fromRoot(workspace, path)).map((form) => fromRoot(workspace, form));

const MOST_LISTED = 30;

function folderAt({ workspace }: PrepareContext, path: string) {
  const folder = workspace.requestableFolder(path);
  if (!folder) throw new Problem('not_allowed', folderClosed(path));
  return folder;
}

/** Shows where a requested folder really is, and what it holds. */
function listingOf(context: PrepareContext, path: string): Preview {
  const { real, names } = folderAt(context, path);
  const rest = names.length > MOST_LISTED ? [`… +${names.length - MOST_LISTED}`] : [];
  return { kind: 'text', title: real, body: [...names.slice(0, MOST_LISTED).map(visibleLine), ...rest].join('\n') };
}

/** Says what the paths open, beyond what their spelling shows. */
function pathRisks({ read_paths = [], write_paths = [] }: Access, { accepted }: EffectivePolicy): Text[] {
  const wide = [...new Set([...read_paths, ...write_paths])].filter((pattern) => /^[*?/]+$/.test(pattern));
  const actingLater = write_paths.filter((pattern) => actsLater(sampleOf(pattern)));
  const opensNeighbours = canRun(accepted) && !accepted.sandbox.readProject;
  return [
    ...(wide.length > 0 ? [say.riskNamesNothing(wide)] : []),
    ...(actingLater.length > 0 ? [say.riskActingLater(actingLater)] : []),
    ...(opensNeighbours && read_paths.some((pattern) => pattern.includes('/')) ? [say.riskNeighbours] : []),
  ];
}

async function describe(access: Access, context: PrepareContext): Promise<Description> {
  const { auth, workspace } = context;
  const parts = partsOf(access);
  const isUnconfined = async () =>
    auth.policy.settings.sandbox === 'off' || (await workspace.findSandbox()).backend === 'none';
  const risks = { ...say.RISKS, ...(access.commands && (await isUnconfined()) && { commands: say.riskNoSandbox }) };
  const revealed = (access.env_files ?? []).flatMap(({ reveal = [] }) => reveal);
  const body = itemsOf(access).flatMap(([key, items]) => items.map((item) => `${key}: ${JSON.stringify(item)}`));
  return {
    summary: say.mayIHave(parts),
    // The weightiest comes first: a client's dialog may show only that one.
    risks: [
      ...(access.commands?.some((command) => command.trim() === '*') ? [say.riskAnyCommand] : []),
      ...(revealed.length > 0 ? [riskRevealed(revealed)] : []),
      ...(hostsOf(access.env_files).length > 0 ? [riskSent] : []),
      ...pathRisks(access, auth.policy),
      ...parts.map(([key]) => risks[key]).reverse(),
    ],
    scope: say.scope(auth.mode),
    previews: [
      { kind: 'text', title: 'request_access', body: body.join('\n') },
      ...(access.toolchain_paths ?? []).map((path) => listingOf(context, path)),
    ],
  };
}

/** Asks the person for access. It gives nothing itself: their answer does, in `approvals/give-access.ts`. */
export const requestAccess = defineTool({
  name: 'request_access',
  schema: { ...accessShape, purpose },
  offeredTo: (permissions) => requestableKeys(permissions).length > 0,
  description: (permissions) =>
    `Asks the person for more than the policy gives, for this task and its subtasks. Ask once for all that you will need, and for no more. Only env_files reaches what is denied.${listing('You may ask for', permissions && requestableKeys(permissions))}`,

  async prepare({ read_paths, write_paths, toolchain_paths, purpose: _, ...others }, context) {
    const { auth, workspace } = context;
    const spelled = (paths?: string[]) => paths?.flatMap((path) => patternsOf(workspace, path));
    const folders = toolchain_paths?.map((path) => folderAt(context, path).spelled);
    const paths = { read_paths: spelled(read_paths), write_paths: spelled(write_paths), toolchain_paths: folders };
    const access = joinAccess([{ ...paths, ...others }]);
    const parts = partsOf(access);
    if (parts.length === 0 || parts.some(([, items]) => items.length > MOST_ITEMS))
      throw new Problem('invalid_arguments', say.namesNothing(requestableKeys(auth.policy.accepted), MOST_ITEMS));

    const effects: Effect[] = [{ kind: 'access', access }];
    const action = bookkeeping(
      parts.map(([key, items]) => `${key}: ${items.map(spell).join(', ')}`).join('; '),
      access,
    );
    const addsNothing = auth.policy.allAllow(
      ({ policy, role }) => widenings(policy, withAccess(policy, role, access)).length === 0,
    );
    // A pattern that another covers still adds something if it names what git ignores.
    const named = (access.read_paths ?? []).map((pattern) => pattern.replace(/(^|\/)[^/]*[*?].*/, ''));
    await workspace.learnIgnored(named);
    const opensIgnored = named.some((path) => auth.ignoredAt?.(path) !== undefined && !mayRead(auth, path));
    if (addsNothing && !opensIgnored && decide(auth, effects).verdict !== 'deny') return action;
    return { ...action, effects, denialKeys: accessKeys(access), describe: () => describe(access, context) };
  },

  perform: ({ plan }) => ({ text: say.given(partsOf(plan)) }),
});
