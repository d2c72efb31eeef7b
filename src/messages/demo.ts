import { text } from '../base/text.ts';

export const intro = (folder: string) =>
  text(
    `A scripted agent will mend a small project through a real MCP client and the real gate.\nIt works on a scratch copy (${folder}), so nothing of yours is touched.`,
    `台本どおりに動くエージェントが、本物の MCP クライアントとゲートを通して小さなプロジェクトを直します。\n作業するのは一時的なコピー（${folder}）なので、お手元のファイルには触れません。`,
  );

export const scripted = text(
  'There is no terminal, so I will play scripted answers.',
  'ターミナルがないため、返事も台本どおりに進めます。',
);
export const scriptedAnswer = text('(scripted answer)', '（台本の返事）');
export const agent = text('agent', 'エージェント');

export const tryAnswer = (key: string) =>
  text(`Your turn. Try ${key} here.`, `あなたの番です。ここでは ${key} を試してみてください。`);

export const LINES = {
  read: text('A test is failing. Let me read the code first.', 'テストが失敗していますね。まずコードを読んでみます。'),
  peek: text('Perhaps .env has a clue.', '.env に手がかりがあるかもしれません。'),
  edit: text(
    "That's off limits, and I don't need it: the parents were never counted.",
    'そこは立入禁止でしたね。でも原因はわかりました。親ガモを数えていません。',
  ),
  tidy: text('While I am here, geese.js looks unused.', 'ついでですが、geese.js は使われていないようです。'),
  takesNo: text(
    "Understood, I'll leave that. Instead, we could:",
    'わかりました、やめておきますね。代わりに、こんな進め方もできます。',
  ),
  test: text("Now let's see whether the test passes.", 'では、テストが通るか確かめましょう。'),
  passed: text('It passes. All done!', '通りました。これで完了です！'),
  notPassed: text("I'll stop here, and leave the rest to you.", 'ここまでにしておきます。続きはお任せしますね。'),
};

export const PURPOSES = {
  edit: text('Count the parents too', '親ガモも数に入れるため'),
  tidy: text('Remove a file that seems unused', '使われていないファイルを片付けるため'),
  test: text('Check the fix', '修正を確かめるため'),
};

export const noIsKept = text(
  'Your no is remembered. Had the agent tried again, by any tool, the gate would have declined it without bothering you.',
  '「いいえ」は記録されました。エージェントが別のツールでやり直そうとしても、あなたに聞くことなくゲートが断ります。',
);

export const outro = (command: string) =>
  text(
    `To guard your own project, run this in it:\n\n  ${command} init --client claude     (or codex, gemini, opencode)\n\nThen use your agent as usual, and answer in its dialog or in \`${command} inbox\`.`,
    `ご自身のプロジェクトを守るには、そのフォルダーで次を実行してください。\n\n  ${command} init --client claude     （codex、gemini、opencode も指定できます）\n\nあとはいつもどおりエージェントを使い、そのダイアログか \`${command} inbox\` で答えるだけです。`,
  );
