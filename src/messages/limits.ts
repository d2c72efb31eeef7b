import { problem } from '../base/problem.ts';

export const fileTooLarge = (path: string) =>
  problem(
    'too_large',
    `${path} is larger than 10 MB, the most that I handle in one file. Split it, or ask the person to handle it.`,
    `${path} は、1 ファイルの上限（10 MB）を超えています。分割するか、ユーザーに作業をお願いしてください。`,
  );

export const tooManyLines = (path: string) =>
  problem(
    'too_large',
    `${path} has more than 500,000 lines, the most that I can compare. Ask the person to handle it.`,
    `${path} は、比較できる上限（500,000 行）を超えています。ユーザーに作業をお願いしてください。`,
  );

export const changesetTooLarge = () =>
  problem(
    'too_large',
    'One change can hold 10,000 files or 200 MB at most. Do it in smaller parts.',
    '一度に変更できるのは 10,000 ファイル、200 MB までです。何回かに分けてください。',
  );

export const tooManyMatches = () =>
  problem(
    'too_large',
    'old_text occurs more than 100,000 times. Include more of the text around it, or write the file whole.',
    'old_text が 100,000 回を超えて現れます。前後の文字も含めるか、ファイル全体を書き直してください。',
  );

export const tooManyRequests = () =>
  problem(
    'too_many_requests',
    '100 questions are already waiting. Let the person answer some (`duckgate inbox`), then try again.',
    '返事待ちの確認がすでに 100 件あります。`duckgate inbox` で答えてもらってから、もう一度試してください。',
  );
