import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { Code } from '../../base/codes.ts';
import { LIMITS } from '../../base/limits.ts';
import { type Language, lines, type Text, verbatim } from '../../base/text.ts';
import { imageFault } from '../../files/image.ts';
import type { Result } from '../../gate/action.ts';
import { loggedReason } from '../../gate/results.ts';
import { notDone } from '../../messages/outcomes.ts';
import * as say from '../../messages/upstream.ts';
import type { Redactor } from '../../upstream/redactor.ts';
import type { UpstreamResult } from '../../upstream/session.ts';
import type { Upstream } from '../../upstream/upstream.ts';

/** Fails a call, and logs the reason, or the person would find only a code there. */
const failure = (code: Code, text: Text): Result => ({ status: 'failed', code, text, logged: loggedReason(text) });

const textBlock = (text: string): ContentBlock => ({ type: 'text', text });

function redacted(block: ContentBlock, redactor: Redactor, language: Language): ContentBlock {
  // Masking inside encoded bytes would only damage them.
  const withheld = textBlock(say.attachmentWithheld[language]);
  if (block.type === 'image' || block.type === 'audio') {
    const { data } = block;
    const fault = block.type === 'image' && imageFault(Buffer.from(data, 'base64'));
    if (fault) return textBlock(say.imageLeftOut(fault)[language]);
    return redactor.isInBase64(data) ? withheld : { ...redactor.json({ ...block, data: '' }), data, type: block.type };
  }
  if (block.type === 'resource' && 'blob' in block.resource) {
    const { blob, ...resource } = block.resource;
    return redactor.isInBase64(blob) ? withheld : { type: 'resource', resource: { ...redactor.json(resource), blob } };
  }
  return { ...redactor.json(block), type: block.type } as ContentBlock;
}

function textOf(block: ContentBlock): string | undefined {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : undefined;
}

/** Cuts the text, all together, to the limit of a reply. Images and other bytes do not count. */
function withinLimit(blocks: readonly ContentBlock[], language: Language): ContentBlock[] {
  let left: number = LIMITS.replyBytes;
  return blocks.flatMap((block) => {
    const text = textOf(block);
    if (text === undefined) return [block];
    if (left < 0) return [];
    const room = left;
    left -= Buffer.byteLength(text);
    if (left >= 0) return [block];
    // Streaming leaves out a character that the cut would split.
    const start = new TextDecoder().decode(Buffer.from(text).subarray(0, room), { stream: true });
    return [textBlock(`${start}\n${say.resultCut[language]}`)];
  });
}

function passedOn(result: CallToolResult, { name, redactor }: Upstream, language: Language): Result {
  const blocks = (result.content ?? []).map((block) => redacted(block, redactor, language));
  const structured = redactor.json(result.structuredContent);
  const json = JSON.stringify(structured) ?? '';
  const isObject = json.startsWith('{');
  // Some clients show the model only the text, and others only the structure, however large.
  if (json && !blocks.some((block) => block.type === 'text')) blocks.push(textBlock(json));
  const firstText = verbatim(blocks.map(textOf).find(Boolean) ?? '');
  if (result.isError) blocks.unshift(textBlock(say.reportedError(name)[language]));
  const content = withinLimit(blocks, language);
  const fits = isObject && Buffer.byteLength(json) <= LIMITS.replyBytes;
  return {
    ...(result.isError && failure('upstream_error', lines(say.reportedError(name), firstText))),
    text: content.map((block) => textOf(block) ?? `[${block.type}]`).join('\n'),
    content,
    structured: fits ? (structured as Record<string, unknown>) : undefined,
  };
}

/** Returns what the agent is told of a server's reply: masked, and of bounded size. */
export function resultOf(reply: UpstreamResult, upstream: Upstream, timeout: number, language: Language): Result {
  const { name, redactor } = upstream;
  switch (reply.kind) {
    case 'result':
      return passedOn(reply.result, upstream, language);
    case 'timeout':
      return failure('timeout', say.timedOut(name, timeout / 1000));
    case 'wants_input':
      return failure('upstream_error', notDone(say.wantsInput(name)));
    case 'broken':
      return failure('upstream_failed', say.brokeOff(name, redactor.diagnosis(reply.cause)));
  }
}
