import { createInterface, type Key } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { hearKeys, noteKeys, QUIT } from '../terminal/keyboard.ts';

const [MARK_PASTES, UNMARK_PASTES] = ['\x1b[?2004h', '\x1b[?2004l'];
const HISTORY_SIZE = 500;
const MORE = '… ';

/** The person's keyboard, between and during turns. Questions are read elsewhere, and never see these keys. */
export class Keys {
  // Kept in memory only: people paste secrets into chats.
  private history: string[] = [];
  private typedAhead: Buffer[] = [];

  constructor(private readonly completionsFor: (line: string) => string[]) {
    // A closed terminal fails every read and mode change. The end of input follows, and that is handled.
    process.stdin.on('error', () => {});
  }

  /** One message, of several lines if pasted or continued with a backslash. Nothing, on Ctrl-C at an empty prompt. */
  read(prompt: string, signal: AbortSignal): Promise<string | typeof QUIT | undefined> {
    const { stdin, stdout } = process;
    if (stdin.readableEnded) return Promise.resolve(QUIT);
    const lines: string[] = [];
    let isPasting = false;
    let result: string | typeof QUIT | undefined = QUIT;
    const notePaste = (_: unknown, key?: Key) => {
      if (key?.name?.startsWith('paste-')) isPasting = key.name === 'paste-start';
    };
    const reader = createInterface({
      input: stdin,
      output: stdout,
      prompt,
      signal,
      history: this.history,
      historySize: HISTORY_SIZE,
      removeHistoryDuplicates: true,
      completer: (line: string) => {
        const matches = this.completionsFor(line);
        // Anywhere else a tab is a tab, as in pasted code.
        return matches.length > 0 && !isPasting ? [matches, line] : [[`${line}\t`], line];
      },
    });
    const finish = (value: typeof result) => {
      result = value;
      reader.close();
    };

    reader.on('history', (history) => {
      this.history = history;
    });
    reader.on('line', (line) => {
      const goesOn = !isPasting && line.endsWith('\\');
      lines.push(goesOn ? line.slice(0, -1) : line);
      if (isPasting || goesOn) {
        reader.setPrompt(MORE);
        reader.prompt();
      } else {
        // A terminal that does not mark pastes still sends their lines at once.
        setImmediate(() => finish([...lines, reader.line].join('\n').trim()));
      }
    });
    reader.on('SIGINT', () => {
      stdout.write('\n');
      finish(lines.length > 0 || reader.line !== '' ? '' : undefined);
    });
    stdin.on('keypress', notePaste);
    stdout.write(`\n${MARK_PASTES}`);
    reader.prompt();
    reader.write(this.takeTypedAhead());

    return new Promise((resolve) => {
      reader.once('close', () => {
        stdin.off('keypress', notePaste);
        // Whatever was typed ahead has ended with this message.
        noteKeys('\n');
        stdout.write(UNMARK_PASTES + (result === QUIT ? '\n' : ''));
        resolve(result);
      });
    });
  }

  /** While a turn runs: Ctrl-C calls `interrupt`, and other keys wait unseen for the next prompt. Returns how to stop. */
  watch(interrupt: () => void): () => void {
    return hearKeys((keys) => {
      noteKeys(keys);
      if (!keys.includes('\x03')) return void this.typedAhead.push(keys);
      this.forgetTypedAhead();
      interrupt();
    });
  }

  forgetTypedAhead(): void {
    this.typedAhead = [];
  }

  /** As a draft: an Enter that was pressed blind sends nothing. */
  private takeTypedAhead(): string {
    const draft: string[] = [];
    for (const character of stripVTControlCharacters(Buffer.concat(this.typedAhead).toString())) {
      if (character === '\x7f') draft.pop();
      else draft.push(character.replace(/\p{Cc}/u, ' '));
    }
    this.forgetTypedAhead();
    return draft.join('').trimEnd();
  }
}
