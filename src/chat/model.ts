import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import {
  type AssistantModelMessage,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  streamText,
  type ToolSet,
} from 'ai';
import type { ToolDescription } from '../gate/outcome.ts';
import { fetchOut } from '../network/way-out.ts';
import type { Endpoint } from './endpoint.ts';
import { BrokenStream } from './faults.ts';
import { ReasoningDetails } from './reasoning.ts';

// The SDK would print its warnings into the conversation.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** Nothing, if the model did not send a JSON object. */
  readonly args: Record<string, unknown> | undefined;
}

export interface Prompt {
  readonly system: string;
  readonly messages: readonly ModelMessage[];
  readonly tools: readonly ToolDescription[];
}

export interface ModelReply {
  readonly text: string;
  readonly calls: readonly ToolCall[];
  /** For the transcript, with whatever the provider wants to be sent back. */
  readonly message: AssistantModelMessage | undefined;
  /** The model ran into its output limit. */
  readonly cut: boolean;
}

/** A redirect could carry the key, and the conversation, to an address that the person never chose. */
const fetchHereOnly: typeof fetch = (input, init) => fetchOut(input, { ...init, redirect: 'manual' });

function connect({ provider, model, url, key }: Endpoint): LanguageModel {
  const settings = { baseURL: url.origin + url.pathname, fetch: fetchHereOnly };
  // Given no key at all, the SDK would take ANTHROPIC_API_KEY, whatever the address.
  if (provider === 'anthropic') return createAnthropic({ ...settings, apiKey: key?.value ?? '' })(model);
  const queryParams = url.search ? Object.fromEntries(url.searchParams) : undefined;
  // The SDK files Gemini's thought signatures under this name, and sends back only those under "google".
  return createOpenAICompatible({ ...settings, name: 'google', apiKey: key?.value, queryParams })(model);
}

/** None has an `execute`: the SDK only ever tells us what the model wants. */
function toolSet(tools: readonly ToolDescription[]): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [name, { description, inputSchema: jsonSchema(inputSchema) }]),
  );
}

const asObject = (value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined;

const wellFormed = (name: string) => name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';

/** Providers refuse a history that holds a malformed call or blank text, which would end the conversation for good. */
function replayable(message: AssistantModelMessage, { blocks }: ReasoningDetails): AssistantModelMessage {
  if (typeof message.content === 'string') return message;
  const content = message.content
    .filter((part) => part.type !== 'text' || part.text.trim() !== '')
    .map((part) =>
      part.type === 'tool-call'
        ? { ...part, toolName: wellFormed(part.toolName), input: asObject(part.input) ?? {} }
        : part,
    );
  const reasoning = blocks.length > 0 && { providerOptions: { openaiCompatible: { reasoning_details: blocks } } };
  return { ...message, content, ...reasoning };
}

/** One whole reply. If the stream breaks, this throws, so no call from half a reply is ever made. */
export async function streamReply(
  endpoint: Endpoint,
  { system, messages, tools }: Prompt,
  signal: AbortSignal,
  onText: (piece: string) => void,
): Promise<ModelReply> {
  const result = streamText({
    model: connect(endpoint),
    system,
    messages: [...messages],
    tools: toolSet(tools),
    abortSignal: signal,
    // The caller retries, so that it can say what it is waiting for.
    maxRetries: 0,
    includeRawChunks: true,
    onError: () => {},
  });
  const calls: ToolCall[] = [];
  const reasoning = new ReasoningDetails();
  let text = '';
  let ending: string | undefined;
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'raw') reasoning.add(part.rawValue);
    if (part.type === 'text-delta') {
      text += part.text;
      onText(part.text);
    }
    if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, args: asObject(part.input) });
    if (part.type === 'finish' && part.rawFinishReason) ending = part.finishReason;
  }
  signal.throwIfAborted();
  if (!ending || ending === 'error') throw new BrokenStream();

  const message = (await result.response).messages.find((candidate) => candidate.role === 'assistant');
  const isEmpty = calls.length === 0 && text.trim() === '';
  return {
    text,
    calls,
    message: message && !isEmpty ? replayable(message, reasoning) : undefined,
    cut: ending === 'length',
  };
}
