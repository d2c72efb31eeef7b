import type { Language, Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import * as say from '../messages/stages.ts';
import type { Difference } from '../stages/replay.ts';
import type { Condition, StageReport } from '../stages/report.ts';
import { clip, columns, paint, table, wrap } from './style.ts';

const BAR = 10;
const MOST_MARKS = 20;
const MOST_DIFFERENCES = 12;

/** Wrapped, with each further row under the first one's text. */
export function paragraph(message: Text, language: Language, lead = ''): string {
  const rows = wrap(visibleLine(message[language]), columns() - lead.length, { words: true });
  return lead + rows.join(`\n${' '.repeat(lead.length)}`);
}

function progress(condition: Condition): string {
  if (condition.kind === 'days') {
    const filled = Math.floor(Math.min(1, condition.days / condition.needed) * BAR);
    return '#'.repeat(filled) + paint('dim', '.'.repeat(BAR - filled));
  }
  const slots = Math.min(MOST_MARKS, condition.needed.runs);
  const marks = condition.runs.slice(-slots).map(({ passed }) => (passed ? paint('green', '✓') : paint('red', '✗')));
  return marks.join('') + paint('dim', '.'.repeat(slots - marks.length));
}

function renderConditions(heading: Text, conditions: readonly Condition[], language: Language): string {
  const rows = conditions.map((condition) => [
    `  ${condition.met ? paint('green', '[x]') : '[ ]'}`,
    say.CONDITION_NAMES[condition.kind][language],
    progress(condition),
    (condition.kind === 'days'
      ? say.daysSoFar(condition.days, condition.needed)
      : say.rateSoFar(condition.runs.length, condition.passed, condition.needed))[language],
  ]);
  const notes = conditions.flatMap((condition) => {
    if (condition.kind === 'days') return [];
    if (condition.unavailable) return [say.forgeUnavailable(condition.unavailable)];
    if (condition.runs.length === condition.needed.runs) return [];
    return [condition.command ? say.whichTestsCount(condition.command) : say.whichCiCounts];
  });
  return [
    paint('bold', heading[language]),
    table(rows),
    ...notes.map((note) => paint('dim', paragraph(note, language, '  '))),
  ].join('\n');
}

/** Blocks of text, to be printed with a blank line between them. */
export function renderEvidence({ stage, stages, days, next, keeping }: StageReport, language: Language): string[] {
  const track = stages.map((name) => (name === stage ? paint('bold', `[${name}]`) : paint('dim', name))).join(' → ');
  const blocks = [`${track}\n${say.whereWeAre(stage ?? '', days)[language]}`];
  const telling = keeping.filter(({ runs, unavailable }) => runs.length > 0 || unavailable);
  if (telling.length > 0) blocks.push(renderConditions(say.sinceWeCame, telling, language));
  if (next?.conditions.length) blocks.push(renderConditions(say.toReach(next.name), next.conditions, language));
  else if (next) blocks.push(say.noConditions(next.name)[language]);
  return blocks;
}

export function renderList(heading: Text, items: readonly Text[], language: Language): string[] {
  if (items.length === 0) return [];
  return [[paint('bold', heading[language]), ...items.map((item) => paragraph(item, language, '  - '))].join('\n')];
}

export function renderReplay(differences: readonly Difference[], language: Language): string {
  if (differences.length === 0) return say.nothingWouldDiffer[language];
  const total = (some: readonly Difference[]) => some.reduce((sum, { count }) => sum + count, 0);
  const rows = differences.slice(0, MOST_DIFFERENCES).map(({ tool, subject, count, was, would }) => {
    const change = `${say.VERDICTS[was][language]} → ${say.VERDICTS[would][language]}`;
    return [`  ${count}×`, change, visibleLine(tool), clip(subject, Math.max(20, columns() - 45))];
  });
  const rest = total(differences.slice(MOST_DIFFERENCES));
  const heading = paint('bold', say.replayHeading(total(differences))[language]);
  return [heading, table(rows), ...(rest > 0 ? [`  ${say.moreCalls(rest)[language]}`] : [])].join('\n');
}
