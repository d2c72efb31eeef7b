import * as z from 'zod';
import { LANGUAGES } from '../base/text.ts';
import * as say from '../messages/policy.ts';
import { badUrl, nameCollides, strayKey } from '../messages/upstream.ts';
import { argumentsSchema } from './arguments-schema.ts';
import {
  amount,
  choice,
  commandLine,
  commandPattern,
  complain,
  deniedCommand,
  domains,
  duration,
  envFile,
  identifier,
  list,
  memory,
  pathPatterns,
  ports,
  section,
  variableName,
} from './fields.ts';
import { ACCESS_KINDS, GIT_OPERATIONS, MODES } from './names.ts';
import { upstreamToolName } from './upstream-names.ts';

// The descriptions are the reference: the docs and the JSON Schema for editors are generated from them.

const ask = choice(['always', 'never'])
  .optional()
  .describe('Overrides the mode for this entry. `strict` ignores `never`; no grant covers `always`.');

const pathKeys = {
  paths: pathPatterns.optional().describe('What is allowed, as patterns from the project root.'),
  allow_paths: pathPatterns.optional().describe('A synonym of `paths`.'),
  deny_paths: pathPatterns.optional().describe('What is denied, as .gitignore patterns.'),
  except_paths: pathPatterns.optional().describe("Exceptions to this entry's `deny_paths`."),
  ask,
};

const readEntry = section({ name: z.literal('fs_read'), ...pathKeys }).describe(
  'Gives `fs_read`, `fs_list` and `fs_search`.',
);

const writeEntry = section({
  name: z.literal('fs_write'),
  ...pathKeys,
  max_files: amount.optional().describe('How many distinct files one task may change.'),
  max_lines_per_file: amount.optional().describe('How many lines one task may add to, or remove from, one file.'),
}).describe('Gives `fs_write`, `fs_edit`, `fs_move`, `fs_delete` and `fs_batch`.');

const commandRule = z.preprocess(
  (value) => (typeof value === 'string' || typeof value === 'boolean' ? { command: String(value) } : value),
  section({
    command: commandPattern.describe('Exact words. A final `*` allows further words; `*` alone allows any bash.'),
    ask,
    network: z.boolean().optional().describe('Lets this command use the whole network.'),
    domains: domains.optional().describe('More hosts that this command may reach.'),
    write_paths: pathPatterns.optional().describe('More files that this command may change, denied or not.'),
    output_paths: pathPatterns.optional().describe('More build output that this command may keep, outside a draft.'),
  }),
);

const shellEntry = section({
  name: z.literal('shell_exec'),
  allowed_commands: list(commandRule).optional().describe('Each is a command, or a mapping with more settings.'),
  deny_commands: list(deniedCommand).optional().describe('Words and flags that stop a command, in any order.'),
  read_project: z.boolean().optional().describe('Commands see every file that git does not ignore, unless denied.'),
  read_paths: pathPatterns.optional().describe('More that commands see.'),
  except_paths: pathPatterns.optional().describe('Denied paths that commands may still read.'),
  output_paths: pathPatterns.optional().describe('Git-ignored build output. Outside a draft, it is kept unasked.'),
  toolchain_paths: list(z.string().min(1)).optional().describe('More folders of the machine to mount read-only.'),
  env: list(variableName).optional().describe('Variables that are passed in, and that a command line may set.'),
  env_files: list(envFile).optional().describe('`.env` files that commands get, with stand-ins for secret values.'),
  registry_logins: z.boolean().optional().describe('Downloads get the logins in `.npmrc`, which commands never see.'),
  git_history: z
    .boolean()
    .optional()
    .describe('Commands get the real history, without denied content, and may be git commands that stay local.'),
  domains: domains
    .optional()
    .describe(
      'Hosts that every command may reach, on ports 80 and 443 or as `host:port`. `*.example.com` covers subdomains.',
    ),
  local_ports: ports.optional().describe("Ports on the person's loopback that commands may reach."),
  publish_ports: ports.optional().describe("A job's ports that the person may open, on loopback."),
  max_processes: z
    .int()
    .min(1)
    .optional()
    .describe('The most processes and threads of one command. The default is 4096.'),
  max_memory: memory
    .optional()
    .describe("A command's memory, such as 8GB. The default, and the most, is three quarters of the machine's."),
  timeout: duration.optional().describe('How long a command may run. The default is 10m.'),
  ask,
}).describe('Gives `shell_exec`.');

