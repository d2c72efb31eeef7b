import { setTimeout as pause } from 'node:timers/promises';
import { Problem } from '../../base/problem.ts';
import * as words from '../../messages/jobs.ts';
import { askJobToStop, runningJobs } from '../../store/jobs.ts';
import type { Handler } from '../../terminal/command.ts';

const PATIENCE_MS = 10_000;

export const list: Handler = ({ project: { store }, options, say, json }) => {
  const jobs = runningJobs(store);
  if (options.json) return json(jobs.map((job) => ({ ...job, started: new Date(job.started).toISOString() })));
  if (jobs.length === 0) say(words.noJobs);
  for (const job of jobs) say(words.jobLine(job));
};

export const stop: Handler = async ({ args: [id = ''], project: { store }, say }) => {
  const isRunning = () => runningJobs(store).some((job) => job.id === id);
  if (!askJobToStop(store, id)) throw new Problem('not_found', words.noSuchJob(id));
  const deadline = performance.now() + PATIENCE_MS;
  while (isRunning()) {
    if (performance.now() > deadline) throw new Problem('timeout', words.stopNotSeen(id));
    await pause(20);
  }
  say(words.ended(id, true));
};
