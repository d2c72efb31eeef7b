/** Pairs a secret with what the sandbox holds in its place. */
export interface Swap {
  readonly standIn: string;
  readonly value: string;
}

// Headers and bodies are handled as bytes, with one character for each.
const asBytes = (text: string) => Buffer.from(text).toString('latin1');
const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
const SPELLINGS: readonly ((text: string) => string)[] = [
  asBytes,
  (text) => asBytes(inJson(text)),
  (text) => asBytes(inJson(text).replaceAll('/', '\\/')),
  encodeURIComponent,
  (text) => btoa(asBytes(text)).replace(/=+$/, ''),
];

/** Puts secrets into the headers of one request, and takes them out of its reply. */
export class Swapper {
  /** Lists each spelling of a secret that the reply may hold, with that of its stand-in, longest first. */
  private spellings: (readonly [secret: string, standIn: string])[] = [];

  /** Takes the secrets to swap. Those `withheld` are only taken out. */
  constructor(
    private readonly swaps: readonly Swap[],
    withheld: readonly Swap[] = [],
  ) {
    for (const { value, standIn } of [...swaps, ...withheld])
      for (const spell of SPELLINGS) this.expect(spell(value), spell(standIn));
  }

  get keepsLength(): boolean {
    return this.spellings.every(([secret, standIn]) => secret.length === standIn.length);
  }

  putIn(header: string): string {
    const [, encoded] = /^Basic +([\w+/]+)=*$/i.exec(header) ?? [];
    const plain = encoded ? Buffer.from(encoded, 'base64').toString('latin1') : header;
    const real = this.swaps.reduce((text, { standIn, value }) => text.split(standIn).join(asBytes(value)), plain);
    if (!encoded || real === plain) return encoded ? header : real;
    const login = btoa(real);
    this.expect(login.replace(/=+$/, ''), encoded);
    return `Basic ${login}`;
  }

  takeOut(text: string): string {
    return this.spellings.reduce((rest, [secret, standIn]) => rest.split(secret).join(standIn), text);
  }

  /** Passes each chunk on at once, but for an end that could be the start of a secret. */
  async *takeOutOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held: Buffer = Buffer.alloc(0);
    for await (const chunk of chunks) {
      let bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
      if (this.spellings.some(([secret]) => bytes.includes(secret, 0, 'latin1')))
        bytes = Buffer.from(this.takeOut(bytes.toString('latin1')), 'latin1');
      held = bytes.subarray(bytes.length - this.doubtfulEnd(bytes));
      yield bytes.subarray(0, bytes.length - held.length);
    }
    yield held;
  }

  private doubtfulEnd(bytes: Buffer): number {
    const end = bytes.toString('latin1', Math.max(0, bytes.length - (this.spellings[0]?.[0].length ?? 0)));
    let longest = 0;
    for (const [secret] of this.spellings) {
      let at = end.indexOf(secret.charAt(0));
      while (at >= 0 && !secret.startsWith(end.slice(at))) at = end.indexOf(secret.charAt(0), at + 1);
      if (at >= 0) longest = Math.max(longest, end.length - at);
    }
    return longest;
  }

  private expect(secret: string, standIn: string): void {
    if (secret === '' || this.spellings.some(([known]) => known === secret)) return;
    this.spellings = [...this.spellings, [secret, standIn] as const].sort(([a], [b]) => b.length - a.length);
  }
}
