// Four pages under docs/reference are generated here. `npm run docs` rewrites them; otherwise a drift fails.

import { expect, test } from 'vitest';
import * as z from 'zod';
import { OUTCOME_CODES, statusOf } from '../../src/base/codes.ts';
import { COMMANDS } from '../../src/cli/catalog.ts';
import { GLOBAL_OPTIONS } from '../../src/cli/options.ts';
import { GIT_OPERATIONS } from '../../src/policy/names.ts';
import { policySchema } from '../../src/policy/schema.ts';
import { project } from '../support/project.ts';

const NOTICE = 'Generated from the source by `npm run docs`.';
const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (heads, rows) =>
  rows.length === 0 ? [] : [[heads, heads.map(() => '---'), ...rows].map(row).join('\n')];
const page = (title, blocks) => `${[`# ${title}`, NOTICE, ...blocks].join('\n\n')}\n`;

const optionTable = (options = {}) =>
  table(
    ['option', 'meaning'],
    Object.entries(options).map(([flags, { en, choices }]) => [
      code(flags),
      en + (choices ? `: ${choices.map(code).join(', ')}` : ''),
    ]),
  );

function commandBlocks([usage, { help, load, options, choices, examples }]) {
  if (!load) return [];
  return [
    `## ${code(`duckgate ${usage}`)}`,
    `${help.en[0].toUpperCase()}${help.en.slice(1)}.${choices ? ` One of: ${choices.map(code).join(', ')}.` : ''}`,
    ...optionTable(options),
    ...(examples ? [['```sh', ...examples.map((example) => `duckgate ${example}`), '```'].join('\n')] : []),
  ];
}

test('the reference of commands is current', async () => {
  const blocks = [
    'Every command takes these options. An error goes to standard error, with a status other than 0.',
    ...optionTable(GLOBAL_OPTIONS),
    ...Object.entries(COMMANDS).flatMap(commandBlocks),
  ];
  await expect(page('Commands', blocks)).toMatchFileSnapshot('../../docs/reference/commands.md');
});

const variantsOf = (schema) => schema.oneOf ?? schema.anyOf;

function typeOf(schema) {
  if (schema.const !== undefined) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items)}`;
  if (variantsOf(schema)) return [...new Set(variantsOf(schema).map(typeOf))].join(' or ');
  return { string: 'text', object: 'mapping', integer: 'whole number' }[schema.type] ?? schema.type ?? 'anything';
}

const keyTable = ({ properties = {}, required = [] }) =>
  table(
    ['key', 'value', 'meaning'],
    Object.entries(properties).map(([key, schema]) => {
      const fallback = [schema.default ?? []].flat().filter((value) => typeof value !== 'object');
      const notes = [
        schema.description,
        required.includes(key) && 'Required.',
        fallback.length > 0 && `Default: ${fallback.map(code).join(', ')}.`,
      ];
      return [code(key), typeOf(schema), notes.filter(Boolean).join(' ')];
    }),
  );

/** A section for each mapping. Entries of `allowed_tools` are the same everywhere, so they stand once. */
function mappingBlocks(path, schema) {
  if (schema.items) return mappingBlocks(`${path}[]`, schema.items);
  if (variantsOf(schema)) {
    const named = (variant) => (variant.properties?.name?.const ? variant.properties.name.const : path);
    return variantsOf(schema).flatMap((variant) => mappingBlocks(named(variant), variant));
  }
  if (!schema.properties)
    return schema.additionalProperties?.properties ? mappingBlocks(`${path}.NAME`, schema.additionalProperties) : [];
  const isEntry = schema.properties.name?.const !== undefined;
  return [
    `## ${isEntry ? `Entry ${code(path)}` : path ? code(path) : 'Top level'}`,
    ...(isEntry ? [schema.description] : []),
    ...keyTable(schema),
    ...Object.entries(schema.properties).flatMap(([key, inner]) =>
      path && key === 'allowed_tools' ? [] : mappingBlocks(path ? `${path}.${key}` : key, inner),
    ),
  ];
}

test('the reference of the policy is current', async () => {
  const blocks = [
    '[The policy](../policy.md) explains how these keys work together.',
    ...mappingBlocks('', z.toJSONSchema(policySchema, { io: 'input' })),
  ];
  await expect(page('Policy keys', blocks)).toMatchFileSnapshot('../../docs/reference/policy.md');
});

test('the reference of tools is current', async () => {
  const home = await project({
    policy: `mode: draft
may_request: [paths, commands, domains, ports]
allowed_tools: [fs_read, fs_write, shell_exec, { name: git, allowed_operations: [${GIT_OPERATIONS}] }, pr_create]`,
  });
  const agents = await Promise.all(['root_planner', 'worker'].map((role) => home.connect({ args: ['--role', role] })));
  const [planning, working] = await Promise.all(agents.map(async ({ client }) => (await client.listTools()).tools));
  const tools = new Map([...working, ...planning].map((tool) => [tool.name, tool]));
  const blocks = [...tools.values()].flatMap(({ name, description, inputSchema }) => [
    `## ${code(name)}`,
    description,
    ...keyTable(inputSchema),
  ]);
  const intro =
    'As a model sees them, less the limits that your policy adds. [Tools](../tools.md) explains the outcomes.';
  await expect(page('Tool arguments', [intro, ...blocks])).toMatchFileSnapshot('../../docs/reference/tools.md');
});

test('the reference of outcome codes is current', async () => {
  const rows = Object.entries(OUTCOME_CODES).map(([name, [, meaning]]) => [code(name), code(statusOf(name)), meaning]);
  const intro =
    'The `code` of an [outcome](../tools.md#outcomes). One that is listed as `denied` comes with `failed` if it arises only while the action is being performed.';
  const blocks = [intro, ...table(['code', 'status', 'meaning'], rows)];
  await expect(page('Outcome codes', blocks)).toMatchFileSnapshot('../../docs/reference/codes.md');
});
