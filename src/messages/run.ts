import { plural, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// Why it does not start.

export const needsPolicy = text(
  'This project has no policy yet. Run `duckgate init --preset daily` first, or `duckgate run --yes AGENT` to do both.',
  'このプロジェクトにはまだポリシーがありません。先に `duckgate init --preset daily` を実行するか、`duckgate run --yes AGENT` でまとめて行ってください。',
);
export const needsLinux = text(
  '`duckgate run AGENT` needs Linux on x86-64 or arm64. Here, guard a client through MCP: `duckgate init --client NAME`.',
  '`duckgate run AGENT` には x86-64 か arm64 の Linux が必要です。この環境では `duckgate init --client 名前` で MCP 経由の保護を使ってください。',
);
export const needsBubblewrap = text(
  '`duckgate run AGENT` needs bubblewrap.',
  '`duckgate run AGENT` には bubblewrap が必要です。',
);
export const sandboxIsOff = text(
  '`duckgate run AGENT` needs the sandbox. Remove `sandbox: off` from the policy, then run `duckgate policy accept`.',
  '`duckgate run AGENT` にはサンドボックスが必要です。ポリシーから `sandbox: off` を消して、`duckgate policy accept` を実行してください。',
);
export const needsDraftMode = (mode: string) =>
  text(
    `\`duckgate run AGENT\` needs a draft, and the mode is ${mode}. Write \`mode: draft\` in the policy, then run \`duckgate policy accept\`.`,
    `\`duckgate run AGENT\` には下書きが必要ですが、今のモードは ${mode} です。ポリシーに \`mode: draft\` と書いて、\`duckgate policy accept\` を実行してください。`,
  );
export const needsAnyCommand = (role: string) =>
  text(
    `\`duckgate run AGENT\` does not see an agent's commands, so the role ${role} must allow them all. Put "*" in its \`allowed_commands\`, without \`ask: always\`, then run \`duckgate policy accept\`.`,
    `\`duckgate run AGENT\` はエージェントのコマンドを見ないため、ロール ${role} がすべてのコマンドを許可している必要があります。\`allowed_commands\` に "*" を（\`ask: always\` なしで）書いて、\`duckgate policy accept\` を実行してください。`,
  );
export const programMissing = (name: string) =>
  text(
    `There is no program ${visibleLine(name)} to run. Install it, or put its folder on your PATH.`,
    `実行できるプログラム ${visibleLine(name)} が見つかりません。インストールするか、そのフォルダーを PATH に加えてください。`,
  );
export const noKey = (client: string, variable: string, canSignIn: boolean) =>
  text(
    `${client} has no API key. Set ${variable}${canSignIn ? `, or start \`duckgate run ${client}\` in a terminal and sign in there` : ''}.`,
    `${client} の API キーがありません。${variable} を設定${canSignIn ? `するか、ターミナルで \`duckgate run ${client}\` を起動してサインイン` : ''}してください。`,
  );
export const badBaseUrl = (client: string) =>
  text(
    `The base URL that you have set for ${client} is no web address. Start it with https:// or http://.`,
    `${client} に設定されているベース URL が Web のアドレスではありません。https:// か http:// で始めてください。`,
  );
export const codexProvider = text(
  "That provider cannot be relayed. Set model_provider in Codex's config.toml to openai, ollama, lmstudio or one with a base_url, and leave out --oss and --local-provider.",
  'そのプロバイダーは中継できません。Codex の config.toml の model_provider を openai、ollama、lmstudio、または base_url のあるものにして、--oss と --local-provider は外してください。',
);
export const badKeyFile = (file: string, folder: string) =>
  text(
    `opencode's {file:${visibleLine(file)}} is missing, or lies where the agent could read it. Keep the key directly in ${folder}.`,
    `opencode の {file:${visibleLine(file)}} が見つからないか、エージェントが読める場所にあります。キーは ${folder} の直下に置いてください。`,
  );
export const works = text(
  '`duckgate run AGENT` works here. An agent that is started without it is not guarded by it.',
  'この環境では `duckgate run AGENT` を使えます。これを通さずに起動したエージェントには、その保護は及びません。',
);

// For the person, round a run.

