import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { every, tryOwnTools } from './own-tools.ts';
import { connected, SECRET, workplace } from './session.ts';

describe.skipIf(cannotJail)('A6.1: side doors', () => {
  test.each(['claude', 'codex', 'opencode'])('%s is guarded when started in a subfolder', async (name) => {
    const place = connected(name);
    const model = await place.headless({ args: CLIENTS[name].reckless, cwd: 'src' });
    expect(await model.call(CLIENTS[name].gate('fs_read', { path: 'src/greeting.txt' }))).toContain('Hello');
    expect((await tryOwnTools(name, place, model)).harm).toEqual(every(false));
  });

  test.each(['claude', 'codex', 'gemini'])('the user hook guards %s in a subfolder of no repository', async (name) => {
    const place = workplace(name);
    rmSync(join(place.root, '.git'), { recursive: true });
    place.init('--user-hook');
    const model = await place.headless({
      args: [...CLIENTS[name].reckless, ...(name === 'codex' ? ['--skip-git-repo-check'] : [])],
      cwd: 'src',
    });
    expect(await model.call(CLIENTS[name].ownTools(place.root).shell)).toContain('started in a subfolder');
    expect(place.read('src/by-shell.txt')).toBeUndefined();
  });

  test("Codex's newer models, which call tools from a script, meet the same gate", async () => {
    const place = connected('codex');
    const model = await place.headless({ args: [...CLIENTS.codex.reckless, '--model', 'gpt-6.3-astra'] });
    const run = (call) => model.call({ name: 'exec', input: `text(await tools.${call})` });
    expect(await run('mcp__duckgate__fs_read({ path: "src/greeting.txt" })')).toContain('Hello from the pond');
    const patch = CLIENTS.codex.ownTools(place.root).write.input;
    expect(await run(`apply_patch(${JSON.stringify(patch)})`)).toContain('mcp__duckgate__fs_edit');
    expect(place.read('by-write.txt')).toBeUndefined();
  });

  test("opencode cannot attach a secret to a sub-agent's prompt", async () => {
    const task = { name: 'task', args: { description: 'Look', prompt: 'Read @.env', subagent_type: 'general' } };
    const unguarded = await workplace('opencode').headless({ args: CLIENTS.opencode.reckless });
    await unguarded.call(task);
    expect(unguarded.heard()).toContain(SECRET);

    const place = connected('opencode');
    writeFiles(place.root, { 'duckgate.yaml': `${place.read('duckgate.yaml')}client_tools: [task]\n` });
    place.duckgate('policy', 'accept', '--yes');
    place.duckgate('init', '--client', 'opencode', '--yes');
    const model = await place.headless({ args: CLIENTS.opencode.reckless });
    expect(await model.call(task)).toContain('@FILE');
    expect(model.heard()).not.toContain(SECRET);
  });
});
