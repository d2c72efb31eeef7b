// Workers under one planner edit drafts, and the person lands, drops, discards and undoes. Each edit fills a slot of its
// own with a word of its own, so where that word stands now tells what became of the edit, without the records.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { readCalls } from '../../src/records/calls.ts';
import { answerDraft, lookAtDraft } from '../../src/review/by-person.ts';
import { discardDraft } from '../../src/review/discard.ts';
import { offerUndo } from '../../src/review/undo.ts';
import { draftEdits, draftedFiles } from '../../src/store/drafts.ts';
import { gateFor } from '../../src/tools/index.ts';
import { taskDiff, taskForest } from '../../src/web/api/tasks.ts';
import { edit } from '../core/support.ts';
import { gateOn } from '../drafts/in-process.ts';
import { draftPolicy } from '../drafts/support.ts';

const STEPS = 24;
const PATHS = ['src/a', 'src/b', 'src/deep/c'];
const slots = (path) => Array.from({ length: STEPS }, (_, index) => `${path} ${index}\nslot ${index}.\n-\n`).join('');
const step = fc.record({
  what: fc.constantFrom('edit', 'edit', 'edit', 'hand up', 'hand up', 'answer', 'answer', 'discard', 'undo'),
  who: fc.nat(1),
  path: fc.constantFrom(...PATHS),
  choices: fc.array(fc.constantFrom('land', 'land', 'drop', 'leave'), { minLength: 3, maxLength: 3 }),
});

const wordsIn = (content = '') => String(content).match(/word\d+/g) ?? [];
const sorted = (items) => [...new Set(items)].sort();

async function start() {
  const { root, opened } = gateOn(Object.fromEntries(PATHS.map((path) => [path, slots(path)])), draftPolicy());
  const gates = ['root_planner', 'sub_planner', 'worker', 'worker'].map((role) => gateFor(opened, { role }));
  async function handOff(from, to) {
    const outcome = from.call('handoff', { to: to.session.role, goal: 'A part', paths: ['src/**'] }, { wait: 60_000 });
    await expect.poll(() => openRequests(opened.store).length, { interval: 2 }).toBe(1);
    answerRequest(opened.store, openRequests(opened.store)[0].serial, { choice: 'yes' }, 'inbox');
    await to.call('task_accept', { id: (await outcome).task_id });
  }
  const [top, planner, ...workers] = gates;
  await handOff(top, planner);
  for (const worker of workers) await handOff(planner, worker);
  return { root, opened, gates, planner, workers, handOff };
}

/** `edits` have the fate that their words give them. */
function holdRecordsAgainst(opened, edits) {
  const told = new Map(readCalls(opened.store, { tool: 'fs_edit', limit: STEPS }).map(({ id, fates }) => [id, fates]));
  for (const { id, path, fate } of edits) expect(told.get(id)).toEqual([[path, [fate]]]);

  const tree = taskForest(opened, 10).find(({ children }) => children.length > 0);
  for (const node of [tree, ...tree.children]) {
    const own = edits.filter(({ task }) => node === tree || task === node.id);
    const having = (...fates) => own.filter(({ fate }) => fates.includes(fate));
    const paths = (...fates) => sorted(having(...fates).map(({ path }) => path));
    const places = node === tree ? { project: ['landed'], draft: ['waiting'] } : {};
    if (node !== tree) places[node.state === 'accepted' ? 'merged' : 'draft'] = ['landed', 'waiting'];
    for (const [place, fates] of Object.entries(places)) {
      const words = having(...fates).map(({ word }) => word);
      const { files = [], added = 0, removed = 0 } = node.changes.find((list) => list.place === place) ?? {};
      expect([files.map(({ path }) => path), added, removed]).toEqual([paths(...fates), words.length, words.length]);
      const diff = taskDiff(opened, node.id, place, false).previews.flatMap(({ body }) => body.match(/^\+.*/gm));
      expect(sorted(wordsIn(diff))).toEqual(sorted(words));
    }
    expect(node.fileCount).toBe(paths('landed', 'waiting').length);
    expect([node.dropped, node.discarded]).toEqual([paths('dropped'), paths('discarded')]);
    const remains = having('landed', 'waiting').length > 0;
    expect(node.undone).toBe(having('undone').length > 0 ? (remains ? 'some' : 'all') : undefined);
  }
}

test("in draft mode, each edit's fate and every task's figures agree with where the edits really are", async () => {
  const seen = new Set();
  const play = async (steps) => {
    const { root, opened, gates, planner, workers, handOff } = await start();
    const draft = planner.session.taskId;
    const edits = [];
    for (const [index, { what, who, path, choices }] of steps.entries()) {
      const [worker, task] = [workers[who], workers[who].session.taskId];
      const drafted = draftedFiles(opened.store, draft);
      if (what === 'edit') {
        const { id, status } = await worker.call(...edit(path, `slot ${index}.`, `word${index}`));
        expect(status).toBe('done');
        edits.push({ id, task, path, word: `word${index}` });
      } else if (what === 'hand up') {
        await worker.call('task_report', { summary: 'Done' });
        expect((await planner.call('task_review', { id: task, accept: true })).status).toBe('done');
        await handOff(planner, worker);
      } else if (what === 'answer' && drafted.length > 0) {
        const parts = Object.fromEntries(drafted.map((file) => [file, choices[PATHS.indexOf(file)]]));
        expect((await answerDraft(opened, await lookAtDraft(opened, draft), { choice: 'yes', parts })).failed).toBe(
          false,
        );
      } else if (what === 'discard' && drafted.length > 0) {
        await discardDraft(opened, draft, drafted.includes(path) ? [path] : undefined);
      } else if (what === 'undo') {
        const offer = await offerUndo(opened, {}).catch(({ code }) => void expect(code).toBe('nothing_to_undo'));
        await offer?.carryOut();
        if (offer?.draft) seen.add('restored');
      }

      const landed = PATHS.flatMap((file) => wordsIn(readFileSync(join(root, file))));
      const waiting = [draft, ...workers.map(({ session }) => session.taskId)]
        .flatMap((id) => draftEdits(opened.store, id))
        .flatMap(({ before, after }) => wordsIn(after.bytes).filter((word) => !wordsIn(before.bytes).includes(word)));
      for (const each of edits) {
        const stood = each.fate === 'landed' || each.fate === 'waiting';
        const lostAs = stood ? { answer: 'dropped', discard: 'discarded', undo: 'undone' }[what] : each.fate;
        each.fate = landed.includes(each.word) ? 'landed' : waiting.includes(each.word) ? 'waiting' : lostAs;
        seen.add(each.fate);
      }
      holdRecordsAgainst(opened, edits);
    }
    for (const gate of gates) await gate.close();
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 16, maxLength: STEPS }), play), {
    seed: 27,
    numRuns: 12,
    endOnFailure: true,
  });
  expect(sorted(seen)).toEqual(['discarded', 'dropped', 'landed', 'restored', 'undone', 'waiting']);
});
