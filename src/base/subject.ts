import { visibleLine } from './visible.ts';

/** What a logged call was about, escaped. A search's subject is only where it looked, so what it sought is added. */
export function subjectLine(row: { readonly [field: string]: unknown }): string {
  const query = typeof row.query === 'string' ? JSON.stringify(row.query) : undefined;
  return visibleLine([row.subject, row.glob, query].filter(Boolean).join('  '));
}
