import * as z from 'zod';
import { policySchema } from './schema.ts';

type Node = z.core.JSONSchema.JSONSchema;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Lists the shorter spellings that the parser takes before it checks, and that zod therefore cannot describe. */
function shorthandsOf(node: Node, key: string): Node[] {
  if (node.type === 'array' && isNode(node.items)) {
    // One entry in place of a list is accepted too, but spelling that out would double the schema.
    const isSmall = !JSON.stringify(node.items).includes('"properties"');
    return [...(isSmall ? [node.items] : []), { type: 'null' }];
  }
  if (key === 'sandbox') return [{ const: false }];
  if (node.properties?.command && node.properties.network) return [{ type: 'string' }];
  const names = (node.oneOf ?? []).flatMap(({ properties }) =>
    isNode(properties?.name) ? [properties.name.const ?? null] : [],
  );
  return names.length > 0 ? [{ enum: names }] : [];
}

function widened(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => widened(item));
  if (!isNode(value) || key === 'default') return value;
  const node: Node = Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, widened(inner, name)]));
  const shorthands = shorthandsOf(node, key);
  if (shorthands.length === 0) return node;
  const { description, ...usual } = node;
  return { description, anyOf: [usual, ...shorthands] };
}

/** Makes the schema for editors. The parser checks more: patterns, and names that refer to each other. */
export function policyJsonSchema(): unknown {
  return widened({ title: 'Duckgate policy', ...z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' }) });
}
