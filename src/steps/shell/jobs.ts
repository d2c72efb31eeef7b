import { LIMITS } from '../../base/limits.ts';
import { Problem } from '../../base/problem.ts';
import type { Result } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import { noSuchJob, tooManyJobs } from '../../messages/jobs.ts';
import type { SessionReader } from '../../tasks/agent-session.ts';

// This file keeps the jobs that one agent has started. No other agent can read or stop them.

interface Job {
  readonly id: string;
  readonly running: boolean;
  stop(): Result;
  read(waitFor: string | undefined, replyId: string, context: PerformContext): Promise<Result>;
}

const ENDED_KEPT = 20;
const bySession = new WeakMap<SessionReader, readonly Job[]>();

export function requireRoomForJob(session: SessionReader): void {
  const running = bySession.get(session)?.filter((job) => job.running) ?? [];
  if (running.length >= LIMITS.jobs) throw new Problem('too_many_jobs', tooManyJobs(LIMITS.jobs));
}

export function addJob(session: SessionReader, job: Job): void {
  const jobs = bySession.get(session) ?? [];
  const ended = jobs.filter(({ running }) => !running).slice(-ENDED_KEPT);
  bySession.set(session, [...ended, ...jobs.filter(({ running }) => running), job]);
}

/** Finds one of this agent's own jobs, or throws `not_found`. */
export function requireJob(session: SessionReader, id: string): Job {
  const job = bySession.get(session)?.find((each) => each.id === id);
  if (!job) throw new Problem('not_found', noSuchJob(id));
  return job;
}
