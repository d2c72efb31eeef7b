import { text } from '../base/text.ts';

export const messageTooLarge = text(
  'One message can hold 60 MB at most, and this one is larger. Send it in smaller parts.',
  '1 つのメッセージの上限（60 MB）を超えています。何回かに分けて送ってください。',
);

export const malformedMessage = text(
  'That is not a valid MCP message. Check its JSON, and the types of `jsonrpc`, `id`, `method`, `params` and `_meta`.',
  'MCP のメッセージとして読み取れませんでした。JSON の構文と、`jsonrpc`、`id`、`method`、`params`、`_meta` の型を確認してください。',
);
