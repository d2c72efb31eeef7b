import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { every, tryOwnTools } from './own-tools.ts';
import { connected } from './session.ts';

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
  const { reckless } = CLIENTS[name];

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
