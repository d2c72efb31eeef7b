import { attempt } from '../../base/problem.ts';
import type { Language } from '../../base/text.ts';
import { visibleBlock } from '../../base/visible.ts';
import { checkup } from '../../clients/checkup.ts';
import { type Finding, ok } from '../../clients/finding.ts';
import { fixLabel, verdict } from '../../messages/doctor.ts';
import { works } from '../../messages/run.ts';
import type { Project } from '../../project/project.ts';
import { obstacleToRun } from '../../run/agent.ts';
import { AgentSession } from '../../tasks/agent-session.ts';
import type { Handler } from '../../terminal/command.ts';
import { columns, paint, wrap } from '../../terminal/style.ts';
import { checkHub } from '../hub-checkup.ts';

const MARKS = { ok: ['green', '✓'], warn: ['yellow', '!'], fail: ['red', '✗'] } as const;
const AREA_WIDTH = 12;
const INDENT = ' '.repeat(AREA_WIDTH + 2);

function inLanguage(area: string, finding: Finding, language: Language) {
  const { level, code, message } = finding;
  return { area, level, code, message: message[language], fix: level === 'ok' ? undefined : finding.fix[language] };
}

function render({ area, level, message, fix }: ReturnType<typeof inLanguage>, language: Language): string {
  const [colour, mark] = MARKS[level];
  const width = process.stdout.isTTY ? columns() - INDENT.length : Number.POSITIVE_INFINITY;
  const rows = visibleBlock(fix ? `${message}\n${fixLabel[language]} ${fix}` : message)
    .split('\n')
    .flatMap((line) => wrap(line, width, { words: true }));
  return `${paint(colour, mark)} ${area.padEnd(AREA_WIDTH)}${rows.join(`\n${INDENT}`)}\n`;
}

/** A project that is guarded through MCP needs no `run`, so an obstacle is no fault. */
async function checkRun(project: Project): Promise<Finding[]> {
  const auth = attempt(() => new AgentSession(project, {}).auth());
  if (!auth) return [];
  const obstacle = await obstacleToRun(project, auth);
  return [obstacle ? ok('run_unavailable', obstacle) : ok('run_works', works)];
}

export const doctor: Handler = async ({ project, language, options, say, json }) => {
  const run = await checkRun(project);
  const canRun = run.some(({ code }) => code === 'run_works');
  const findings = Object.entries({ ...(await checkup(project, canRun)), run, hub: await checkHub(project) }).flatMap(
    ([area, found]) => found.map((finding) => inLanguage(area, finding, language)),
  );
  const count = (level: Finding['level']) => findings.filter((finding) => finding.level === level).length;
  if (options.json) {
    json({ ok: count('fail') === 0, findings });
  } else {
    process.stdout.write(`${findings.map((finding) => render(finding, language)).join('')}\n`);
    say(verdict(count('fail'), count('warn')));
  }
  return count('fail') === 0 ? 0 : 1;
};
