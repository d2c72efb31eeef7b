import { describe, expect, test } from 'vitest';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { every, tryOwnTools } from './own-tools.ts';
import { connected, SECRET, workplace } from './session.ts';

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
});
