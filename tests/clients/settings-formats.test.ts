import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { json } from '../../src/clients/settings/json.ts';
import { holds, merge, undo } from '../../src/clients/settings/merge.ts';
import { toml } from '../../src/clients/settings/toml.ts';

function roundTrip(format, text, settings) {
  const merged = merge(format, { text, steps: [] }, settings);
  const data = format.parse(merged.text);
  expect(settings.filter((setting) => !holds(data, setting))).toEqual([]);
  expect(merge(format, merged, settings)).toEqual(merged);
  return { merged: merged.text, undone: undo(format, merged.text, merged.steps) };
}

describe('JSON with comments', () => {
  const settings = [
    { path: ['tools', 'deny'], item: 'Bash' },
    { path: ['tools', 'deny'], item: { nested: ['x'] } },
    { path: ['tools', '*'], value: 'deny', place: 'first' },
    { path: ['server', 'duckgate', 'args'], value: ['serve'] },
    { path: ['mode'], value: 'safe' },
  ];

  test.each([
    '{}\n',
    '{"mode":"wild"}',
    '{ "tools": { "deny": ["Bash", "Read"] } }\n',
    '{\n\t"tools": {\n\t\t"deny": [\n\t\t\t"Read" // secrets\n\t\t]\n\t} /* end */\n}\n',
    '// top\r\n{\r\n    "a": 1, // one\r\n    "tools": { // mine\r\n        "b": 2,\r\n    },\r\n}\r\n',
    '{\n  "tools": {\n    // nothing yet\n  },\n  "mode": { /* odd */ "a": 1 }\n}',
    '{\n  "tools": { "deny": [] },\n  "tools": { "deny": ["Read"] }\n}\n',
  ])('gives back every byte of %j', (text) => {
    expect(roundTrip(json, text, settings).undone).toBe(text);
  });

  test('keeps each comment and each value, however the file is laid out', () => {
    const gap = fc.constantFrom('', ' ', '\n', '\r\n  ', ' // note, }\n', '/* note, ] */');
    const tokens = '{ "a" : 1 , "tools" : { "deny" : [ "Read" , "x" ] , "b" : [ ] } , "server" : { } }'.split(' ');
    const layouts = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length });
    const notes = (text) => text.split('note').length;
    const property = fc.property(layouts, (gaps) => {
      const text = tokens.map((token, index) => token + gaps[index]).join('');
      const { merged, undone } = roundTrip(json, text, settings);
      expect([notes(merged), notes(undone)]).toEqual([notes(text), notes(text)]);
      expect(json.parse(undone)).toEqual(json.parse(text));
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe('TOML', () => {
  const settings = [
    { path: ['sandbox_mode'], value: 'read-only' },
    { path: ['features', 'shell_tool'], value: false },
    { path: ['mcp_servers', 'duckgate', 'args'], value: ['C:\\a "b"', '日本語'] },
  ];

  test.each([
    '',
    '# only a comment\n',
    'model = "a#b" # mine',
    "sandbox_mode = 'workspace-write' # was handy\n\n[features]\nshell_tool = true # too\n\n[tui]\nx = 1\n",
    '[features]\r\nother = true\r\n\r\n[mcp_servers."a.b"]\r\nargs = [\r\n  "x", # why\r\n]\r\n',
    'features.other = true\nmcp_servers.db.command = "db"\n',
    'features = { other = true }\nmcp_servers = { db = { command = "db" } }\n',
    'notes = """\n[features]\nshell_tool = true\n"""\n\n[[list]]\nsandbox_mode = 1\n',
    '[features.deep]\nx = 1\n\n[mcp_servers]\ndb = { command = "db" }\n',
    '[mcp_servers.duckgate.env]\nA = "1"\n',
  ])('gives back every byte of %j', (text) => {
    const { merged, undone } = roundTrip(toml, text, settings);
    expect(merged.split('#').length).toBe(text.split('#').length);
    expect(undone).toBe(text);
  });

  test.each([
    ['#:schema ./schema.json\n# team settings\n', '\n[tui]\nx = 1\n'],
    ['#:schema ./schema.json\r\n', '# about tui\r\n[tui]\r\nx = 1\r\n'],
    ['', '# about tui\n[tui]\nx = 1\n'],
  ])('puts a first key below %j', (preamble, rest) => {
    const { merged, undone } = roundTrip(toml, preamble + rest, settings);
    expect(merged.indexOf('sandbox_mode')).toBe(preamble.length);
    expect(undone).toBe(preamble + rest);
  });
});
