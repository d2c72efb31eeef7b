import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { edit } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { CASES, LOGIN } from './cases.mjs';
import { noToolchains, workplace } from './world.ts';

/** Each name with its mode, and each file's hash. */
const contentsOf = (folder) =>
  execFileSync('sh', ['-c', "find . -printf '%p %m %l\\n' -type f -exec sha1sum {} + | sort"], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  }).split('\n');

describe.skipIf(noSandbox() || noToolchains())('under daily, as an ordinary user', () => {
  test.for(Object.keys(CASES))('%s goes as it does bare', { timeout: 600_000 }, async (name) => {
    const example = CASES[name];
    const { home, bare, connect } = await workplace(example);
    const before = contentsOf(home);
    const agent = await connect();
    const [path, text] = example.source;
    const change = (...args) => agent.succeeds(...edit(...args));

    await change(path, 'quack', 'honk');
    expect(await agent.passes(example.test)).toContain('honk one');
    const again = await agent.passes(example.test);
    expect(again).toContain('honk one');
    if (example.rebuilds) expect(again).not.toMatch(example.rebuilds);
    expect(agent.questions).toEqual([]);

    await (Array.isArray(example.add) ? change(...example.add) : agent.passes(example.add));
    await change(path, text('honk', ['one']), text('honk', ['one', 'two']));
    expect(await agent.passes(example.test)).toContain('honk one two');
    // The word is split, as the line itself can be found in the process list.
    const pattern = `${LOGIN.slice(0, 1)}[${LOGIN[1]}]${LOGIN.slice(2)}`;
    const seen = await agent.run(`env | grep '${pattern}'; grep -Rls '${pattern}' ~ ${home} /run/duckgate`);
    expect(seen.text).toContain('No output.');

    const landed = await agent.succeeds('submit', { summary: 'Use two' });
    expect(agent.questions.length, agent.questions.map(({ message }) => message).join('\n\n')).toBeLessThanOrEqual(2);
    expect(contentsOf(home)).toEqual(before);
    if (example.install) expect(landed).toContain(`I ran \`${example.install}`);
    if (example.personRuns) {
      expect(agent.questions.at(-1).message).toContain(`run \`${example.personRuns}\` yourself`);
      expect(landed).toContain(`the person runs \`${example.personRuns}\``);
      await bare(example.personRuns);
    }
    expect(await bare(example.test)).toContain('honk one two');
  });
});
