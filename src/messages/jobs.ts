import { someOf, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

export const riskKeepsRunning = text(
  'It keeps running, with no time limit, until it is stopped or the task ends. `duckgate jobs` lists it, and `duckgate jobs stop ID` stops it.',
  '止めるかタスクが終わるまで、時間の制限なく動き続けます。`duckgate jobs` で ID を調べ、`duckgate jobs stop ID` で止められます。',
);

export const started = (id: string) =>
  text(
    `Started as job ${id}. It follows edits to the project. Read it with job_output, and end it with job_stop. What it changes is judged when it ends.`,
    `ジョブ ${id} として起動しました。プロジェクトへの編集は自動で反映されます。出力は job_output で読み、job_stop で終了してください。ジョブによる変更は、終了したときに確かめます。`,
  );

export function published(ports: readonly number[]): Text {
  const names = someOf(
    ports.map((port) => `localhost:${port}`),
    ports.length,
  );
  return text(
    `Once it listens, the person can open ${names.en}.`,
    `待ち受けが始まれば、ユーザーは ${names.ja} で開けます。`,
  );
}

export const stillRuns = (id: string, printed: boolean) =>
  text(
    `Job ${id} is still running. ${printed ? 'New output:' : 'No new output.'}`,
    `ジョブ ${id} は実行中です。${printed ? '新しい出力:' : '新しい出力はありません。'}`,
  );

export const notSeen = (seconds: number) =>
  text(
    `That text did not come within ${seconds} s. Call again to wait on.`,
    `${seconds} 秒待ちましたが、その文字列は現れませんでした。待ち続けるには、もう一度呼び出してください。`,
  );

export const ended = (id: string, wasStopped: boolean) =>
  wasStopped
    ? text(`Job ${id} was stopped.`, `ジョブ ${id} を止めました。`)
    : text(`Job ${id} has ended.`, `ジョブ ${id} は終了しました。`);

export const stoppedByPerson = (id: string) =>
  text(
    `[The person has stopped job ${id}. Ask them before you start it again.]`,
    `[ユーザーがジョブ ${id} を止めました。起動し直す前に、ユーザーに確認してください。]`,
  );

export const jobHasNoTimeout = text(
  'A job has no `timeout`. Leave that out, and end the job with job_stop.',
  'ジョブに `timeout` は指定できません。外したうえで、終了には job_stop を使ってください。',
);

export const policyChanged = (id: string) =>
  text(
    `The policy was edited, and I could no longer confirm that job ${id} may run as it was started, so I stopped it. Start it again to run it under the new policy.`,
    `ポリシーが編集され、ジョブ ${id} を起動時の条件のまま動かしてよいか確認できなくなったため、止めました。新しいポリシーで動かすには、起動し直してください。`,
  );

export const stillAllowed = text('The job may go on.', 'ジョブはこのまま続けられます。');

export const riskListensOnMachine = text(
  "It shares your machine's network, so it can listen on any port, where other machines may reach it too.",
  'このマシンのネットワークをそのまま使うため、どのポートでも待ち受けでき、ほかのマシンから接続されることもあります。',
);

export const riskSeesHistory = text(
  'It also sees the git history: messages, authors, and past versions of the files that it may see.',
  'git の履歴（コミットメッセージ、作者、見てよいファイルの過去の版）も見えます。',
);

export const endedWithTask = text(
  "The job's task has ended, so I stopped it. What it wrote since the last command reaches neither the draft nor the project.",
  'タスクが終わったのでジョブを止めました。最後のコマンド以降のジョブの書き込みは、下書きにもプロジェクトにも反映していません。',
);

export const noSuchJob = (id: string) =>
  text(
    `There is no job ${visibleLine(id.slice(0, 40))}. \`task_status\` and \`duckgate jobs\` list those that run.`,
    `${visibleLine(id.slice(0, 40))} というジョブはありません。実行中のジョブは \`task_status\` か \`duckgate jobs\` で確認できます。`,
  );

export const tooManyJobs = (most: number) =>
  text(
    `${most} jobs are running already, which is the most at once. End one with job_stop.`,
    `同時に動かせるジョブは ${most} 個までです。job_stop でどれかを終了してください。`,
  );

export const killedWithShell = text(
  'Whatever `&` left running ended with the shell. To keep a server running, call shell_exec with `background: true`, and no `&`.',
  '`&` で起動したものは、シェルの終了とともに止まりました。動かし続けるには、`&` を付けずに `background: true` で shell_exec を呼んでください。',
);

export const jobLine = ({ id, command, ports }: { id: string; command: string; ports: readonly number[] }) =>
  verbatim([id, visibleLine(command.slice(0, 200)), ...ports.map((port) => `localhost:${port}`)].join('  '));

export const noJobs = text('No job is running.', '実行中のジョブはありません。');

export const stopNotSeen = (id: string) =>
  text(
    `I asked its server to stop job ${id}, but it still runs. It also ends when that client is closed.`,
    `ジョブ ${id} の停止をサーバーに伝えましたが、まだ動いています。そのクライアントを閉じれば、ジョブも終了します。`,
  );
