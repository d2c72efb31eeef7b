import { type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

export const useInstead = (tool: string, gateTool: string): Text =>
  text(
    `${tool} did not run: in this project such work goes through Duckgate. Use ${gateTool} instead.`,
    `${tool} は実行していません。このプロジェクトでは Duckgate を通して作業します。代わりに ${gateTool} を使ってください。`,
  );

export const notListed = (tool: string, statusTool: string): Text =>
  text(
    `${visibleLine(tool)} did not run: it is not one of Duckgate's tools, and the accepted policy does not list it under client_tools. ${statusTool} shows what you can use. If you need this one, tell the person why.`,
    `${visibleLine(tool)} は実行していません。Duckgate のツールではなく、承認済みポリシーの client_tools にも載っていないためです。使えるツールは ${statusTool} で確認できます。どうしても必要なら、理由を添えてユーザーに相談してください。`,
  );

export const reachesOut = (tool: string, part: string): Text =>
  text(
    `${tool} did not run: with ${part} it would reach files without going through Duckgate. Call it again without that.`,
    `${tool} は実行していません。${part} を使うと、Duckgate を通らずにファイルに触れてしまうためです。それを外して、もう一度呼び出してください。`,
  );

export const notACall = text(
  'The hook expects a tool call as JSON on standard input, with its `tool_name`.',
  'フックには、`tool_name` を含むツール呼び出しの JSON を標準入力で渡してください。',
);

export const tooSlow = text(
  'The client did not finish sending the call.',
  '呼び出しの内容が最後まで届きませんでした。',
);

export const usage = (clients: readonly string[]): Text =>
  text(`Usage: duckgate hook ${clients.join('|')}`, `使い方: duckgate hook ${clients.join('|')}`);

export const couldNotCheck = (cause: Text): Text =>
  text(
    `Duckgate could not check this call, so it did not run. ${cause.en}`,
    `Duckgate で確認できなかったため、実行していません。${cause.ja}`,
  );

export const startedBelow = (root: string): Text =>
  text(
    `If you have no such tool, it is because this session started in a subfolder: ask the person to start it in ${visibleLine(root)}.`,
    `そのツールがない場合は、サブフォルダーで起動したことが原因です。${visibleLine(root)} で起動し直すよう、ユーザーに伝えてください。`,
  );

export const needsWsl = text(
  'Duckgate cannot guard anything on native Windows. Install WSL 2 (`wsl --install`), and keep the project, Duckgate and the agent inside it.',
  'Windows 上では、Duckgate は直接動作しません。WSL 2 を導入して（`wsl --install`）、プロジェクト・Duckgate・エージェントをすべてその中で使ってください。',
);
