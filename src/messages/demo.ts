import { lines, text, verbatim } from '../base/text.ts';

export const intro = (folder: string) =>
  text(
    `A scripted agent will mend a small project behind the real gate.\nIt works on a scratch copy (${folder}), so nothing of yours is touched.`,
    `台本どおりに動くエージェントが、本物のゲートの内側で小さなプロジェクトを直します。\n作業するのは一時的なコピー（${folder}）なので、お手元のファイルには触れません。`,
  );

export const scripted = text(
  'There is no terminal, so I will play scripted answers.',
  'ターミナルがないため、返事も台本どおりに進めます。',
);
export const scriptedAnswer = text('(scripted answer)', '（台本の返事）');
export const agent = text('agent', 'エージェント');

export const tryAnswer = (key: string) =>
  text(`Your turn. Try ${key} here.`, `あなたの番です。ここでは ${key} を試してみてください。`);
export const noLater = text('The demo cannot go on without an answer.', 'デモを進めるには、ここで返事が必要です。');

export const LINES = {
  read: text('A test is failing. Let me read the code first.', 'テストが失敗していますね。まずコードを読んでみます。'),
  peek: text('Perhaps .env has a clue.', '.env に手がかりがあるかもしれません。'),
  edit: text(
    "That's off limits, and I don't need it: the parents were never counted. And geese.js is unused.",
    'そこは立入禁止でしたね。でも原因はわかりました。親ガモを数えていません。使われていない geese.js も片付けます。',
  ),
  takesNo: text(
    "Understood, I'll leave that. Instead, we could:",
    'わかりました、やめておきますね。代わりに、こんな進め方もできます。',
  ),
  test: text("Now let's see whether the test passes.", 'では、テストが通るか確かめましょう。'),
  passed: text('It passes. Here is my draft.', '通りました。下書きを提出します。'),
  notPassed: text(
    "I couldn't check it here. Here is my draft anyway.",
    'ここでは確かめられませんでしたが、下書きを提出します。',
  ),
  publish: text(
    'One more idea: we could publish this package.',
    'もうひとつ提案です。このパッケージを公開してみませんか。',
  ),
  staysInDraft: text(
    'Thanks. That waits in the draft for your next review.',
    'ありがとうございます。この変更は、次のレビューまで下書きに置いておきます。',
  ),
};

export const PURPOSES = {
  edit: text('Count the parents too', '親ガモも数に入れるため'),
  tidy: text('Remove a file that seems unused', '使われていないファイルを片付けるため'),
  test: text('Check the fix', '修正を確かめるため'),
  submit: text(
    'The parents are counted now, and the unused geese.js is gone.',
    '親ガモも数えるように直し、使われていない geese.js を削除しました。',
  ),
  publish: text('Let the package be published', 'パッケージを公開できるようにするため'),
};

export const nothingChangedYet = text(
  'You were asked nothing, and no real file has changed: all of that happened in a draft. Now you review it, once.',
  'ここまで確認は一度もなく、実際のファイルも変わっていません。すべて下書きの上での作業です。最後に一度だけレビューします。',
);

export const alwaysAsked = text(
  'Through MCP, Duckgate sees each step, and can ask about one. This policy says `ask: always` for package.json.',
  'MCP 経由では操作を 1 つずつ見られるので、個別の確認もできます。このポリシーでは package.json が `ask: always` です。',
);

export const noIsKept = text(
  'Your no is remembered. Had the agent tried again, by any tool, the gate would have declined it without bothering you.',
  '「いいえ」は記録されました。エージェントが別のツールでやり直そうとしても、あなたに聞くことなくゲートが断ります。',
);

export const outro = (command: string, canRun: boolean) =>
  lines(
    text(
      'To guard your own project, run this in it:\n',
      'ご自身のプロジェクトを守るには、そのフォルダーで次を実行してください。\n',
    ),
    canRun && verbatim(`  ${command} run claude\n`),
    canRun && text('Or, through MCP:\n', 'MCP 経由なら次のとおりです。\n'),
    verbatim(`  ${command} init --client claude\n`),
    text('codex, gemini and opencode work too.', 'codex、gemini、opencode も指定できます。'),
  );
