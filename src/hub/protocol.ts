import { z } from 'zod';
import { answerSchema } from '../approvals/answer-schema.ts';
import { NEVER } from '../approvals/requests.ts';
import type { Preview, Question, Review, ReviewCheck, ReviewFile } from '../base/question.ts';
import { LANGUAGES } from '../base/text.ts';

// This file defines what passes between a gate and the hub. Each side checks all that the other sends.

const KILOBYTE = 1024;
// The page keeps a choice for each, so a machine that claimed millions would freeze everyone's inbox.
const MOST_HUNKS = 100_000;

/** Sets the most that a hub takes from, or keeps for, each machine and person. */
export const HUB_LIMITS = {
  questionBytes: 4096 * KILOBYTE,
  answerBytes: 1024 * KILOBYTE,
  /** Counts those of one machine, over all of its projects. */
  openRequests: 500,
  /** Counts those of one gate, in one reply. It has 100 open at most. */
  heldRequests: 200,
  /** Counts, for one machine, answers given at the hub, and again answers given on the machine. */
  history: 5000,
  /** Counts those open at once on one replica, for one machine or one person. */
  machineStreams: 500,
  personStreams: 50,
  /** Counts wrong tokens and sign-ins from one address, in a minute, on one replica. */
  attempts: 30,
} as const;

/** Sets the milliseconds between the lines that keep a gate's stream open. It replies to each with a round. */
export const GATE_BEAT = 25_000;

/** Demands a schema for each field, so a field that is added to a question cannot go unshown at the hub unnoticed. */
type Fields<Shape> = { [Key in keyof Required<Shape>]: z.ZodType<Shape[Key]> };
const shaped = <Shape>(fields: Fields<Shape>) => z.object(fields) as unknown as z.ZodType<Shape>;

const name = z.string().max(300);
const count = z.int().nonnegative();
const words = z.object({ en: z.string(), ja: z.string() });
const change = z.enum(['added', 'deleted', 'moved', 'modified']);
const previews = z.array(
  shaped<Preview>({
    kind: z.enum(['diff', 'command', 'text']),
    title: z.string(),
    change: change.optional(),
    note: words.optional(),
    body: z.string(),
    added: count.optional(),
    removed: count.optional(),
    folded: z.object({ warnings: z.array(words), lines: z.array(words) }).optional(),
  }),
);

const ran = { command: z.string(), exitCode: z.int().optional() };
const review = shaped<Review>({
  draft: name,
  round: count.optional(),
  files: z
    .array(shaped<ReviewFile>({ path: z.string(), kind: change, flags: z.array(words), hunks: count }))
    .refine((files) => files.reduce((sum, { hunks }) => sum + hunks, 0) <= MOST_HUNKS, 'too many hunks'),
  checks: z.array(shaped<ReviewCheck>({ ...ran, current: z.boolean(), output: z.string().optional() })),
  commands: z.array(z.object(ran)).optional(),
  hosts: z.array(z.string()),
  sinceLastLook: previews.optional(),
});

/** Checks a question without `save`: the hub never offers to write a policy. */
const question = shaped<Omit<Question, 'save'>>({
  summary: words,
  purpose: z.string(),
  risk: z.enum(['low', 'high']),
  risks: z.array(words),
  scope: words,
  previews,
  review: review.optional(),
  rule: z.string().optional(),
  grant: words.optional(),
});

export const identifier = z.string().regex(/^[a-z0-9]{1,40}$/);
/** Checks a request's name, which is `ID.SERIAL`. */
export const reference = z.string().regex(/^[a-z0-9]{1,40}\.\d{1,15}$/);
export const referenceOf = ({ id, serial }: { id: string; serial: number }) => `${id}.${serial}`;
const digest = z.string().regex(/^[0-9a-f]{64}$/);
const time = count.max(NEVER);

/** Checks a request, as a gate sends it. */
export const sentRequest = z.object({
  id: identifier,
  serial: count.max(1e14),
  project: name,
  language: z.enum(LANGUAGES),
  role: name,
  agent: name.optional(),
  tool: name,
  task: name,
  created: time,
  expires: time,
  question,
});
export type SentRequest = z.output<typeof sentRequest>;

/** Checks all that a hub can say. Any other choice or field, such as `save`, is refused. */
export const hubAnswer = answerSchema.extend({ choice: z.enum(['yes', 'grant', 'no']) });

export const memberName = z.string().regex(/^(?!\s)[^\p{C}\p{Zl}\p{Zp}]{1,200}(?<!\s)$/u);

/** Checks what the hub holds for one gate. Each answer is checked apart, so that a bad one can be refused by name. */
export const heldList = z
  .array(z.object({ reference, digest, answered: z.object({ person: z.unknown(), answer: z.unknown() }).optional() }))
  .max(HUB_LIMITS.heldRequests);
export type Held = z.output<typeof heldList>[number];

/** Checks how a request ended on its machine. With `refused`, the gate would not take the hub's answer. */
export const ending = z.object({
  state: z.enum(['approved', 'declined', 'expired', 'withdrawn', 'refused']),
  /** Says whether it was the hub's answer that counted. */
  taken: z.boolean(),
  /** Says that its call has not ended, so another ending will follow. */
  running: z.boolean().optional(),
  /** Says how its call, or the landing of a review, went. */
  status: z.enum(['done', 'declined', 'denied', 'failed']).optional(),
  code: z
    .string()
    .regex(/^\w{1,40}$/)
    .optional(),
});
export type Ending = z.output<typeof ending>;

export const identity = z.object({ machine: memberName });
