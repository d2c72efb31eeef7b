import { compose, lines, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// The companion's own words in a conversation.

export const banner = (model: string, host: string, mode: string) =>
  verbatim(`Duckgate · ${model} · ${host} · ${mode}`);

const PROMISES: Record<string, Text> = {
  strict: text("I'll ask before every step, even reading.", 'ファイルを読むときも含めて、毎回確認しますね。'),
  standard: text("I'll ask before I change or run anything.", '何かを変更したり実行したりする前には、確認しますね。'),
  draft: text(
    "I'll work in a draft, and show you the whole change before any of your files is touched.",
    '下書きの上で作業して、ファイルに反映する前に変更全体をお見せします。',
  ),
  trusted: text("Within the policy, I'll go ahead without asking.", 'ポリシーの範囲内なら、確認せずに進めますね。'),
};

export const greeting = (mode: string, planning: boolean) =>
  lines(
    planning
      ? text(
          "Hi! Tell me the goal. I'll plan it and hand it off.",
          'こんにちは。やりたいことを教えてください。計画を立てて、ワーカーに任せます。',
        )
      : text('Hi! What shall we work on?', 'こんにちは。今日は何をしましょうか？'),
    PROMISES[mode],
    text(
      '/help lists the commands. Ctrl-C stops me at any time.',
      'コマンドの一覧は /help、途中で止めたいときは Ctrl-C です。',
    ),
  );
export const goodbye = text('See you!', 'おつかれさまでした。');
export const againToLeave = text('Press Ctrl-C again to leave.', 'もう一度 Ctrl-C を押すと終了します。');
export const interrupted = text("Okay, I've stopped.", 'はい、ここで止めました。');

export const thinking = text('thinking', '考えています');
export const working = text('working', '作業しています');
export const retrying = (seconds: number) =>
  text(
    `The model is busy. I'll try again in ${seconds} s.`,
    `モデルが混み合っています。${seconds} 秒後にもう一度試しますね。`,
  );
export const trimming = text(
  "Our conversation has outgrown the model, so I'm leaving out older parts.",
  '会話が長くなってきたので、古い部分を省いて続けますね。',
);
export const noWords = text('The model ended its turn without a word.', 'モデルからの返事はありませんでした。');
export const replyCut = text(
  "The reply reached the model's length limit.",
  'モデルの出力上限に達したため、返事はここまでです。',
);
export const malformedCall = text(
  'The model garbled this call, so nothing ran. I have asked it to try again.',
  'モデルからの呼び出しが壊れていたので、実行していません。送り直してもらいます。',
);

const REMARKS: Record<string, Text> = {
  declined: text('you said no', '見送り'),
  expired: text('no answer', '返事なし'),
  skipped: text('not done', '実行せず'),
};

export function remarkOn(status: string, exitCode: number | undefined): Text | undefined {
  return REMARKS[status] ?? (exitCode ? text(`exit ${exitCode}`, `終了コード ${exitCode}`) : undefined);
}

export const offer = (alternatives: readonly string[], remembered: boolean) =>
  lines(
    remembered
      ? text(
          "You said no to that earlier, so I'm leaving it. We could do this instead:",
          'その操作は先ほど見送ったので、そのままにしています。代わりの案はこちらです。',
        )
      : text(
          "That's fine, I've left it undone. Here is what we could do instead:",
          '大丈夫です、その操作はしていません。代わりに、こんな進め方はどうでしょう。',
        ),
    ...alternatives.map((alternative, index) => verbatim(`${index + 1}. ${alternative}`)),
    text('Which would you like? Your own idea is welcome too.', 'どれにしましょうか？ ほかの案でもかまいません。'),
  );
export const howToReopen = (id: string) =>
  text(
    `Changed your mind? /reopen ${id} lets me ask again.`,
    `気が変わったときは /reopen ${id} で見送りを取り消せます。`,
  );
export const pickRefusal = text(
  '/reopen ID lifts one. Tab fills in the id.',
  '/reopen ID で取り消せます（ID は Tab で補完できます）。',
);
export const stoppedRetrying = text(
  'The model kept trying after your no, so I stopped it for this turn.',
  '見送ったあともモデルが操作を続けようとしたので、いったん止めました。',
);
export const goingInCircles = text(
  "I keep running into the same wall, so I've stopped here. How would you like to go on?",
  '同じところでつまずいているので、いったん止めました。どう進めましょうか？',
);
export const longTurn = (steps: number) =>
  text(
    `That was ${steps} steps in a row, so let me check in. Shall I go on?`,
    `${steps} ステップ続けて作業したので、ひと区切りにします。このまま続けましょうか？`,
  );
export const nobodyAnswered = text(
  "I didn't hear back, so I left that undone. Tell me when you want to go on.",
  'お返事がなかったので、実行せずにおきました。続けるときは声をかけてくださいね。',
);
export const gateStopped = text('Sorry, I have to stop here.', 'すみません、ここでいったん止まります。');

export const answerElsewhere = (summary: Text, id: string) =>
  lines(
    compose((language) => visibleLine(summary[language])),
    text(
      `I'm waiting for your answer: \`duckgate inbox\` in a terminal, or \`duckgate approve ${id}\` / \`duckgate deny ${id}\`.`,
      `お返事を待っています。ターミナルで \`duckgate inbox\`、または \`duckgate approve ${id}\` / \`duckgate deny ${id}\` を実行してください。`,
    ),
  );
export const nowhereToAsk = text(
  'there is no terminal, and `approval.channels` leaves out `inbox`',
  'ターミナルがなく、`approval.channels` にも `inbox` がありません',
);

export const takesOver = (role: string, model: string, goal: string) =>
  text(`${role} (${model}) takes over: ${goal}`, `${role}（${model}）が担当します：${goal}`);
export const reworks = (role: string, comment: string) =>
  text(`${role} has another go: ${comment}`, `${role} が手直しします：${comment}`);
export const handsBack = (role: string, sender: string, reported: boolean) =>
  reported
    ? text(`${sender} reviews the report from ${role}`, `${role} の報告を ${sender} が確認します`)
    : text(
        `${role} stopped without a report; back to ${sender}`,
        `${role} は報告せずに終了しました。${sender} に戻ります`,
      );
export const stillOnTask = (role: string) =>
  text(
    `Your next message goes to ${role}. /planner drops the task instead.`,
    `次のメッセージは ${role} に届きます。タスクをやめる場合は /planner です。`,
  );
export const recalled = text(
  "The task is closed, and you're back with the planner. Its changes are still there; /undo takes them back.",
  'タスクを閉じて、プランナーに戻りました。ここまでの変更は残っています（/undo で戻せます）。',
);
export const nothingToRecall = text('No handed-off task is under way.', '引き継ぎ中のタスクはありません。');

export const SLASH = {
  status: text('who is working, and what is allowed', '担当と、許可されていることを表示する'),
  mode: text(
    'show or set when I ask: strict, standard, draft, trusted',
    '確認の範囲を表示・変更する（strict / standard / draft / trusted）',
  ),
  review: text('review the draft, or a given one', '下書き（または指定した下書き）をレビューする'),
  undo: text('take back the last change, or a given one', '直前の変更（または指定した変更）を元に戻す'),
  reopen: text('lift a no; alone, list them', '見送りを取り消す（ID を省くと一覧）'),
  accept: text('accept your edits to the policy', '編集したポリシーを承認する'),
  planner: text('drop the task in progress (with --plan)', '進行中のタスクをやめてプランナーに戻る（--plan のとき）'),
  help: text('this list', 'この一覧を表示する'),
  quit: text('leave (or Ctrl-D)', '終了する（Ctrl-D でも可）'),
};
export const keysHelp = text(
  'Ctrl-C stops a turn. ↑ and ↓ bring back messages. End a line with \\ to go on writing.',
  'Ctrl-C で作業を止められます。↑ ↓ で入力履歴、行末の \\ で改行できます。',
);
export const unknownCommand = (name: string) =>
  text(
    `I don't know /${name}. /help lists the commands.`,
    `/${name} というコマンドはありません。一覧は /help で見られます。`,
  );
export const commandUsage = (usage: string) => text(`It goes like this: ${usage}`, `使い方は ${usage} です。`);
export const unknownMode = (modes: readonly string[]) =>
  text(`The modes are ${modes.join(', ')}.`, `モードは ${modes.join('、')} から選んでください。`);
export const modeSaved = (file: string) =>
  text(
    `That is saved in ${file}, so it holds for every agent in this project.`,
    `${file} に保存したので、このプロジェクトのすべてのエージェントに適用されます。`,
  );
export const grantHolds = (id: string, label: Text) =>
  text(`Allowed (${id}): ${visibleLine(label.en)}`, `許可中（${id}）：${visibleLine(label.ja)}`);
export const noHolds = (id: string, label: string) =>
  text(`Declined (${id}): ${visibleLine(label)}`, `見送り中（${id}）：${visibleLine(label)}`);
