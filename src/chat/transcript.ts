import type { AssistantModelMessage, ModelMessage, ToolResultPart } from 'ai';
import type { ToolCall } from './model.ts';

const LEFT_OUT = '\n[The rest was trimmed to save room. Read it again if you need it.]';
// Enough to keep how a call ended, and a no with its comment.
const OLD_OUTPUT = 400;

/** No tokenizer fits every model. Three bytes a token is near for Japanese, and cautious for English and code. */
export const tokensIn = (value: unknown) => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 3);

function shortened(text: string, most: number): string {
  if (text.length <= most + LEFT_OUT.length) return text;
  return text.slice(0, most).replace(/[\ud800-\udbff]$/, '') + LEFT_OUT;
}

function withOutputCut(message: ModelMessage, most: number): ModelMessage {
  if (message.role !== 'tool') return message;
  const content = message.content.map((part) =>
    part.type === 'tool-result' && part.output.type === 'text'
      ? { ...part, output: { ...part.output, value: shortened(part.output.value, most) } }
      : part,
  );
  return { ...message, content };
}

/** What one model has heard and said. Every tool call in it has its result, whatever broke off. */
export class Transcript {
  private messages: ModelMessage[] = [];

  hear(text: string): void {
    this.messages.push({ role: 'user', content: text });
  }

  said(text: string): void {
    if (text.trim() !== '') this.messages.push({ role: 'assistant', content: text });
  }

  replied(message: AssistantModelMessage, results: readonly (readonly [ToolCall, string])[]): void {
    this.messages.push(message);
    if (results.length === 0) return;
    const content = results.map(
      ([{ id, name }, value]): ToolResultPart => ({
        type: 'tool-result',
        toolCallId: id,
        toolName: name,
        output: { type: 'text', value },
      }),
    );
    this.messages.push({ role: 'tool', content });
  }

  /** Adds to a call's result. Another agent's words come this way, so they never pass for the person's. */
  extendResult(callId: string, more: string): void {
    const results = this.messages.flatMap((message) => (message.role === 'tool' ? message.content : []));
    const result = results.findLast((part) => part.type === 'tool-result' && part.toolCallId === callId);
    if (result?.type === 'tool-result' && result.output.type === 'text') result.output.value += `\n\n${more}`;
  }

  /** Takes back a message that no reply has followed. */
  dropUnanswered(): void {
    if (this.messages.at(-1)?.role === 'user') this.messages.pop();
  }

  /**
   * A view that fits `room` tokens, if one can. Old tool output goes first, then the oldest exchanges,
   * then the end of the newest output. The person's latest message always stays whole.
   */
  within(room: number): ModelMessage[] {
    const view = [...this.messages];
    let excess = tokensIn(view) - room;
    const replace = (index: number, count: number, ...others: ModelMessage[]) => {
      excess -= tokensIn(view.splice(index, count, ...others)) - tokensIn(others);
    };

    for (const [index, message] of view.slice(0, -1).entries()) {
      if (excess > 0) replace(index, 1, withOutputCut(message, OLD_OUTPUT));
    }
    while (excess > 0) {
      const nextTurn = view.findIndex(({ role }, index) => index > 0 && role === 'user');
      const nextStep = view.findIndex(({ role }, index) => index > 1 && role === 'assistant');
      if (nextTurn > 0) replace(0, nextTurn);
      else if (nextStep > 0) replace(1, nextStep - 1);
      else break;
    }
    const newest = view.at(-1);
    for (let most = 16_000; newest && excess > 0 && most >= OLD_OUTPUT; most /= 2) {
      replace(view.length - 1, 1, withOutputCut(newest, most));
    }
    return view;
  }
}
