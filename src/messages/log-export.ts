import { plural, text } from '../base/text.ts';

export const noEndpoint = text(
  'Where shall I send the log? Give --endpoint, or set OTEL_EXPORTER_OTLP_ENDPOINT.',
  '記録の送り先を教えてください。--endpoint か OTEL_EXPORTER_OTLP_ENDPOINT で指定できます。',
);

/** Never with the value, which can be a secret. */
export const badSetting = (name: string, example: string) =>
  text(
    `I cannot use ${name}. It should look like: ${example}`,
    `${name} の値を使えません。次の形で指定してください：${example}`,
  );

export const alreadyExporting = (collector: string) =>
  text(
    `Another \`duckgate log export\` is already sending this log to ${collector}, so I leave it to that one.`,
    `別の \`duckgate log export\` が、すでにこの記録を ${collector} に送っています。そちらに任せますね。`,
  );

export const retrying = (collector: string, cause: string, seconds: number) =>
  text(
    `${collector} is not taking rows just now (${cause}). I will try again in ${seconds} s.`,
    `${collector} にいまは送れません（${cause}）。${seconds} 秒後にもう一度試します。`,
  );

export const notSent = (collector: string, cause: string, seq: number) =>
  text(
    `${collector} did not take the rows (${cause}). Check its address and the headers. Nothing is lost: the next export goes on from row ${seq}.`,
    `${collector} に記録を受け取ってもらえませんでした（${cause}）。アドレスとヘッダーを確認してください。記録は失われていません。次回は ${seq} 番から送ります。`,
  );

export const partlyRejected = (count: number, first: number, last: number, reason: string) =>
  text(
    `The collector rejected ${count} of rows ${first} to ${last}: ${reason}\nThey are still in the log here. Once the cause is mended, \`--after ${first - 1}\` sends them again.`,
    `${first}〜${last} 番の記録のうち ${count} 件をコレクターが拒否しました：${reason}\n手元には残っています。原因を直したあと、\`--after ${first - 1}\` で送り直せます。`,
  );

export const collectorRemarks = (remark: string) =>
  text(`The collector remarks: ${remark}`, `コレクターからの連絡：${remark}`);

export const exported = (count: number, collector: string) =>
  count === 0
    ? text(`There was nothing new for ${collector}.`, `${collector} に送る新しい記録はありませんでした。`)
    : text(`Sent ${plural(count, 'row')} to ${collector}.`, `${count} 件の記録を ${collector} に送りました。`);