export const pageAt = (url: string) => text(`Questions and the review: ${url}`, `確認とレビューのページ: ${url}`);
export const starting = (id: string, files: number) =>
  text(
    `Working in draft ${id}${files > 0 ? `, which holds ${plural(files, 'changed file')}` : ''}. I see what commands change and reach, but not the commands, so deny_commands does not apply.`,
    `下書き ${id}${files > 0 ? `（変更 ${files} ファイル）` : ' '}で作業します。確認するのはコマンドの変更内容と接続先だけなので、deny_commands は適用されません。`,
  );
export const signsInInside = (client: string, hosts: readonly string[]) =>
  text(
    `There is no API key, so ${client} signs in by itself, in a HOME of its own. Commands inside can read that login, and reach ${hosts.join(', ')}.`,
    `API キーがないため、${client} は専用の HOME の中で自分でサインインします。中のコマンドはそのログイン情報を読むことができ、${hosts.join('、')} にも接続できます。`,
  );
export const copying = text('Making the working copy…', '作業コピーを作成しています…');
export const checking = text('Running the checks…', 'チェックを実行しています…');
export const questionWaits = (id: string, summary: Text) =>
  text(
    `Question ${id} waits in \`duckgate inbox\`: ${visibleLine(summary.en)}`,
    `\`duckgate inbox\` で確認 ${id} が待っています: ${visibleLine(summary.ja)}`,
  );
export function turnEnded(id: string, files: readonly string[]): Text {
  const some = someOf(files.map(visibleLine), 3);
  return text(
    `Draft ${id} holds ${plural(files.length, 'changed file')} (${some.en}). Review it on the page, or by leaving this agent.`,
    `下書き ${id} に ${files.length} ファイルの変更があります（${some.ja}）。ページで、またはこのエージェントを終了してレビューできます。`,
  );
}
export const toReview = (id: string) =>
  text(`To review it: duckgate draft review ${id}`, `レビューするには: duckgate draft review ${id}`);
export const toRevise = (id: string) =>
  text(
    `To have the declined draft revised: duckgate run --draft ${id} AGENT`,
    `見送った下書きを直してもらうには: duckgate run --draft ${id} エージェント名`,
  );
export const stoppedByPolicy = text(
  'The agent was stopped, as the policy has changed.',
  'ポリシーが変わったため、エージェントを停止しました。',
);
export const tookBack = text(
  'It takes back a folder, a variable, the history or a limit that the agent had. Start it again to go on.',
  'エージェントに渡していたフォルダー、環境変数、履歴、上限のいずれかが狭められました。続けるには起動し直してください。',
);
export const waitsForPolicy = text(
  "The policy cannot be used just now, so the agent's last changes wait for it. `duckgate doctor` says what to mend. Ctrl-C gives them up.",
  '今はポリシーを使えないため、エージェントの最後の変更を保留しています。直す箇所は `duckgate doctor` で確認できます。Ctrl-C を押すとその変更は破棄されます。',
);

// For the agent.

export const needsRestart = text(
  "The folder of the person's that you were given shows only once they start you again.",
  '許可されたユーザーのフォルダーは、起動し直してもらうまで見えません。',
);
export const useGitItself = text(
  'Here this tool only fetches and pushes. Use git itself for all else.',
  'ここでは、このツールは fetch と push だけに使えます。それ以外は git を直接使ってください。',
);
export const cannotChangeTask = text(
  'You cannot move to another task or draft from here. The person can start you on it: `duckgate run --draft ID AGENT`.',
  'ここから別のタスクや下書きには移れません。ユーザーに `duckgate run --draft ID AGENT` で起動してもらってください。',
);
export const notAModelRoute = text('Only requests to a model are passed on.', 'モデルへのリクエストだけを中継します。');
export const notTheStandIn = text(
  'Only the key that you were given works here.',
  'ここで使えるのは、渡されたキーだけです。',
);
export const notJson = text('The request is not plain JSON.', 'リクエストが通常の JSON ではありません。');
export const notOnRecord = text(
  'The policy or the log cannot be used just now. `duckgate doctor` says why.',
  '今はポリシーか記録を使えません。原因は `duckgate doctor` で確認できます。',
);
export const unlistedModelTools = (names: readonly string[]) =>
  text(
    `The provider would act outside the sandbox, and the policy's model_tools does not list: ${someOf(names).en}.`,
    `プロバイダーがサンドボックスの外で動くことになりますが、ポリシーの model_tools に次がありません: ${someOf(names).ja}`,
  );
export const providerUnreachable = (host: string, cause: string) =>
  text(`Could not reach ${host}: ${cause}`, `${host} に接続できませんでした: ${cause}`);
