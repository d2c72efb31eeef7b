import { createInterface, type Interface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

// Nobody reads a question this quickly, so a key that comes sooner was meant for something else.
const QUIET = 400;

/** Ctrl-C, or the end of input. */
export const QUIT = Symbol('quit');
/** The end of a line that began before its prompt. It can look like an answer: "tr", a pause, then "y". */
export const LEFTOVER = Symbol('leftover');
export type Line = string | typeof QUIT | typeof LEFTOVER | undefined;

let hasOpenLine = false;
let prompting: Interface | undefined;

/** Prints a line above the prompt, and keeps what has been typed. False if no prompt shows just now. */
export function interject(line: string): boolean {
  if (!prompting) return false;
  process.stdout.write(`\r\x1b[2K${line}\n`);
  prompting.prompt(true);
  return true;
}

/** Whoever reads the keyboard reports the keys here, so that a line that began elsewhere is known for one. */
export function noteKeys(keys: Buffer | string): void {
  for (const key of stripVTControlCharacters(keys.toString())) {
    // Enter, Ctrl-C and Ctrl-U.
    if ('\r\n\x03\x15'.includes(key)) hasOpenLine = false;
    else if (/[^\s\p{Cc}]/u.test(key)) hasOpenLine = true;
  }
}

/** Hands each key over at once, unechoed, with any line that was typed and not yet entered. Returns how to stop. */
export function hearKeys(hear: (keys: Buffer) => void): () => void {
  const { stdin } = process;
  const wasRaw = stdin.isRaw;
  if (stdin.isTTY) stdin.setRawMode(true);
  stdin.on('data', hear).resume();
  return () => {
    stdin.off('data', hear).pause();
    if (stdin.isTTY) stdin.setRawMode(wasRaw);
  };
}

/** Ctrl-C or Ctrl-D. */
export const asksToQuit = (keys: Buffer) => keys.includes('\x03') || keys.includes('\x04');

/** Throws away keys until none has come for a moment. True if the person quit meanwhile. */
async function discardTypeAhead(signal: AbortSignal | undefined): Promise<boolean> {
  const { stdin } = process;
  let [heard, quit] = [true, stdin.readableEnded];
  const stopHearing = hearKeys((keys) => {
    heard = true;
    noteKeys(keys);
    quit ||= asksToQuit(keys);
  });
  while (heard && !quit && !signal?.aborted) {
    heard = false;
    await sleep(QUIET, undefined, { signal }).catch(() => {});
  }
  stopHearing();
  return quit || stdin.readableEnded;
}

/**
 * One line from the person; nothing if `signal` fires first. With `fresh`, only keys that are typed
 * once the prompt shows can count, and only if they start a line.
 */
export async function readLine(
  prompt: string,
  { signal, fresh }: { signal?: AbortSignal; fresh?: boolean } = {},
): Promise<Line> {
  if ((fresh && (await discardTypeAhead(signal))) || process.stdin.readableEnded) return QUIT;
  if (signal?.aborted) return undefined;
  const isLeftover = fresh && hasOpenLine;
  process.stdin.on('data', noteKeys);
  const reader = createInterface({ input: process.stdin, output: process.stdout, prompt, historySize: 0 });
  return new Promise((resolve) => {
    let line: Line = QUIT;
    const finish = (value: Line) => {
      line = value;
      reader.close();
    };
    const abort = () => finish(undefined);
    signal?.addEventListener('abort', abort);
    reader.on('SIGINT', () => finish(QUIT));
    // A line that the end of input cut off was never entered.
    reader.once('line', (entered) => finish(process.stdin.readableEnded ? QUIT : entered));
    reader.once('close', () => {
      prompting = undefined;
      signal?.removeEventListener('abort', abort);
      process.stdin.off('data', noteKeys);
      if (typeof line !== 'string' || !process.stdout.isTTY) process.stdout.write('\n');
      resolve(isLeftover && typeof line === 'string' ? LEFTOVER : line);
    });
    prompting = reader;
    reader.prompt();
  });
}
