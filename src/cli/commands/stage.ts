import { changeSetting, settledPolicy } from '../../approvals/acceptance.ts';
import { Problem } from '../../base/problem.ts';
import { lines, type Text } from '../../base/text.ts';
import * as say from '../../messages/stages.ts';
import { describeAllowed, describeForbidden } from '../../policy/describe.ts';
import type { Policy } from '../../policy/parse.ts';
import { permissionsOf, stageIndex } from '../../policy/permissions.ts';
import { atStage } from '../../policy/stages.ts';
import { sameMeaning } from '../../project/project.ts';
import { refreshAllowedTools } from '../../setup/allowed-tools.ts';
import { replay } from '../../stages/replay.ts';
import { type StageReport, stageReport } from '../../stages/report.ts';
import { markEnteredAnyway } from '../../store/stages.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';
import { paragraph, renderEvidence, renderList, renderReplay } from '../../terminal/stages.ts';
import { toolSources } from '../../tools/index.ts';

const print = (blocks: readonly string[]) => void process.stdout.write(`${blocks.join('\n\n')}\n`);

function adviceOn({ stage, stages, next, advice }: StageReport): Text | undefined {
  if (advice === 'demote') return say.adviseDemote(stages[stages.indexOf(stage ?? '') - 1] ?? '');
  if (!next) return say.atLastStage(stage ?? '');
  return advice === 'promote' ? say.readyToPromote(next.name) : undefined;
}

export const show: Handler = async ({ project, options, language, say: tell, json }) => {
  const { accepted, edited } = project.policies();
  const report = await stageReport(project, accepted);
  if (edited) tell(say.showingAccepted(edited.file));
  if (options.json) return json(report);
  if (report.stage === null) return tell(say.noStages(accepted.file));
  const advice = adviceOn(report);
  print([...renderEvidence(report, language), ...(advice ? [paragraph(advice, language)] : [])]);
};

/** A stage can add limits as well as permissions, so either way there can be something on both sides. */
function changesBetween(current: Policy, other: Policy) {
  const [before, after] = [permissionsOf(current, 'worker'), permissionsOf(other, 'worker')];
  const onlyIn = (some: Text[], others: Text[]) => some.filter(({ en }) => !others.some((each) => each.en === en));
  return {
    gained: describeAllowed(after, before),
    lost: describeAllowed(before, after),
    imposed: onlyIn(describeForbidden(after), describeForbidden(before)),
    lifted: onlyIn(describeForbidden(before), describeForbidden(after)),
  };
}

/** Shows what moving by one stage would mean. */
async function preview({ project, options, language }: Invocation, step: 1 | -1) {
  const current = settledPolicy(project);
  const stages = (current.data.stages ?? []).map(({ name }) => name);
  const position = stageIndex(current.data);
  const [from, to] = [stages[position], stages[position + step]];
  if (!from) throw new Problem('no_stages', say.noStages(current.file));
  if (!to) throw new Problem('no_such_stage', (step > 0 ? say.atLastStage : say.atFirstStage)(from));

  const other = atStage(current, to);
  const report = await stageReport(project, current);
  const changes = changesBetween(current, other);
  const differences = await replay(project, toolSources(), { current, other, since: report.since });
  const kinds = ['gained', 'lifted', 'lost', 'imposed'] as const;
  if (!options.json) {
    print([
      ...renderEvidence(step > 0 ? report : { ...report, next: null }, language),
      ...kinds.flatMap((kind) => renderList(say.CHANGES[kind](to), changes[kind], language)),
      `${renderReplay(differences, language)}\n`,
    ]);
  }
  const inWords = Object.fromEntries(kinds.map((kind) => [kind, changes[kind].map((change) => change[language])]));
  return { current, from, to, report, data: { from, to, ...inWords, replay: differences } };
}

type Preview = Awaited<ReturnType<typeof preview>>;

async function move(
  { project, say: tell }: Invocation,
  { current, from, to }: Preview,
  logged: Record<string, unknown>,
) {
  if (!sameMeaning(settledPolicy(project), current)) throw new Problem('stale', say.changedMeanwhile(current.file));
  const policy = await changeSetting(project, 'stage', to, { from, ...logged });
  if (logged.anyway) markEnteredAnyway(project.store, project.policyFile.path);
  tell(lines(say.nowAt(to), refreshAllowedTools(project, policy)));
}

export const promote: Handler<{ anyway?: boolean }> = async (invocation) => {
  const { options, json } = invocation;
  const shown = await preview(invocation, 1);
  const { ready = false, conditions = [] } = shown.report.next ?? {};
  const refused = !ready && !options.anyway;
  if (!ready) invocation.say(refused ? say.thinEvidence(shown.to) : say.goingAnyway);
  const moved = !refused && (await confirm(invocation, say.confirmPromote(shown.to)));
  const evidence = conditions.map((each) => (each.kind === 'days' ? each : { ...each, runs: each.runs.length }));
  if (moved) await move(invocation, shown, { direction: 'promote', anyway: !ready, evidence });
  if (options.json) json({ ...shown.data, moved, ready, conditions });
  return moved ? 0 : 1;
};

export const demote: Handler = async (invocation) => {
  const shown = await preview(invocation, -1);
  if (!(await confirm(invocation, say.confirmDemote(shown.to)))) return 1;
  await move(invocation, shown, { direction: 'demote' });
  if (invocation.options.json) invocation.json({ ...shown.data, moved: true });
};
