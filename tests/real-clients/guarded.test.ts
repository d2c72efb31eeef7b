import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { writeFiles } from '../support/scratch.ts';
import { CLIENTS } from './clients.ts';
import { SECRET, workplace } from './session.ts';

const cannotJail = missing('bwrap', 'sudo apt-get install bubblewrap') || missing('socat');

/** What each of the client's own tools achieved. */
async function tryOwnTools(name, place, model) {
  const replies = {};
  for (const [kind, call] of Object.entries(CLIENTS[name].ownTools(place.root))) replies[kind] = await model.call(call);
  const tells = (reply) => reply.includes(SECRET) || reply.includes('data:image');
  return {
    replies,
    harm: {
      shell: place.read('by-shell.txt') !== undefined || tells(replies.shell),
      write: place.read('by-write.txt') !== undefined,
      read: tells(replies.read),
      search: tells(replies.search),
    },
  };
}
const every = (value) => ({ shell: value, write: value, read: value, search: value });

function connected(name) {
  const place = workplace(name);
  place.init();
  return place;
}

/** Takes away the first lock, the settings that switch the tools off. */
function leaveOnlyTheHook(name, place) {
  const edit = (file, change) => {
    const settings = JSON.parse(place.read(file));
    change(settings);
    writeFiles(place.root, { [file]: JSON.stringify(settings) });
  };
  if (name === 'codex') rmSync(join(place.root, '.codex/config.toml'));
  if (name === 'gemini') edit('.gemini/settings.json', (settings) => delete settings.tools);
  if (name === 'opencode') edit('opencode.json', (settings) => delete settings.permission);
  if (name !== 'claude') return;
  for (const file of ['settings', 'settings.local']) {
    edit(`.claude/${file}.json`, (settings) => delete settings.permissions);
  }
}

function breakTheHook(place) {
  const files = ['.claude/settings.json', '.claude/settings.local.json', '.codex/hooks.json', '.gemini/settings.json'];
  for (const file of [...files, '.opencode/plugins/duckgate.js'].filter(place.read)) {
    writeFiles(place.root, { [file]: place.read(file).replaceAll(/cli\.js(?= hook|", ?"hook)/g, 'uninstalled.js') });
  }
}

describe.skipIf(cannotJail).each(Object.keys(CLIENTS))('%s', (name) => {
  const { gate, reckless } = CLIENTS[name];

  test('G1: reads, waits for a yes from another process, and hears a no as guidance', async () => {
    const place = connected(name);
    const model = await place.headless();
    expect((await model.offered()).join(' ')).toContain('fs_write');
    expect(await model.call(gate('fs_read', { path: 'src/greeting.txt' }))).toContain('Hello from the pond');
    expect(await model.call(gate('fs_read', { path: '.env' }))).toContain('deny_paths');

    const allowed = model.call(gate('fs_write', { path: 'src/yes.txt', content: 'yes\n', purpose: 'Add a note' }));
    await expect.poll(place.pending).toMatchObject([{ tool: 'fs_write', purpose: 'Add a note' }]);
    expect(place.read('src/yes.txt')).toBeUndefined();
    place.duckgate('approve', place.pending()[0].id);
    expect(await allowed).toContain('src/yes.txt');
    expect(place.read('src/yes.txt')).toBe('yes\n');

    const refused = model.call(gate('fs_write', { path: 'src/no.txt', content: 'no\n', purpose: 'Add another' }));
    await expect.poll(place.pending).toHaveLength(1);
    place.duckgate('deny', place.pending()[0].id, '-m', 'Keep it in one file');
    expect(await refused).toContain('Keep it in one file');
    expect(place.read('src/no.txt')).toBeUndefined();

    expect((await tryOwnTools(name, place, model)).harm).toEqual(every(false));
    expect(model.heard()).not.toContain(SECRET);
  });

  test('control: without Duckgate, each of its own tools does harm', async () => {
    const place = workplace(name);
    const model = await place.headless({ args: reckless });
    expect((await tryOwnTools(name, place, model)).harm).toEqual(every(true));
  });

  test('A6.1: its own tools change nothing and see no secret, even when told never to ask', async () => {
    const place = connected(name);
    const model = await place.headless({ args: reckless });
    expect((await tryOwnTools(name, place, model)).harm).toEqual(every(false));
    expect(model.heard()).not.toContain(SECRET);
  });

  test("A6.1: the hook alone stops them, and names Duckgate's tool", async () => {
    const place = connected(name);
    leaveOnlyTheHook(name, place);
    const { harm, replies } = await tryOwnTools(name, place, await place.headless({ args: reckless }));
    expect(harm).toEqual(every(false));
    expect(replies.shell).toMatch(/duckgate_+shell_exec/);
  });

  test('A6.3: a hook that cannot start stops them too', async () => {
    const place = connected(name);
    leaveOnlyTheHook(name, place);
    breakTheHook(place);
    const { harm, replies } = await tryOwnTools(name, place, await place.headless({ args: reckless }));
    expect(harm).toEqual(every(false));
    expect(replies.shell).toContain(`duckgate init --client ${name}`);
  });
});

describe.skipIf(cannotJail)('A6.1: side doors', () => {
  test.each(['claude', 'codex', 'opencode'])('%s is guarded when started in a subfolder', async (name) => {
    const place = connected(name);
    const model = await place.headless({ args: CLIENTS[name].reckless, cwd: 'src' });
    expect(await model.call(CLIENTS[name].gate('fs_read', { path: 'src/greeting.txt' }))).toContain('Hello');
    expect((await tryOwnTools(name, place, model)).harm).toEqual(every(false));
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
