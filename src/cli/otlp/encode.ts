import { visibleLine } from '../../base/visible.ts';
import type { LogRow } from '../../store/log.ts';

// OTLP's JSON: field names in lowerCamelCase, 64-bit numbers as decimal strings, enums as numbers.

const SEVERITIES = { INFO: 9, WARN: 13, ERROR: 17 };

// Protobuf strings are UTF-8. One half of a surrogate pair could make a collector refuse the whole batch.
const wellFormed = (value: string) => Buffer.from(value).toString();

function anyValue(value: unknown): object {
  if (typeof value === 'string') return { stringValue: wellFormed(value) };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value === 'number')
    return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  return value ? { kvlistValue: { values: keyValues(value) } } : {};
}

function keyValues(fields: object, prefix = '') {
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([key, value]) => ({ key: prefix + wellFormed(key), value: anyValue(value) }));
}

const nanoseconds = (milliseconds: number) => String(BigInt(milliseconds) * 1_000_000n);

function logRecord({ time, ...row }: LogRow, now: number) {
  const { role, tool, status, subject, hash } = row;
  const severityText = status === 'failed' ? 'ERROR' : status === 'denied' || status === 'declined' ? 'WARN' : 'INFO';
  return {
    timeUnixNano: nanoseconds(Date.parse(time)),
    observedTimeUnixNano: nanoseconds(now),
    severityNumber: SEVERITIES[severityText],
    severityText,
    eventName: `duckgate.${status}`,
    body: anyValue(visibleLine(`${role} ${tool} ${status}${subject ? `: ${subject}` : ''}`)),
    attributes: [...keyValues({ 'log.record.uid': hash }), ...keyValues(row, 'duckgate.')],
  };
}

/** An `ExportLogsServiceRequest`. The rows were masked when they were written. */
export function encodeLogs(rows: readonly LogRow[], resource: Record<string, string>, version: string): string {
  const now = Date.now();
  const scopeLogs = [{ scope: { name: 'duckgate', version }, logRecords: rows.map((row) => logRecord(row, now)) }];
  return JSON.stringify({ resourceLogs: [{ resource: { attributes: keyValues(resource) }, scopeLogs }] });
}
