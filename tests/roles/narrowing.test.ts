import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { openGate } from '../../src/index.ts';
import { scratch } from '../support/scratch.ts';

const FOLDERS = ['src', 'src/deep', 'docs', 'secrets'];
const COMMANDS = ['true', 'true now', 'pwd'];
const inFolders = (folders, folder) => folders.some((allowed) => `${folder}/`.startsWith(`${allowed}/`));

const link = fc.record({
  folders: fc.subarray(FOLDERS),
  commands: fc.option(fc.subarray(COMMANDS), { nil: undefined }),
  most: fc.option(fc.nat(4), { nil: undefined }),
});

test('G6 no chain of handoffs widens anything: what runs is just what the policy and every task allow', async () => {
  vi.stubEnv('DUCKGATE_STATE_DIR', scratch());
  let [written, refused] = [0, 0];

  const holds = async (policy, chain, choice) => {
    const patterns = ({ folders }) => folders.map((folder) => `${folder}/**`);
    const allowed_tools = [
      { name: 'fs_write', paths: patterns(policy), max_files: policy.most },
      { name: 'shell_exec', allowed_commands: policy.commands ?? [] },
    ];
    const root = scratch({ 'duckgate.yaml': stringify({ sandbox: 'off', deny_paths: ['secrets'], allowed_tools }) });
    // The most generous person there could be.
    const ask = ({ grant }) => ({ choice: grant ? choice : 'yes' });
    const roles = ['root_planner', ...(chain.length > 1 ? ['sub_planner'] : []), 'worker'];
    const gates = roles.map((role) => openGate({ root, role, trustPolicy: true, ask }));
    const worker = gates.at(-1);
    try {
      // A third link is the worker's own task, which renews the budget and nothing else.
      for (const [index, task] of chain.entries()) {
        const brief = { goal: 'Go', paths: patterns(task), commands: task.commands, max_files: task.most };
        const { task_id: id } = await gates[index].call('handoff', { to: roles[index + 1] ?? 'worker', ...brief });
        if (gates[index + 1]) expect((await gates[index + 1].call('task_accept', { id })).status).toBe('done');
      }

      const all = [{ commands: [], ...JSON.parse(JSON.stringify(policy)) }, ...chain];
      const budgets = chain.length === 3 ? [policy, chain[2]] : all;
      let left = Math.min(...budgets.map(({ most }) => most ?? 99));
      for (const folder of FOLDERS) {
        const allowed = folder !== 'secrets' && left > 0 && all.every(({ folders }) => inFolders(folders, folder));
        const { status } = await worker.call('fs_write', { path: `${folder}/a.txt`, content: 'a', purpose: 'Try' });
        expect(status, folder).toBe(allowed ? 'done' : 'denied');
        if (allowed) [left, written] = [left - 1, written + 1];
        else refused++;
      }
      for (const command of COMMANDS) {
        const allowed = all.every(({ commands }) => commands?.includes(command) ?? true);
        const { status, text } = await worker.call('shell_exec', { command, purpose: 'Try' });
        expect(status, text).toBe(allowed ? 'done' : 'denied');
      }
    } finally {
      await Promise.all(gates.map((gate) => gate.close()));
    }
  };

  const chains = fc.array(link, { minLength: 1, maxLength: 3 });
  await fc.assert(fc.asyncProperty(link, chains, fc.constantFrom('yes', 'grant'), holds), { seed: 6, numRuns: 80 });
  expect(Math.min(written, refused)).toBeGreaterThan(10);
});
