import { type ParsedScript, parse } from 'unbash';
import { Problem } from '../base/problem.ts';
import { badSyntax, commandTooLong, emptyCommand, nestedTooDeeply, unpassableCharacter } from '../messages/shell.ts';

const MAX_SOURCE_BYTES = 100 * 1024;
const MAX_OPEN_SUBSTITUTIONS = 32;
const CONTEXT_BEFORE_ERROR = 20;

export function tooDeep(): Problem {
  return new Problem('too_large', nestedTooDeeply);
}

export function refuseLongerThan(bytes: number, source: string): void {
  if (source.length > bytes || Buffer.byteLength(source) > bytes) throw new Problem('too_large', commandTooLong);
}

/** Throws the first error that the parser noted. It is tolerant, and each nested script keeps its own errors. */
export function refuseErrors(script: ParsedScript, source: string): void {
  const [first] = script.errors ?? [];
  if (!first) return;
  if (script.errors?.some((error) => error.message.includes('depth exceeded'))) throw tooDeep();
  const near = (script.source ?? source).slice(Math.max(0, first.pos - CONTEXT_BEFORE_ERROR));
  throw new Problem('command_syntax', badSyntax(first.message, near));
}

/** Refuses nesting that runs the parser out of stack; it limits only some kinds. Parts are parsed when first read. */
export function withinStack<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof RangeError ? tooDeep() : error;
  }
}

/** Parses after a rough count of open substitutions, as the parser scans the rest of the line once for each. */
export function parseTolerantly(source: string): ParsedScript {
  let open = 0;
  for (const [bracket] of source.matchAll(/[$<>]\(|\)/g)) {
    open = bracket === ')' ? Math.max(0, open - 1) : open + 1;
    if (open > MAX_OPEN_SUBSTITUTIONS) throw tooDeep();
  }
  return withinStack(() => parse(source));
}

/** Returns the syntax tree of a line that is not empty, not too long, and sound at its top level. */
export function parseScript(source: string): ParsedScript {
  refuseLongerThan(MAX_SOURCE_BYTES, source);
  // A lone surrogate would reach bash as another character than the one checked.
  if (source.includes('\0') || /\p{Cs}/u.test(source)) throw new Problem('command_syntax', unpassableCharacter);
  const script = parseTolerantly(source);
  refuseErrors(script, source);
  if (script.commands.length === 0) throw new Problem('command_syntax', emptyCommand);
  return script;
}
