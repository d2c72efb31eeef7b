import type { Code } from '../base/codes.ts';
import { Problem, problem } from '../base/problem.ts';
import { lines, plural, someOf, type Text, text, verbatim } from '../base/text.ts';
import { visibleBlock, visibleLine } from '../base/visible.ts';

const MOST_QUOTED = 4_000;

export const quoted = (name: string) => `"${visibleLine(name.slice(0, 200))}"`;

/** It names files that git came upon, which the role may have no right to know of. */
export class FileProblem extends Problem {
  constructor(
    { code, text: message }: Problem,
    readonly paths: readonly string[],
  ) {
    super(code, message);
  }
}

/** A problem, followed by the end of what git or a hook printed. */
function withOutput(code: Code, en: string, ja: string, output: string): Problem {
  const end = output.length > MOST_QUOTED ? `…${output.slice(-MOST_QUOTED)}` : output;
  return new Problem(code, lines(text(en, ja), verbatim(visibleBlock(end.trim()))));
}

const STOPPED = {
  timeout: text('it took too long', '時間がかかりすぎた'),
  cancelled: text('the call was cancelled', '呼び出しが取り消された'),
  too_much_output: text('it printed too much', '出力が大きすぎた'),
};

export const gitProblems = {
  notInstalled: () =>
    problem(
      'git_missing',
      'I could not find git. Please install it, or add it to PATH.',
      'git が見つかりませんでした。インストールするか、PATH に追加してください。',
    ),
  tooOld: (command: string, version: string) =>
    problem(
      'git_failed',
      `This needs git ${version} or later, for its ${command} command. Please update git.`,
      `この操作（${command}）には git ${version} 以降が必要です。git を更新してください。`,
    ),
  tooManyParents: () =>
    problem(
      'git_failed',
      'A merge of more than two commits cannot land. Merge them one at a time.',
      '3 つ以上のコミットを一度にまとめたマージは反映できません。1 つずつマージしてください。',
    ),
  commitConflicts: (path: string) =>
    problem(
      'conflict',
      `A commit of the draft conflicts in ${quoted(path)} with what the person has committed since. Rebase onto their branch, which \`git branch -r\` lists under person/, and submit again.`,
      `下書きのコミットが、その後のユーザーのコミットと ${quoted(path)} で競合しています。ユーザーのブランチ（\`git branch -r\` の person/ 以下）に rebase してから、もう一度提出してください。`,
    ),
  notARepository: () =>
    problem(
      'not_a_repository',
      'This project is not in a git repository. Once the person runs `git init`, git will work here.',
      'このプロジェクトは git リポジトリではないようです。`git init` を実行していただくと、git を使えるようになります。',
    ),
  stopped: (command: string, why: keyof typeof STOPPED) =>
    problem(
      why,
      `I stopped git ${command} because ${STOPPED[why].en}. Check the status before trying again.`,
      `${STOPPED[why].ja}ため、git ${command} を止めました。状態を確認してから、もう一度お試しください。`,
    ),
  failed: (command: string, output: string) =>
    withOutput(
      'git_failed',
      `git ${command} did not work. It said:`,
      `git ${command} がうまくいきませんでした。`,
      output,
    ),
  stale: () =>
    problem(
      'stale',
      'The files or the repository changed after the preview, so I left everything as it is. Call again for a fresh preview.',
      'プレビューのあとでファイルかリポジトリが変わったため、何もしていません。もう一度呼び出すと、最新の内容で確認できます。',
    ),
  busy: () =>
    problem(
      'git_busy',
      'Another git is at work here (index.lock exists). Try again in a moment; if none is running, the person can remove that file.',
      '別の git が動いているようです（index.lock があります）。少し待ってからお試しください。動いていなければ、そのファイルを削除してください。',
    ),
  unfinished: (operation: string) =>
    problem(
      'git_unfinished',
      `A ${operation} is under way here. The person needs to finish or abort it first.`,
      `${operation} の途中のようです。先に完了するか、中止していただけますか。`,
    ),
  badBranchName: (name: string) =>
    problem(
      'bad_branch',
      `${quoted(name)} cannot be used as a branch name. Give a plain one, such as "fix/login".`,
      `${quoted(name)} はブランチ名に使えません。"fix/login" のような名前を指定してください。`,
    ),
  twinBranch: (name: string, twin: string) =>
    problem(
      'bad_branch',
      `${quoted(name)} is too like the branch ${quoted(twin)}: some systems cannot tell them apart. Use that one, or another name.`,
      `${quoted(name)} は既存のブランチ ${quoted(twin)} と区別できない環境があります。そちらを使うか、別の名前にしてください。`,
    ),
  notACommit: (ref: string) =>
    problem(
      'bad_ref',
      `${quoted(ref)} does not name one commit. Give a branch, a tag, a commit id or something like "HEAD~2".`,
      `${quoted(ref)} に当たるコミットがありません。ブランチ名、タグ、コミット ID、"HEAD~2" などを 1 つ指定してください。`,
    ),
  detached: () =>
    problem(
      'detached_head',
      'No branch is checked out. Make one first, with the "branch" operation.',
      'いまはどのブランチにもいません。先に "branch" 操作でブランチを作ってください。',
    ),
  needsField: (operation: string, field: string) =>
    problem('invalid_arguments', `"${operation}" needs "${field}".`, `"${operation}" には "${field}" が必要です。`),
  strayField: (operation: string, field: string) =>
    problem(
      'invalid_arguments',
      `"${operation}" does not take "${field}". Call again without it.`,
      `"${operation}" では "${field}" を使えません。外してから呼び出してください。`,
    ),
  notCurrentBranch: (asked: string, current: string) =>
    problem(
      'not_current_branch',
      `This works only on the current branch, ${quoted(current)}. To use ${quoted(asked)}, switch to it with the "branch" operation.`,
      `対象にできるのは、いまのブランチ ${quoted(current)} だけです。${quoted(asked)} を使うには、"branch" 操作で切り替えてください。`,
    ),
  noCommitYet: () =>
    problem(
      'no_commit',
      'This branch has no commit yet. Commit first.',
      'このブランチにはまだコミットがありません。先にコミットしてください。',
    ),
  nothingToCommit: (notes: readonly Text[]) =>
    new Problem(
      'nothing_to_commit',
      lines(
        text(
          'There is nothing to commit: no file that is yours to commit has changed.',
          'コミットするものがありません。このタスクでコミットできるファイルに変更はありませんでした。',
        ),
        ...notes,
      ),
    ),
  nothingToCommitAt: (path: string, notes: readonly Text[]) =>
    new Problem(
      'nothing_to_commit',
      lines(
        text(
          `There is nothing to commit at ${quoted(path)}. Ignored files and nested repositories are never added; "status" lists what has changed.`,
          `${quoted(path)} にはコミットできる変更がありません。無視されているファイルと入れ子のリポジトリは対象外です。変更は "status" で確認できます。`,
        ),
        ...notes,
      ),
    ),
  tooManyFiles: (count: number, most: number) =>
    problem(
      'too_large',
      `That would touch ${count} files, and I handle ${most} at most. Take fewer at a time, or leave it to the person.`,
      `対象が ${count} ファイルあり、上限の ${most} を超えています。何回かに分けるか、直接 git で操作してください。`,
    ),
  tooLarge: (path: string) =>
    problem(
      'too_large',
      `${quoted(path)} is over 10 MB. Leave it out with "paths"; the person can commit it.`,
      `${quoted(path)} は 10 MB を超えています。"paths" で対象から外し、必要なら直接コミットしてください。`,
    ),
  conflict: (path: string) =>
    problem(
      'git_unfinished',
      `${quoted(path)} has a conflict that is not marked as resolved. The person can mark it with \`git add\`.`,
      `${quoted(path)} のコンフリクトが未解決のままです。解決したら \`git add\` を実行してください。`,
    ),
  conflictNotYours: () =>
    problem(
      'git_unfinished',
      'The merge has a conflict in a file that this role cannot commit. If it is a lock file, run the install again, which rewrites it. Otherwise the person needs to finish or abort the merge.',
      'このロールではコミットできないファイルにコンフリクトがあります。ロックファイルなら、インストールをやり直すと解決します。それ以外の場合は、ユーザーにマージの完了か中止をお願いしてください。',
    ),
  carriesHidden: () =>
    problem(
      'switch_out_of_reach',
      'One side has renamed a file or a folder, so this merge would move content that this role may not read to another path. No call can do that, so ask the person to merge.',
      '片方でファイルかフォルダーの名前が変わっているため、このマージでは、このロールが読めない内容が別のパスへ移ります。どの呼び出しでも実行できないので、ユーザーにマージをお願いしてください。',
    ),
  conflictOutOfReach: () =>
    problem(
      'switch_out_of_reach',
      "This merge has a conflict beyond this role's reach: in a file that it may not read or that is protected, outside the project, or between moved folders. No call can resolve that, so ask the person to merge.",
      'このマージには、このロールでは解決できないコンフリクトがあります（読めないファイル、保護されたファイル、プロジェクトの外、またはフォルダーの移動どうし）。ユーザーにマージをお願いしてください。',
    ),
  markersLeft: (paths: readonly string[]) => {
    const some = someOf(paths.map(quoted), 20);
    return problem(
      'git_unfinished',
      `There are still conflict markers in ${some.en}. Resolve them, and call again.`,
      `${some.ja} にコンフリクトマーカーが残っています。解決してから、もう一度呼び出してください。`,
    );
  },
  stagedInTheWay: (paths: readonly string[]) => {
    const some = someOf(paths.map(quoted));
    return new FileProblem(
      problem(
        'uncommitted_work',
        `The commits conflict with a version of ${some.en} that is only in the person's index. They can commit or unstage it first.`,
        `コミットが、ユーザーのインデックスにしかない ${some.ja} の内容と競合します。先にコミットするか、ステージから外してください。`,
      ),
      paths,
    );
  },
  stagedWork: () =>
    problem(
      'uncommitted_work',
      'This merge has conflicts, and work is staged in git, which aborting the merge would lose. Commit that first, or ask the person to unstage it.',
      'このマージではコンフリクトが起きますが、ステージ済みの変更があり、マージを中止すると失われてしまいます。先にコミットするか、ユーザーにステージの解除をお願いしてください。',
    ),
  branchSwitched: (seen: string, current: string) =>
    problem(
      'stale',
      `This task last saw the branch ${quoted(seen)}, but someone has switched to ${quoted(current)}, so I did nothing. To go back, use the "branch" operation with ${quoted(seen)}. To go on here, call "status" first.`,
      `このタスクが最後に見たブランチは ${quoted(seen)} ですが、いまは ${quoted(current)} に切り替わっているため、何もしていません。戻るには "branch" 操作で ${quoted(seen)} を指定してください。このまま続けるなら、先に "status" を呼び出してください。`,
    ),
  filtered: (path: string, filter: string) =>
    new FileProblem(
      problem(
        'git_filter',
        `${quoted(path)} is stored through the git filter ${quoted(filter)}, a program that I do not run. Leave this file to the person. The "commit" operation can name the other files in "paths".`,
        `${quoted(path)} は git のフィルター ${quoted(filter)} を通して保存されるファイルです。フィルターは実行しないため、このファイルは直接 git で操作してください。ほかのファイルは、"commit" 操作の "paths" で指定すればコミットできます。`,
      ),
      [path],
    ),
  needsLfsHook: () =>
    problem(
      'git_filter',
      'These commits hold Git LFS files, which only the pre-push hook uploads. The person can push them, or set `hooks: run`.',
      'Git LFS のファイルが含まれていて、アップロードには pre-push フックが必要です。直接プッシュするか、`hooks: run` を設定してください。',
    ),
  writableConfig: (path: string) =>
    problem(
      'git_config_writable',
      `Git reads settings from ${quoted(path)}, which this role may write, and settings can run programs. Adding it to deny_paths makes this safe.`,
      `git の設定ファイル ${quoted(path)} をこのロールで書き換えられるため、任意のプログラムを実行できてしまいます。deny_paths に追加してください。`,
    ),
  hookRefused: (hook: string, output: string) =>
    withOutput(
      'hook_failed',
      `The ${hook} hook stopped the commit. It said:`,
      `${hook} フックで止まったため、コミットしていません。`,
      output,
    ),
  hookChangedFiles: () =>
    problem(
      'stale',
      'A hook changed what would be committed, so I made no commit. Call again to commit the files as they are now.',
      'フックがコミットの内容を変更したため、コミットしていません。もう一度呼び出すと、いまの内容でコミットできます。',
    ),
  outOfReach: (ref: string, count: number) =>
    problem(
      'switch_out_of_reach',
      `Bringing in ${quoted(ref)} would change ${plural(count, 'path')} outside the project, or add or remove a submodule. No call can do that, so ask the person, or make a new branch here.`,
      `${quoted(ref)} を取り込むと、プロジェクトの外のファイルやサブモジュールの増減など、扱えない変更が ${count} 件あります。ユーザーに操作をお願いするか、ここから新しいブランチを作ってください。`,
    ),
  wouldOverwrite: (ref: string, paths: readonly string[]) => {
    const some = someOf(paths.map(quoted));
    return new FileProblem(
      problem(
        'uncommitted_work',
        `Uncommitted work in ${some.en} would be overwritten by the files of ${quoted(ref)}. Commit it first.`,
        `${quoted(ref)} の内容で、${some.ja} の未コミットの変更が上書きされてしまいます。先にコミットしてください。`,
      ),
      paths,
    );
  },
  fetchFailed: (remote: string, output: string) =>
    withOutput(
      'fetch_failed',
      `I could not fetch from ${quoted(remote)}. If it needs a login, the person can set up a credential helper or an SSH agent: I cannot type a password. Git said:`,
      `${quoted(remote)} から取得できませんでした。パスワードは入力できないため、ログインが必要な場合は credential helper か SSH エージェントを設定してください。`,
      output,
    ),
  unknownRemote: (asked: string | undefined, names: readonly string[]) => {
    if (names.length === 0) {
      return problem(
        'unknown_remote',
        'This repository has no remote. The person can add one with `git remote add`.',
        'このリポジトリにはリモートがありません。`git remote add` で追加してください。',
      );
    }
    const known = someOf(names.map(quoted));
    return problem(
      'unknown_remote',
      `${asked === undefined ? 'I cannot tell which remote to use' : `There is no remote named ${quoted(asked)}`}. The remotes are ${known.en}.`,
      `${asked === undefined ? 'どのリモートを使うか決められません' : `${quoted(asked)} というリモートはありません`}。使えるのは ${known.ja} です。`,
    );
  },
  behind: (remote: string, branch: string) =>
    problem(
      'push_rejected',
      `${quoted(branch)} on ${quoted(remote)} has commits that are not here, and I never force a push. Use "fetch", and then "merge" with ref ${quoted(`${remote}/${branch}`)}, if this role has them. Otherwise the person can pull, or you can push a new branch.`,
      `${quoted(remote)} の ${quoted(branch)} に、手元にないコミットがあります。強制プッシュはしません。このロールで使えるなら、"fetch" のあと ref に ${quoted(`${remote}/${branch}`)} を指定して "merge" してください。使えなければ、ユーザーに pull をお願いするか、新しいブランチでプッシュしてください。`,
    ),
  remoteFailed: (remote: string, output: string) =>
    withOutput(
      'push_failed',
      `The push to ${quoted(remote)} did not go through. If it needs a login, the person can set up a credential helper or an SSH agent: I cannot type a password. Git said:`,
      `${quoted(remote)} へプッシュできませんでした。パスワードは入力できないため、ログインが必要な場合は credential helper か SSH エージェントを設定してください。`,
      output,
    ),
};
