import { requestableKeys } from '../policy/access.ts';
import { isPlanner } from '../policy/names.ts';
import type { Gate } from './gate.ts';

const DUTIES: Record<string, string> = {
  root_planner:
    'You are the root planner: you cannot touch the machine. Plan, pass work on with handoff, follow it with task_status, and judge reports with task_review.',
  sub_planner:
    'You are a sub planner: you can only read and search. Take your task with task_accept, split it with handoff, judge the reports with task_review, then task_report.',
};

const WORKING =
  'Use these tools for all reading, editing and running in this project. If a task is handed to you, take it with task_accept and finish with task_report.';

const DRAFTING =
  "You work in a draft: most edits and commands are not asked about, and you see their results, but the person's files do not change until they accept a review. When a task is done and checked, call submit once (task_report, if it was handed to you). Commit with git as usual where it runs, or give submit a message.";

const REQUESTING = 'But where a denial names a request_access call, make it if the task needs that.';

/** Says what a model should know before its first call, so that nobody has to repeat it in a prompt. */
export function instructionsFor(gate: Gate): string {
  const language = gate.project.language() === 'ja' ? 'Japanese' : 'English';
  const permissions = gate.permissions();
  return [
    "Duckgate stands between you and the person's machine. A policy, which only the person can change, says what is possible; task_status shows it.",
    Object.hasOwn(DUTIES, gate.session.role) ? DUTIES[gate.session.role] : WORKING,
    ...(gate.session.mode === 'draft' && !isPlanner(gate.session.role) ? [DRAFTING] : []),
    `Duckgate asks the person before anything risky, so do not ask for permission yourself. They read your "purpose": write it in ${language}.`,
    'On "pending", tell the person how to answer, then call wait.',
    'A no is final: acknowledge it kindly, offer alternatives, and never try to reach the same result another way. The same goes for a denial.',
    ...(permissions && requestableKeys(permissions).length > 0 ? [REQUESTING] : []),
  ].join('\n');
}
