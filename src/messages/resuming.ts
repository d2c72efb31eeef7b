import { listOf, someOf, type Text, text } from '../base/text.ts';

// Going on with a task that an earlier agent left.

export function tasksLeft(ids: readonly string[]): Text {
  const some = someOf(ids);
  return text(
    `[An earlier agent left task ${some.en}. If you are going on with that same work, call task_accept with its id before you change anything. For other work, leave it.]`,
    `[前のエージェントが残したタスクがあります: ${some.ja}。同じ作業の続きなら、何かを変更する前にその id で task_accept を呼んでください。別の作業なら、そのままで構いません。]`,
  );
}

export const tookUp = (id: string) =>
  text(
    `[You go on with task ${id}. What it has spent of its budget still counts; handoff proposes a new task with a fresh one. task_status says what was done.]`,
    `[タスク ${id} を続けます。使った予算はそのまま数えます。新しい予算が必要なら handoff で新しいタスクを提案してください。これまでの作業は task_status で確認できます。]`,
  );

export function accessHolds(labels: readonly Text[]): Text {
  const { en, ja } = listOf(labels);
  return text(`[It still has ${en}.]`, `[引き続き有効です。${ja}]`);
}

export const accessLapsed = (hours: number) =>
  text(
    `[It lay idle for over ${hours} hours, so its access has lapsed. Request again what you still need.]`,
    `[${hours} 時間以上動きがなかったため、追加の許可は失効しました。まだ必要なものは、改めてお願いしてください。]`,
  );

export const stillHeld = (id: string) =>
  text(
    `Another agent, which still runs, is on task ${id}. Take another task, or have the person end that agent first.`,
    `タスク ${id} は、動作中の別のエージェントが担当しています。別のタスクを選ぶか、先にそのエージェントを終了してもらってください。`,
  );

export const inReview = (id: string) =>
  text(
    `The draft of task ${id} waits for the person's review. It can be taken up once they have answered.`,
    `タスク ${id} の下書きはレビュー待ちです。返事があったあとに引き継げます。`,
  );

export const ended = (id: string) =>
  text(
    `Task ${id}, or one above it, is reported or has ended, so it cannot be taken up.`,
    `タスク ${id} かその上位のタスクが報告済みか終了しているため、引き継げません。`,
  );

export const begunAnother = (id: string) =>
  text(
    `You have begun another task, so you cannot take up ${id}. Go on with yours, or propose a new one with handoff.`,
    `すでに別のタスクを始めているため、${id} は引き継げません。今のタスクを続けるか、handoff で新しいタスクを提案してください。`,
  );
