import * as z from 'zod';
import { badRegex } from '../messages/upstream.ts';
import { complain, section } from './fields.ts';

// A validator ignores a keyword that it does not know, so one typing mistake would let every argument through.
// An entry's `arguments` may therefore use only the keywords below, each with the right kind of value.

function keywords(): z.ZodType {
  const nested = z.lazy(() => schema);
  const nestedOrFlag = z.preprocess((value) => (typeof value === 'boolean' ? {} : value), nested);
  const several = z.array(nestedOrFlag).min(1);
  const count = z.int().min(0);
  const typeName = z.enum(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
  const regex = z.string().check((context) => {
    try {
      new RegExp(context.value, 'u');
    } catch {
      complain(context, badRegex(context.value));
    }
  });
  const schema: z.ZodType = section({
    type: z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(typeName).min(1)),
    const: z.unknown(),
    enum: z.array(z.unknown()).min(1),
    pattern: regex,
    format: z.enum(['date', 'time', 'date-time', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uri', 'uuid']),
    minLength: count,
    maxLength: count,
    minimum: z.number(),
    maximum: z.number(),
    exclusiveMinimum: z.number(),
    exclusiveMaximum: z.number(),
    multipleOf: z.number().positive(),
    items: nestedOrFlag,
    prefixItems: several,
    contains: nestedOrFlag,
    minItems: count,
    maxItems: count,
    uniqueItems: z.boolean(),
    properties: z.record(z.string(), nestedOrFlag),
    patternProperties: z.record(regex, nestedOrFlag),
    additionalProperties: nestedOrFlag,
    propertyNames: nestedOrFlag,
    required: z.array(z.string()),
    dependentRequired: z.record(z.string(), z.array(z.string())),
    minProperties: count,
    maxProperties: count,
    allOf: several,
    anyOf: several,
    oneOf: several,
    not: nestedOrFlag,
    if: nestedOrFlag,
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema names it so
    then: nestedOrFlag,
    else: nestedOrFlag,
    title: z.string(),
    description: z.string(),
    $comment: z.string(),
    $schema: z.string().regex(/^https?:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/),
  }).partial();
  return schema;
}

let known: z.ZodType | undefined;

/** Checks the JSON Schema that an entry gives for a tool's arguments. */
export const argumentsSchema = z.record(z.string(), z.unknown()).check((context) => {
  // Builds the validator on first use: most policies have no such entry, and every start parses one.
  known ??= keywords();
  const issues = known.safeParse(context.value, { reportInput: true, jitless: true }).error?.issues ?? [];
  context.issues.push(...(issues as z.core.$ZodRawIssue[]));
});
