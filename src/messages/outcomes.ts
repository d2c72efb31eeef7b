import { bullet, lines, someOf, type Text, text } from '../base/text.ts';

// What the agent is told. A person reads it too, in the client.

export const denied = (reason: Text, rule: string | undefined) =>
  text(
    `Not done: this is not allowed${rule ? ` (${rule})` : ''}. ${reason.en}`,
    `実行していません。許可されていない操作です${rule ? `（${rule}）` : ''}。${reason.ja}`,
  );

export const notDone = (reason: Text) => text(`Not done. ${reason.en}`, `実行していません。${reason.ja}`);

export const pendingAnswer = (id: string, inbox: boolean) =>
  text(
    `Not done yet: waiting for the person's answer. ${inbox ? `They can answer in a terminal with \`duckgate inbox\`, or \`duckgate approve ${id}\` / \`duckgate deny ${id}\`.` : "They can answer in this client's dialog."} Tell them so, then call \`wait\` with id "${id}". It runs by itself on a yes.`,
    `まだ実行していません。ユーザーの返事を待っています。${inbox ? `ターミナルで \`duckgate inbox\`、または \`duckgate approve ${id}\` / \`duckgate deny ${id}\` を実行すると答えられます。` : 'このクライアントのダイアログで答えられます。'}そのことを伝えてから、id "${id}" で \`wait\` を呼んでください。承認されれば自動で実行されます。`,
  );

export const stillRunning = (id: string, hasOutput: boolean) =>
  text(
    `Not done yet: it is still running. Call \`wait\` with id "${id}" for the outcome, and add \`stop: true\` to end it.${hasOutput ? ' Its output so far ends with:' : ''}`,
    `まだ終わっていません。実行中です。id "${id}" で \`wait\` を呼ぶと結果を受け取れます。\`stop: true\` を付けると中止します。${hasOutput ? 'ここまでの出力の末尾:' : ''}`,
  );

export const expired = text(
  'Not done: nobody answered in time. That is not a no, so you may ask again when the person is back.',
  '実行していません。時間内に返事がありませんでした。断られたわけではないので、ユーザーが戻ったらもう一度聞いてかまいません。',
);

export const policyMoved = text(
  'The policy or a grant has changed since this call was worked out, and it would no longer run just as planned. Please call again.',
  'この呼び出しの内容を決めたあとでポリシーか許可が変わり、そのとおりには実行できなくなりました。もう一度呼び出してください。',
);

export const argumentsNotObject = text(
  'A call is the name of a tool, and its arguments as one object.',
  '呼び出しには、ツール名と、引数をまとめた 1 つのオブジェクトを指定してください。',
);

export const badWait = text(
  '`wait` takes an `id`, which is text, and may take an `offset`, which is a whole number.',
  '`wait` には `id`（文字列）を指定します。`offset` を付ける場合は整数にしてください。',
);

export const cancelled = text('The call was cancelled.', '呼び出しが取り消されました。');

export const declined = (
  earlier: string | undefined,
  comment: string | null | undefined,
  alternatives: readonly Text[],
) =>
  lines(
    earlier
      ? text(
          `Not done: the person already said no to this (${earlier}), so I did not ask again. Only they can lift that, with \`duckgate reopen ${earlier}\`.`,
          `実行していません。同じ内容をユーザーがすでに断っている（${earlier}）ので、改めて聞いてはいません。取り消せるのはユーザーだけです（\`duckgate reopen ${earlier}\`）。`,
        )
      : text(
          'Not done: the person said no. That is a choice, not an error.',
          '実行していません。ユーザーは今回は見送ることにしました。エラーではありません。',
        ),
    Boolean(comment) && text(`Their comment: ${comment}`, `ユーザーのコメント：${comment}`),
    text(
      'Acknowledge it in your own natural words, as a partner would. Do not try it again, or reach the same result another way. Offer these alternatives, and let them choose:',
      '相棒として、自分の言葉で自然に受け止めてください。やり直したり、別の方法で同じ結果を狙ったりしてはいけません。次のような代案を示して、選んでもらいましょう。',
    ),
    ...alternatives.map(bullet),
  );

export const ALTERNATIVES = {
  showCode: text('Show the change here, and write nothing', '変更内容をここに示すだけにして、ファイルには書き込まない'),
  smallerChange: text('Make a smaller or different change', 'もっと小さな変更や、別のやり方にする'),
  oneAtATime: text('Go through the files one at a time', 'ファイルを 1 つずつ確認しながら進める'),
  keepFile: text('Keep the file, and check what still uses it', 'ファイルは残して、どこで使われているかを調べる'),
  runYourself: text('Run it yourself, and share the result', 'ご自身で実行して、結果を教えてもらう'),
  explainCommand: text('Explain what the command does, and run nothing', '実行はせず、コマンドの内容を説明する'),
  readInstead: text('Work it out by reading the code instead', '代わりにコードを読んで確かめる'),
  pasteIt: text('Paste just the part that matters', '必要な部分だけを貼り付けてもらう'),
  without: text('Go on without it', 'この操作はせずに先へ進める'),
  showCall: text('Show exactly what would be sent, and send nothing', '送る内容を示すだけにして、実際には送らない'),
  leaveLocal: text('Leave the work as it is, for you to review first', '作業は今のままにして、先に内容を見てもらう'),
  narrowerPlan: text('Propose a smaller plan', '範囲を絞った計画を出し直す'),
  discussPlan: text('Talk the plan through first', '先に進め方を相談する'),
};

