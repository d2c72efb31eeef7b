import { Problem, problem } from '../base/problem.ts';
import { text } from '../base/text.ts';

export const UP_LABELS = {
  inbox: text('Inbox (for you alone)', '受信箱（あなた専用）'),
  mcp: text('MCP (for agents)', 'MCP（エージェント用）'),
};

export const upReady = text('Duckgate is up.', 'Duckgate を起動しました。');
export const tokenAdvice = text(
  'Give each agent the token of its role, as the header "Authorization: Bearer TOKEN".',
  'エージェントには、そのロールのトークンを「Authorization: Bearer トークン」ヘッダーとして設定してください。',
);

export const badPort = (given: string) =>
  problem(
    'bad_port',
    `"${given}" is not a port. Give --port a number from 0 to 65535.`,
    `「${given}」はポート番号として使えません。--port には 0〜65535 の数を指定してください。`,
  );

/** With no cause, the port is taken. */
export const cannotListen = (port: number, cause: string | undefined) =>
  new Problem(
    'cannot_listen',
    cause === undefined
      ? text(
          `Port ${port} is in use, perhaps by another \`duckgate up\`. Stop that, or pick another with --port.`,
          `ポート ${port} は使用中です（別の \`duckgate up\` かもしれません）。そちらを止めるか、--port で別の番号を指定してください。`,
        )
      : text(
          `I cannot listen on port ${port} (${cause}). Pick another with --port.`,
          `ポート ${port} で待ち受けできません（${cause}）。--port で別の番号を指定してください。`,
        ),
  );
