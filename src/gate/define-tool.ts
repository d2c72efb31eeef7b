import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import { badArguments } from '../messages/outcomes.ts';
import { section } from '../policy/fields.ts';
import { explainIssue } from '../policy/mistakes.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import type { Action, PrepareContext, Result } from './action.ts';
import type { ToolDescription } from './outcome.ts';
import type { Permit } from './permit.ts';
import type { PerformContext, Tool } from './tool.ts';

export const purpose = z
  .string()
  .trim()
  .min(1)
  .describe("Why, in one sentence, in the person's language. They read it when asked.");

type ArgumentsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface Declaration<Shape extends z.ZodRawShape> {
  readonly name: string;
  readonly readOnly?: boolean;
  readonly needsDraft?: boolean;
  readonly schema: Shape;
  offeredTo(permissions: Permissions): boolean;
  /** Describes the tool and its limits to the model. With no permissions, the policy cannot be read just now. */
  description(permissions: Permissions | undefined): string;
}

interface Definition<Shape extends z.ZodRawShape, Plan> extends Declaration<Shape> {
  readonly writes?: boolean;
  prepare(args: ArgumentsOf<Shape>, context: PrepareContext): Action<Plan> | Promise<Action<Plan>>;
  perform(permit: Permit<Plan>, run: PerformContext): Result | Promise<Result>;
}

/** Defines a tool of one step, from its schema, `prepare` and `perform`. */
export function defineTool<Shape extends z.ZodRawShape, Plan>(definition: Definition<Shape, Plan>): Tool {
  const { writes, prepare, perform } = definition;
  return defineToolOfSteps(definition, (args) => ({ writes, prepare: (context) => prepare(args, context), perform }));
}

/** Defines a tool with several operations, whose arguments choose the step that the route takes. */
export function defineToolOfSteps<Shape extends z.ZodRawShape>(
  declaration: Declaration<Shape>,
  stepFor: (args: ArgumentsOf<Shape>, project: Project) => ReturnType<Tool['bind']>,
): Tool {
  const { name, schema, needsDraft, offeredTo } = declaration;
  // An unknown argument is refused: ignoring `force: true` would do something other than what was meant.
  const parser = section(schema);
  let inputSchema: ToolDescription['inputSchema'] | undefined;
  return {
    name,
    needsDraft,
    offeredTo,
    describe(permissions) {
      inputSchema ??= jsonSchemaOf(parser);
      return {
        name,
        description: declaration.description(permissions),
        inputSchema,
        readOnly: declaration.readOnly ?? false,
      };
    },
    bind(given, project) {
      // Models send null for what they leave out, and a purpose where none is needed.
      const present = Object.entries(given).filter(
        ([key, value]) => value !== null && (key !== 'purpose' || key in schema),
      );
      const parsed = parser.safeParse(Object.fromEntries(present), { reportInput: true });
      if (parsed.success) return stepFor(parsed.data as ArgumentsOf<Shape>, project);
      const mistakes = parsed.error.issues.slice(0, 10).flatMap((issue) => explainIssue(issue, name));
      throw new Problem('invalid_arguments', badArguments(mistakes.map(({ text }) => text)));
    },
  };
}

function jsonSchemaOf(parser: z.ZodType): ToolDescription['inputSchema'] {
  const { $schema: _, ...schema } = z.toJSONSchema(parser, {
    io: 'input',
    override({ jsonSchema }) {
      // The largest safe integer tells a model nothing, and costs it tokens.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { ...schema, type: 'object' };
}

/** Makes a sentence for a description, if there is anything to list. */
export function listing(label: string, items: readonly string[] | undefined): string {
  if (!items || items.length === 0) return '';
  const rest = items.length > 30 ? `, and ${items.length - 30} more (see task_status)` : '';
  return ` ${label}: ${items.slice(0, 30).join(', ')}${rest}.`;
}
