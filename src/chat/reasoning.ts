type Detail = { [key: string]: string | number | null | undefined };

interface Chunk {
  readonly choices?: readonly { readonly delta?: { readonly reasoning_details?: unknown } }[];
}

/** The field that arrives piece by piece, in the kinds of block that have one. */
const STREAMED: Readonly<Record<string, string>> = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' };

/**
 * OpenRouter's `reasoning_details`, which the SDK drops. Some models refuse to go on after a tool call without them,
 * and a signature holds only for a whole block, so the pieces are joined again.
 */
export class ReasoningDetails {
  readonly blocks: Detail[] = [];

  add(chunk: unknown): void {
    const pieces = (chunk as Chunk | null)?.choices?.[0]?.delta?.reasoning_details;
    for (const piece of Array.isArray(pieces) ? (pieces as Detail[]) : []) {
      const last = this.blocks.at(-1);
      const field = STREAMED[String(piece.type)];
      const goesOn = field && last && last.type === piece.type && last.index === piece.index && !last.signature;
      if (!goesOn) {
        this.blocks.push({ ...piece });
        continue;
      }
      const joined = `${last[field] ?? ''}${piece[field] ?? ''}`;
      for (const [key, value] of Object.entries(piece)) last[key] ||= value;
      last[field] = joined;
    }
  }
}
