import { Problem } from '../base/problem.ts';
import type { Policy } from '../policy/parse.ts';
import { stageIndex } from '../policy/permissions.ts';
import { ratesInPlay } from '../policy/stages.ts';
import type { Project } from '../project/project.ts';
import { commitsSince } from '../store/commits.ts';
import { stageEntries, testRunsSince } from '../store/stages.ts';

// Everything here is plain data: `stage --json` prints it as it is. Times are ISO 8601.

interface EvidenceRun {
  readonly time: string;
  readonly passed: boolean;
  /** For CI. */
  readonly commit?: string;
}

interface DaysCondition {
  readonly kind: 'days';
  readonly met: boolean;
  readonly days: number;
  readonly needed: number;
}

export interface RateCondition {
  readonly kind: 'tests' | 'ci';
  readonly met: boolean;
  readonly command?: string;
  /** Those that count, oldest first. */
  readonly runs: readonly EvidenceRun[];
  readonly passed: number;
  readonly needed: { readonly runs: number; readonly pass_rate: number };
  /** Why the forge could not be asked. */
  readonly unavailable?: string;
}

export type Condition = DaysCondition | RateCondition;

export interface StageReport {
  /** `null` for a policy without stages. */
  readonly stage: string | null;
  readonly stages: readonly string[];
  readonly since: string;
  readonly days: number;
  readonly next: { readonly name: string; readonly ready: boolean; readonly conditions: readonly Condition[] } | null;
  /** The rates that led to this stage, as they have stood since. */
  readonly keeping: readonly (RateCondition & { readonly fallen: boolean })[];
  readonly advice: 'promote' | 'demote' | null;
  readonly history: readonly { readonly time: string; readonly stage: string; readonly anyway: boolean }[];
}

type Rate = RateCondition['needed'] & { readonly command?: string };
type Gathered = Pick<RateCondition, 'runs' | 'unavailable'>;

const DAY = 86_400_000;
const COMMITS_AT_ONCE = 20;
const MOST_COMMITS = 200;
// 0.9 * 10 must not come out above 9.
const ROUNDING = 1e-9;

const iso = (time: number) => new Date(time).toISOString();

/** CI runs only on the last commit of each push, so it can take more commits than runs. */
export async function ciRuns(project: Project, since: number, wanted: number): Promise<Gathered> {
  const commits = commitsSince(project.store, since).slice(0, Math.max(MOST_COMMITS, wanted));
  const runs: EvidenceRun[] = [];
  try {
    for (let start = 0; start < commits.length && runs.length < wanted; start += COMMITS_AT_ONCE) {
      const batch = commits.slice(start, start + COMMITS_AT_ONCE);
      const { ciResults } = await import('../git/forge/ci.ts');
      const results = await ciResults(
        project.root,
        batch.map(({ sha }) => sha),
      );
      for (const { sha, time } of batch) {
        const result = results.get(sha);
        if (result === 'passed' || result === 'failed')
          runs.unshift({ time: iso(time), passed: result === 'passed', commit: sha });
      }
    }
    return { runs };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { runs: [], unavailable: error.text[project.language()] };
  }
}

function judgeRate(kind: RateCondition['kind'], { command, ...needed }: Rate, gathered: Gathered): RateCondition {
  const runs = gathered.runs.slice(-needed.runs);
  const passed = runs.filter((run) => run.passed).length;
  const met = runs.length === needed.runs && passed >= needed.pass_rate * needed.runs - ROUNDING;
  return { kind, met, command, runs, passed, needed, unavailable: gathered.unavailable };
}

/** Half of the runs are in, and the rest could no longer make up for the failures. */
function hasFallen({ runs, passed, needed }: RateCondition): boolean {
  const atBest = passed + needed.runs - runs.length;
  return runs.length >= needed.runs / 2 && atBest < needed.pass_rate * needed.runs - ROUNDING;
}

/** The stage, the evidence gathered in it, and how it was reached. It asks the forge if a CI rate matters. */
export async function stageReport(project: Project, { data }: Policy, askForge = ciRuns): Promise<StageReport> {
  const stages = data.stages ?? [];
  const [current, next] = stages.slice(stageIndex(data));
  const entries = stageEntries(project.store, project.policyFile.path);
  const latest = entries.at(-1);
  // A policy that is only trusted for this process has not entered its stage.
  const since = latest && latest.stage === current?.name ? latest.time : Date.now();
  const days = Math.max(0, Date.now() - since) / DAY;

  const [tests, ci] = [ratesInPlay(data, 'tests'), ratesInPlay(data, 'ci')];
  const fromForge = await askForge(project, since, Math.max(ci.toGain?.runs ?? 0, ci.toKeep?.runs ?? 0));
  const rates = (use: 'toGain' | 'toKeep') => {
    const [testRate, ciRate] = [tests[use], ci[use]];
    const seen = testRate ? testRunsSince(project.store, testRate.command, since, testRate.runs) : [];
    const runs = seen.map(({ time, passed }) => ({ time: iso(time), passed }));
    return [testRate && judgeRate('tests', testRate, { runs }), ciRate && judgeRate('ci', ciRate, fromForge)].flatMap(
      (rate) => rate ?? [],
    );
  };

  const needed = next?.unlock_when?.days;
  const waiting: Condition[] = needed ? [{ kind: 'days', met: days >= needed, days, needed }] : [];
  const conditions = [...waiting, ...rates('toGain')];
  const ready = next !== undefined && conditions.every(({ met }) => met);
  const keeping = rates('toKeep').map((rate) => ({ ...rate, fallen: hasFallen(rate) }));
  const whenSteady = ready ? 'promote' : null;
  return {
    stage: current?.name ?? null,
    stages: stages.map(({ name }) => name),
    since: iso(since),
    days,
    next: next ? { name: next.name, ready, conditions } : null,
    keeping,
    advice: keeping.some(({ fallen }) => fallen) ? 'demote' : whenSteady,
    history: entries.map((entry) => ({ ...entry, time: iso(entry.time) })),
  };
}
