import { problem } from '../base/problem.ts';
import { plural } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { quoted } from './git-problems.ts';

const said = (words: string) => visibleLine(words.slice(0, 1_000));

export const forgeProblems = {
  notAForge: (remote: string) =>
    problem(
      'unknown_forge',
      `The remote ${quoted(remote)} is not a repository on GitHub or Gitea, so it has no pull requests or CI results that I can reach.`,
      `リモート ${quoted(remote)} は GitHub や Gitea のリポジトリではないため、プルリクエストや CI の結果は扱えません。`,
    ),
  unknownForge: (server: string) =>
    problem(
      'unknown_forge',
      `I do not know what kind of server ${said(server)} is, so I sent it no token. For Gitea, set GITEA_URL to its address, and GITEA_TOKEN. For GitHub Enterprise, run \`gh auth login\`, or set GH_HOST and GH_ENTERPRISE_TOKEN.`,
      `${said(server)} がどのサービスか分からないため、トークンは送っていません。Gitea なら GITEA_URL と GITEA_TOKEN を設定してください。GitHub Enterprise なら \`gh auth login\` を実行するか、GH_HOST と GH_ENTERPRISE_TOKEN を設定してください。`,
    ),
  noToken: (host: string, variable: string) =>
    problem(
      'no_token',
      `I have no token for ${host}. The person can set ${variable} where Duckgate starts${variable === 'GITEA_TOKEN' ? '' : ', or run `gh auth login`'}.`,
      `${host} のトークンがありません。Duckgate を起動する環境で ${variable} を設定${variable === 'GITEA_TOKEN' ? '' : 'するか、`gh auth login` を実行'}してください。`,
    ),
  badToken: (host: string, variable: string) =>
    problem(
      'bad_token',
      `${host} did not accept the login. The token may be missing or expired; the person can put a new one in ${variable}.`,
      `${host} にログインできませんでした。トークンが未設定か期限切れかもしれません。${variable} に新しいトークンを設定してください。`,
    ),
  forbidden: (host: string, words: string) =>
    problem(
      'forge_forbidden',
      `${host} does not let this token do that. The person can check its permissions; for CI results, a fine-grained one needs to read Actions and Commit statuses. It said: ${said(words)}`,
      `このトークンでは ${host} に許可されませんでした。トークンの権限を確認してください（fine-grained トークンで CI の結果を読むには、Actions と Commit statuses の読み取り権限が必要です）。応答: ${said(words)}`,
    ),
  notFound: (host: string, name: string, variable: string) =>
    problem(
      'forge_not_found',
      `${host} shows me no repository ${name}. The person can check the remote's address, and that the token in ${variable} can see it.`,
      `${host} に ${name} が見つかりません。リモートのアドレスと、${variable} のトークンで参照できるかを確認してください。`,
    ),
  rateLimited: (host: string, minutes: number) =>
    problem(
      'rate_limited',
      `${host} has had enough requests for now. Try again in ${plural(minutes, 'minute')}.`,
      `${host} のリクエスト数の上限に達しました。${minutes} 分ほど待ってからお試しください。`,
    ),
  moved: (host: string) =>
    problem(
      'forge_moved',
      `${host} pointed me elsewhere, and I do not take a token across a redirect. If the repository moved, the person can update it with \`git remote set-url\`.`,
      `${host} から別の場所へ案内されましたが、転送先にはトークンを送りません。リポジトリが移動した場合は \`git remote set-url\` で更新してください。`,
    ),
  unreachable: (host: string, words: string) =>
    problem(
      'forge_unreachable',
      `I got no answer from ${host} (${said(words)}). It is safe to try again: no second pull request will be opened.`,
      `${host} から応答がありませんでした（${said(words)}）。もう一度試しても、プルリクエストが重複することはありません。`,
    ),
  refused: (host: string, words: string) =>
    problem(
      'forge_refused',
      `${host} did not take that. It said: ${said(words)}`,
      `${host} に受け付けてもらえませんでした。応答: ${said(words)}`,
    ),
  oddReply: (host: string) =>
    problem(
      'forge_reply',
      `I could not make sense of the reply from ${host}. A proxy or a login page may be in the way; please try again later.`,
      `${host} の応答を読み取れませんでした。プロキシやログイン画面が間に入っているかもしれません。時間をおいてお試しください。`,
    ),
  sameBranch: (branch: string) =>
    problem(
      'same_branch',
      `${quoted(branch)} cannot be merged into itself. Make a branch for the work, or give another "base".`,
      `${quoted(branch)} から同じブランチへのプルリクエストは作れません。作業用のブランチを作るか、別の "base" を指定してください。`,
    ),
  noSuchBase: (base: string) =>
    problem(
      'bad_branch',
      `The remote has no branch ${quoted(base)}. Leave "base" out to use its default branch.`,
      `リモートに ${quoted(base)} というブランチがありません。"base" を省くと、デフォルトブランチが使われます。`,
    ),
  notPushed: (branch: string) =>
    problem(
      'not_pushed',
      `${quoted(branch)} is not on the remote yet. Push it first, with the git tool's "push" operation.`,
      `${quoted(branch)} はまだリモートにありません。先に git ツールの "push" 操作でプッシュしてください。`,
    ),
  differsFromRemote: (branch: string) =>
    problem(
      'not_pushed',
      `${quoted(branch)} on the remote is not at the same commit as here. Push first, with the git tool's "push" operation.`,
      `リモートの ${quoted(branch)} が手元と同じコミットになっていません。先に git ツールの "push" 操作でプッシュしてください。`,
    ),
};