// The git tool cannot spell these. Denying one stops that git command in a draft; no push is ever forced.
const OTHER_OPERATIONS = [
  ...['push --force', 'push -f', 'push --force-with-lease', 'push --mirror', 'push --delete', 'force-push'],
  ...['rebase', 'reset', 'reset --hard', 'clean', 'pull', 'stash', 'tag', 'cherry-pick', 'filter-branch'],
  ...['commit --amend', 'branch -d'],
];

const gitEntry = section({
  name: z.literal('git'),
  allowed_operations: list(choice(GIT_OPERATIONS)).optional().describe('What the tool may do.'),
  deny_operations: list(choice([...GIT_OPERATIONS, ...OTHER_OPERATIONS]))
    .optional()
    .describe('What it may not do, whatever another entry allows.'),
  // With its items commented out, the key must not switch the default protection off.
  protected_branches: z
    .preprocess((value) => value ?? undefined, pathPatterns.optional())
    .optional()
    .describe("Branches that take no commit, merge or push. The default is `main`, `master` and the remote's default."),
  hooks: choice(['skip', 'confined', 'run'])
    .optional()
    .describe(
      "`confined`, the default, runs a draft's commit hooks in the sandbox. `run` adds the other hooks, unconfined.",
    ),
  ask,
}).describe('Gives `git`.');

const pullRequestEntry = section({ name: z.literal('pr_create'), ask }).describe('Gives `pr_create`.');

const mcpEntry = section({
  name: z.literal('mcp'),
  server: identifier.describe('A name under `servers`.'),
  tools: list(z.string().min(1)).describe("The server's tools that exist for this role."),
  risk: choice(['low', 'high']).optional().describe('The default is `high`, whatever the server claims.'),
  arguments: argumentsSchema.optional().describe('A JSON Schema that the arguments must fit too.'),
  ask,
}).describe("Gives another MCP server's tools, as `SERVER__TOOL`.");

const entry = z.preprocess(
  (value) => (typeof value === 'string' ? { name: value } : value),
  z
    .discriminatedUnion('name', [readEntry, writeEntry, shellEntry, gitEntry, pullRequestEntry, mcpEntry])
    .check((context) => {
      if ('paths' in context.value && 'allow_paths' in context.value)
        complain(context, say.pathsTwice, ['allow_paths']);
    }),
);
const entries = list(entry);

// YAML reads `8080` and `true` as a number and a flag. To a program they are words like any other.
const word = z.preprocess(
  (value) => (['number', 'boolean'].includes(typeof value) ? String(value) : value),
  z.string(),
);
const strings = z.record(z.string(), word);