export const unexpected = (cause: string) =>
  text(
    `Something went wrong inside Duckgate (${cause}), so I stopped to be safe. Try again; if it repeats, \`duckgate doctor\` may show why.`,
    `Duckgate の内部で問題が起きたため（${cause}）、安全のために止めました。もう一度試しても続く場合は、\`duckgate doctor\` で確認してください。`,
  );

export const askingFailed = (cause: string) =>
  text(
    `I could not ask the person (${cause}), so I stopped to be safe. Nothing was changed. Try again in a moment.`,
    `ユーザーに確認できなかったため（${cause}）、安全のために止めました。何も変更していません。少し待ってから、もう一度お試しください。`,
  );

export const nobodyToAsk = text(
  'I have no way to ask the person: this client cannot show a question, and `approval.channels` leaves out `inbox`. Add `inbox` there.',
  'ユーザーに確認する手段がありません。このクライアントは質問を表示できず、`approval.channels` にも `inbox` がありません。`inbox` を追加してください。',
);

export const endUnrecorded = (reason: Text) =>
  text(
    `The log has its start, but not its end. ${reason.en}`,
    `開始はログに残っていますが、終了を記録できませんでした。${reason.ja}`,
  );

export const badArguments = (mistakes: readonly Text[]) =>
  lines(text('The arguments need mending:', '引数を直してください。'), ...mistakes.slice(0, 10).map(bullet));

export const unknownCall = (id: string) =>
  text(
    `I know no call "${id}" of yours. Use the id from a pending result.`,
    `"${id}" という呼び出しは見当たりません。保留中の結果にあった id を使ってください。`,
  );

export const endedEarlier = (id: string, status: string) =>
  text(
    `${status === 'done' ? 'Done' : 'Not done'}: call ${id} ended earlier as "${status}". Its full result is no longer kept.`,
    `${status === 'done' ? '完了しています' : '実行していません'}。呼び出し ${id} は "${status}" で終わっていて、詳しい結果はもう残っていません。`,
  );

export const notOpen = (id: string, state: string | undefined) => {
  const why: Record<string, Text> = {
    approved: text('was already approved', 'すでに承認されています'),
    declined: text('was already declined', 'すでに見送られています'),
    expired: text('has expired', '期限が切れています'),
    withdrawn: text('was withdrawn', '取り下げられています'),
  };
  const reason = why[state ?? ''] ?? text('does not exist', '見つかりません');
  return text(
    `Request ${id} ${reason.en}. \`duckgate pending\` lists those that are open.`,
    `確認 ${id} は${reason.ja}。返事待ちの一覧は \`duckgate pending\` で見られます。`,
  );
};

export const wrongChannel = (id: string) =>
  text(
    `Request ${id} cannot be answered here: \`approval.channels\` in the policy leaves this channel out.`,
    `確認 ${id} にはここから答えられません。ポリシーの \`approval.channels\` に含まれていないためです。`,
  );

export const noGrantOffered = (id: string) =>
  text(
    `Request ${id} has no grant on offer, so it is still open. Approve it without a grant.`,
    `確認 ${id} ではまとめての許可を選べないため、まだ返事待ちです。まとめて許可せずに承認してください。`,
  );

export const saidNoBefore = (labels: readonly string[]) => {
  const some = someOf(labels, 3);
  return text(
    `You declined or undid something else for ${some.en} earlier.`,
    `${some.ja} については、以前に別の内容を見送るか、元に戻しています。`,
  );
};

export const grantCommand = (command: string) =>
  text(`\`${command}\`, for the rest of this task`, `このタスクの間、\`${command}\` の実行`);

export const grantConfined = text(
  'any allowed command in the sandbox, for the rest of this task (file changes are still asked about)',
  'このタスクの間、サンドボックス内での許可済みコマンドの実行（ファイルの変更は別途確認します）',
);

export const grantFolder = (folder: string) =>
  folder === ''
    ? text(
        'changes to files directly in the project root, for the rest of this task',
        'このタスクの間、プロジェクト直下のファイルの変更',
      )
    : text(`changes in ${folder}/ and below, for the rest of this task`, `このタスクの間、${folder}/ 以下の変更`);

export const grantFolders = (folders: readonly string[]) => {
  const names = folders.map((folder) => (folder === '' ? './*' : `${folder}/`));
  return text(
    `changes in ${names.join(', ')}, for the rest of this task`,
    `このタスクの間、${names.join('、')} の変更`,
  );
};

export const grantTask = (paths: readonly string[]) =>
  text(
    `this whole task: its changes in ${paths.join(', ') || '-'}, its sandboxed commands and its subtasks (never git or other servers)`,
    `このタスク全体（${paths.join('、') || '-'} の変更、サンドボックス内のコマンド、サブタスク。git やほかのサーバーは除く）`,
  );
