// A first policy is put together as lines, because its comments and layout are part of it.

const ROW_WIDTH = 90;

export const indented = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);
export const item = ([first, ...rest]: readonly string[]) => [`- ${first}`, ...indented(rest)];

/** Every text is quoted: most are names that were found in the project. */
export function list(key: string, values: readonly (string | number)[], anchor?: string): string[] {
  const rows: string[] = [];
  for (const quoted of values.map((value) => JSON.stringify(value))) {
    const longer = `${rows.at(-1)} ${quoted},`;
    if (rows.length > 0 && longer.length < ROW_WIDTH) rows[rows.length - 1] = longer;
    else rows.push(`${quoted},`);
  }
  const start = anchor ? `${key}: &${anchor} [` : `${key}: [`;
  return rows.length > 1 ? [start, ...indented(rows), ']'] : [`${start}${rows.join('').slice(0, -1)}]`];
}