function checkEndpoint(context: z.core.ParsePayload<{ url?: string; [key: string]: unknown }>): void {
  const { command, url } = context.value;
  if (!command === !url) complain(context, say.commandOrUrl);
  if (url && !/^(https?:\/\/.|\$\{)/i.test(url)) complain(context, badUrl, ['url']);
  for (const [key, needs] of Object.entries({ args: 'command', env: 'command', headers: 'url' })) {
    const isUsed = Object.keys(context.value[key] ?? {}).length > 0;
    if (isUsed && !context.value[needs]) complain(context, strayKey(key, needs), [key]);
  }
}

const server = section({
  command: z.string().min(1).optional().describe('The program of a stdio server.'),
  args: list(word).optional().describe('Its arguments.'),
  env: strings.optional().describe("Its environment. `${VAR}` takes a value from Duckgate's own."),
  url: z.string().min(1).optional().describe('The address of an HTTP server.'),
  headers: strings.optional().describe('Headers to send to it. `${VAR}` works here too.'),
  timeout: duration.optional().describe('How long it may be silent on a call. The default is 2m.'),
}).check(checkEndpoint);

const notify = section({
  command: z.string().min(1).optional().describe('A program to run, with no shell. The text is its last argument.'),
  args: list(word).optional().describe('Its arguments before the text.'),
  env: strings.optional().describe("Its environment. `${VAR}` takes a value from Duckgate's own."),
  url: z.string().min(1).optional().describe('A webhook to post JSON to. `${VAR}` works here too.'),
  headers: strings.optional().describe('Headers to send to it.'),
  after: duration.prefault('30s').describe('How long a request waits unseen before this is called.'),
}).check(checkEndpoint);

const rate = {
  runs: z.int().min(1).describe('How many of the latest runs count, and must exist.'),
  pass_rate: z.number().min(0).max(1).describe('The share of them that must pass, from 0 to 1.'),
};
const stage = section({
  name: identifier.describe("The stage's name."),
  allowed_tools: entries.optional().describe("What it adds to the worker's tools."),
  unlock_when: section({
    days: z.number().min(0).optional().describe('Days spent in the stage before it.'),
    tests: section({ command: commandPattern.describe('The test command.'), ...rate })
      .optional()
      .describe('Test runs that the gate saw.'),
    ci: section(rate).optional().describe('CI results of commits made through the gate.'),
  })
    .optional()
    .describe('The evidence that `stage promote` asks for.'),
});

const approval = section({
  wait: duration.prefault('45s').describe('How long a call waits before it returns `pending`.'),
  expire: duration.prefault('30m').describe('How long a request stays open.'),
  remember_denials: duration.prefault('1h').describe('The least time for which a no is remembered.'),
  channels: list(choice(['client', 'inbox', 'hub']))
    .default(['client', 'inbox'])
    .describe('Where a person may answer. With `hub`, questions and their diffs leave the machine.'),
  notify: notify.optional().describe('A command or webhook, called once when a request has waited unseen.'),
});

const policyTest = section({
  tool: z.string().describe('The tool to call.'),
  args: z.record(z.string(), z.unknown()).optional().describe('Its arguments; `purpose` can be left out.'),
  expect: choice(['allow', 'ask', 'deny']).describe('The verdict that it must get.'),
  role: identifier.optional().describe('The default is `worker`.'),
  mode: choice(MODES).optional().describe("The default is the policy's."),
  stage: identifier.optional().describe('The default is the current one.'),
});

const orEmpty = <Schema extends z.ZodType>(schema: Schema) => z.preprocess((value) => value ?? {}, schema);

const shape = section({
  mode: choice(MODES)
    .default('standard')
    .describe('What is asked: everything, risky actions, one review of a draft, or nothing.'),
  language: choice(LANGUAGES).optional().describe('`--lang` wins; the default comes from the locale.'),
  deny_paths: pathPatterns.optional().describe('Denied for every tool and role.'),
  allow_paths: pathPatterns.optional().describe('Without `allowed_tools`: short for `fs_read` on these paths.'),
  allowed_tools: entries.optional().describe("The worker's tools."),
  may_request: list(choice(ACCESS_KINDS))
    .optional()
    .describe('What an agent may ask a person for with `request_access`, to widen a tool that it has.'),
  checks: list(commandLine).optional().describe('Command lines that run on a draft before its review.'),
  servers: orEmpty(z.record(identifier, server)).optional().describe('Other MCP servers to stand in front of.'),
  model_tools: list(z.string().min(1))
    .optional()
    .describe("Under `run`: the provider's own tools that a model may use, such as `web_search`, and `url_sources`."),
  client_tools: list(z.string().min(1)).optional().describe("A client's own tools that the hook lets through."),
  roles: orEmpty(z.record(identifier, orEmpty(section({ allowed_tools: entries.optional().describe('Its tools.') }))))
    .optional()
    .describe('More roles, or other tools for a built-in one.'),
  approval: orEmpty(approval).prefault({}).describe('How the person is asked.'),
  sandbox: z
    .preprocess((value) => (value === false ? 'off' : value), choice(['auto', 'required', 'off']))
    .default('auto')
    .describe('Whether commands must be confined.'),
  require_handoff: z.boolean().default(false).describe('Nothing is allowed outside a task that was handed off.'),
  stage: identifier.optional().describe('The current stage. The default is the first.'),
  stages: list(stage).optional().describe('Permissions that unlock step by step. Each adds to those before it.'),
  tests: list(policyTest).optional().describe('Verdicts that `duckgate policy test` checks.'),
});

export type PolicyData = z.output<typeof shape>;
export type ServerSettings = z.output<typeof server>;
export type ToolEntry = z.output<typeof entry>;
export type KeyPath = readonly PropertyKey[];

/** Lists every entry of the file, whatever its role or stage, with where it stands. */
export function allEntries(data: PolicyData): { at: KeyPath; entry: ToolEntry }[] {
  const owners = [
    { at: [], owner: data },
    ...Object.entries(data.roles ?? {}).map(([name, owner]) => ({ at: ['roles', name], owner })),
    ...(data.stages ?? []).map((owner, index) => ({ at: ['stages', index], owner })),
  ];
  return owners.flatMap(({ at, owner }) =>
    (owner.allowed_tools ?? []).map((entry, index) => ({ at: [...at, 'allowed_tools', index], entry })),
  );
}

/** Refuses a port that one role has under both port keys, as both need that number on the person's loopback. */
function checkPorts(context: z.core.ParsePayload<PolicyData>): void {
  const shells = allEntries(context.value).flatMap(({ at, entry }) =>
    entry.name === 'shell_exec' ? { ...entry, at, role: at[0] === 'roles' ? String(at[1]) : 'worker' } : [],
  );
  const local = new Set(shells.flatMap(({ role, local_ports = [] }) => local_ports.map((port) => `${role} ${port}`)));
  for (const { role, at, publish_ports = [] } of shells) {
    const twice = publish_ports.find((port) => local.has(`${role} ${port}`));
    if (twice) complain(context, say.portTwice(twice), [...at, 'publish_ports']);
  }
}

/** Checks a whole policy: the shape of each key, and that the names which refer to each other exist. */
export const policySchema = shape.check((context) => {
  const data = context.value;
  if (data.allow_paths && data.allowed_tools) complain(context, say.strayAllowPaths, ['allow_paths']);
  checkPorts(context);

  const stageNames = (data.stages ?? []).map(({ name }) => name);
  if (data.stage && !stageNames.includes(data.stage))
    complain(context, say.notDefined(data.stage, 'stages'), ['stage']);
  data.tests?.forEach(({ stage }, index) => {
    if (stage && !stageNames.includes(stage))
      complain(context, say.notDefined(stage, 'stages'), ['tests', index, 'stage']);
  });
  stageNames.forEach((name, index) => {
    if (stageNames.indexOf(name) < index) complain(context, say.stageTwice(name), ['stages', index]);
  });

  const toolsByName = new Map<string, string>();
  for (const { at, entry } of allEntries(data)) {
    if (entry.name !== 'mcp') continue;
    if (!Object.hasOwn(data.servers ?? {}, entry.server))
      complain(context, say.notDefined(entry.server, 'servers'), [...at, 'server']);
    for (const tool of entry.tools) {
      const [name, meant] = [upstreamToolName(entry.server, tool), `${entry.server}/${tool}`];
      if ((toolsByName.get(name) ?? meant) !== meant) complain(context, nameCollides(name), [...at, 'tools']);
      toolsByName.set(name, meant);
    }
  }
});
