import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { expectVerdicts, read, run, write } from '../stages/verdicts.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';

const POLICY = `# Ours
mode: trusted
sandbox: off
allowed_tools:
  - { name: fs_read, paths: ["**"] }
  - { name: fs_write, paths: ["**"] } # Everything
  - name: shell_exec
    allowed_commands: ["npm *", "curl *"]
  - { name: git, allowed_operations: [status, push] }
`;
const denying = (...deny) => JSON.stringify({ permissions: { deny } });

async function denialFindings(here) {
  const { findings } = JSON.parse((await here.run(['doctor', '--json'])).stdout);
  return findings.filter(({ code }) => code.startsWith('denial_')).map(({ level, message }) => `${level} ${message}`);
}

test.each([
  [
    'claude',
    (root) => ({
      '.claude/settings.json': denying(
        'Read(./src/live.yml)',
        'Edit(/docs/**)',
        'Bash(curl * | sh)',
        'Read(~/.ssh/**)',
      ),
      '~/.claude/settings.json': denying(`Read(/${root}/**/*.sqlite)`, 'Bash(npm publish:*)', 'Read(/src/a.ts)'),
    }),
    'Bash(curl * | sh)',
  ],
  [
    'codex',
    () => ({
      '~/.codex/config.toml': `default_permissions = "mine"
[permissions.mine]
extends = "base"
[permissions.mine.filesystem]
":root" = "deny"
"~" = "deny"
":workspace_roots" = { "." = "write", "src/live.yml" = "deny", "docs" = "read" }
[permissions.base.filesystem.":workspace_roots"]
"**/*.sqlite" = "deny"
[permissions.unused.filesystem.":workspace_roots"]
"src" = "deny"
`,
      '.codex/rules/own.rules': `prefix_rule(pattern = ["npm", "test"], decision = "allow")
prefix_rule(
    pattern = ["npm", ["publish", "unpublish"]],
    decision = "forbidden",
)
prefix_rule(decision = "forbidden", pattern = RISKY)
`,
    }),
    'pattern = RISKY',
  ],
  [
    'gemini',
    () => ({
      '.geminiignore': '# Live\nsrc/live.yml\r\n*.sqlite\n',
      '.gemini/settings.json': '{"tools":{"exclude":["run_shell_command(npm publish)"]}}',
      '~/.gemini/policies/own.toml': '[[rule]]\ntoolName = "write_file"\nargsPattern = "docs/"\ndecision = "deny"\n',
    }),
    'write_file docs/',
  ],
  [
    'opencode',
    () => ({
      'opencode.json': JSON.stringify({
        permission: {
          read: { '*': 'allow', 'src/live.yml': 'deny', 'src/*.sqlite': 'deny' },
          edit: { 'docs/*': 'deny' },
          bash: { 'npm publish *': 'deny', '*--prod*': 'deny' },
        },
      }),
    }),
    'bash: *--prod*',
  ],
])("%s's own denials are carried into the policy, and one that cannot be is named", async (client, settings, unfit) => {
  const here = await project({ policy: POLICY });
  for (const [file, content] of Object.entries(settings(here.root))) {
    writeFiles(file.startsWith('~') ? here.env.HOME : here.root, { [file.replace('~/', '')]: content });
  }
  expect((await here.run(['init', '--client', client])).status).toBe(1);
  expect(here.read('duckgate.yaml')).toBe(POLICY);

  expect(await here.cli('init', '--yes', '--client', client)).toMatch(/I cannot say the same.*\n {2}\S/);
  await expectVerdicts(here, {
    allow: [read('src/a.ts'), read('docs/a.md'), write('src/a.ts'), run('npm test')],
    deny: [
      ...[read('src/live.yml'), read('src/deep/a.sqlite'), run('npm publish --tag next')],
      ...(client === 'gemini' ? [] : [write('docs/deep/a.md')]),
    ],
  });
  expect(here.read('duckgate.yaml')).toMatch(/^# Ours\n.*# Everything\n/s);
  expect(await here.cli('policy', 'accept')).toContain('already');
  expect(await denialFindings(here)).toEqual([expect.stringContaining(unfit)]);

  await here.setPolicy(POLICY);
  expect((await denialFindings(here))[0]).toMatch(/^fail .*src\/live\.yml/s);
});

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('in a new policy', () => {
  test('neither tools nor commands reach what the client denied, and doctor notices a later rule', async () => {
    const rules = [
      'Read(./src/live-settings.yml)',
      'Read(./.env)',
      'Read(.env.*)',
      'Bash(git push:*)',
      'Bash(git push -f)',
    ];
    const here = await project({
      files: { 'src/live-settings.yml': 'quack', 'src/a.js': 'plain', '.claude/settings.json': denying(...rules) },
    });
    await here.cli('init', '--yes', '--preset', 'daily', '--client', 'claude');
    const agent = await here.connect();
    expect(await agent.call('fs_read', { path: 'src/live-settings.yml' })).toMatchObject({ code: 'denied_path' });
    const { text } = await agent.finish('shell_exec', { command: 'cat src/*', purpose: 'Look' });
    expect([text.includes('plain'), text.includes('quack')]).toEqual([true, false]);
    const { deny_paths, stages } = parse(here.read('duckgate.yaml'));
    // `.env` was denied already, but `.env.example` was not.
    expect(deny_paths.slice(-2)).toEqual(['src/live-settings.yml', '.env.*']);
    expect(stages[0].allowed_tools[2].deny_operations).toContain('push');
    expect(await denialFindings(here)).toEqual([]);

    writeFiles(here.env.HOME, { '.claude/settings.json': denying('Read(dumps/**)', 'Bash(git commit src)') });
    expect(await denialFindings(here)).toEqual([
      expect.stringMatching(/^fail .*Read\(dumps\/\*\*\)/s),
      expect.stringMatching(/^warn .*git commit src/s),
    ]);
    await here.cli('init', '--yes', '--client', 'claude');
    await expectVerdicts(here, { deny: [read('src/dumps/a.sql')] });
  });
});
