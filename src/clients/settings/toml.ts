// smol-toml keeps no positions, so the file is cut into statements here and each is handed to it to read.
import { parse as parseToml, TomlError } from 'smol-toml';
import { attempt } from '../../base/problem.ts';
import { type Format, isTable, type KeyPath, lineEnding, splice, type Table, Unparsable, valueAt } from './format.ts';

interface Statement {
  /** The whole path of a key, or of a `[table]` header. */
  path: string[];
  /** The header that it stands under; a header's is its own. */
  table: string[];
  start: number;
  end: number;
  value?: { start: number; end: number };
}

const KEY = /^[ \t]*((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+)=[ \t]*/;
/** The comments that head the file and no table. Editors read `#:schema` only there. */
const PREAMBLE = /^(?:(?:#.*\r?\n)+(?=\r?\n|$)|(?:#:.*\r?\n)+)/;

function parses(text: string): boolean {
  return attempt(() => parseToml(text)) !== undefined;
}

/** The keys that lead down a document which sets one thing. */
function onlyPath(value: unknown): string[] {
  const [entry] = isTable(value) ? Object.entries(value) : [];
  return entry ? [entry[0], ...onlyPath(entry[1])] : [];
}

/** A `#` starts the comment if the statement is whole without it; otherwise it is inside the value. */
function withoutComment(statement: string): string {
  const comment = [...statement.matchAll(/#/g)].find(({ index }) => parses(statement.slice(0, index)));
  return statement.slice(0, comment?.index).trimEnd();
}

function statements(text: string): Statement[] {
  const found: Statement[] = [];
  let table: string[] = [];
  let start = 0;
  let pending = '';
  for (const line of text.split(/(?<=\n)/)) {
    pending += line;
    if (!parses(pending)) continue;
    const range = { start, end: start + pending.length };
    const key = /^\s*[#[]/.test(pending) ? null : KEY.exec(pending);
    if (key) {
      const value = { start: start + key[0].length, end: start + withoutComment(pending).length };
      found.push({ ...range, table, path: [...table, ...onlyPath(parseToml(`${key[1]}= 0`))], value });
    } else if (/^\s*\[/.test(pending)) {
      table = onlyPath(parseToml(pending));
      found.push({ ...range, table, path: table });
    }
    start = range.end;
    pending = '';
  }
  return found;
}

const startsWith = (path: KeyPath, prefix: KeyPath): boolean => prefix.every((key, index) => path[index] === key);

function spellKeys(path: KeyPath): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join('.');
}

function spell(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
  if (!isTable(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, member]) => `${spellKeys([key])} = ${spell(member)}`);
  return members.length > 0 ? `{ ${members.join(', ')} }` : '{}';
}

function parse(text: string): Table {
  try {
    return structuredClone(parseToml(text));
  } catch (error) {
    throw error instanceof TomlError ? new Unparsable(error.line) : error;
  }
}

/** The assignment that sets `path`, itself or as part of an inline table. */
function assignment(text: string, path: KeyPath): Required<Statement> | undefined {
  return statements(text).find((each): each is Required<Statement> => !!each.value && startsWith(path, each.path));
}

/** Rewrites an assignment. `undefined` takes a key out of an inline table. */
function reassign(text: string, statement: Required<Statement>, path: KeyPath, value: unknown): string {
  const data = parse(text);
  const parent = valueAt(data, path.slice(0, -1)) as Table;
  const key = String(path.at(-1));
  if (value === undefined) delete parent[key];
  else parent[key] = value;
  return splice(text, statement.value.start, statement.value.end, spell(valueAt(data, statement.path)));
}

function insertLine(text: string, offset: number, line: string): string {
  const newline = lineEnding(text);
  const lastLineIsOpen = offset > 0 && text[offset - 1] !== '\n';
  return splice(text, offset, offset, lastLineIsOpen ? newline + line : line + newline);
}

function addTable(text: string, path: KeyPath): string {
  return insertLine(text, text.length, `${text === '' ? '' : lineEnding(text)}[${spellKeys(path)}]`);
}

function set(text: string, path: KeyPath, value: unknown): string {
  const assigned = assignment(text, path);
  if (assigned) return reassign(text, assigned, path, value);
  if (isTable(value) && Object.keys(value).length === 0)
    return withoutIdleHeader(addTable(text, path), path.slice(0, -1));

  const parent = path.slice(0, -1);
  const sibling = statements(text).findLast((each) => startsWith(each.path, parent) && startsWith(parent, each.table));
  if (!sibling && parent.length > 0) return set(addTable(text, parent), path, value);
  const line = `${spellKeys(path.slice(sibling?.table.length ?? 0))} = ${spell(value)}`;
  return insertLine(text, sibling?.end ?? PREAMBLE.exec(text)?.[0].length ?? 0, line);
}

function removeStatement(text: string, { start, end, value }: Statement): string {
  let before = text.slice(0, start);
  // A header takes the blank line above it along, and a last line without an ending takes the one before it.
  if (!value) before = before.replace(/(?<=^|\n)\r?\n$/, '');
  if (text[end - 1] !== '\n') before = before.replace(/\r?\n$/, '');
  return before + text.slice(end);
}

function remove(text: string, path: KeyPath): string {
  const assigned = assignment(text, path);
  if (assigned && assigned.path.length < path.length) return reassign(text, assigned, path, undefined);
  const last = statements(text).findLast((each) => startsWith(each.path, path));
  return last ? withoutIdleHeader(remove(removeStatement(text, last), path), last.table) : text;
}

/** A header with no keys of its own says nothing when a deeper one implies its table. */
function withoutIdleHeader(text: string, table: KeyPath): string {
  const within = statements(text).filter((each) => startsWith(each.path, table));
  const [header, ...keys] = within.filter((each) => each.table.length === table.length);
  const isIdle = header && !header.value && keys.length === 0 && within.length > 1;
  return isIdle && !text.slice(header.start, header.end).includes('#') ? removeStatement(text, header) : text;
}

export const toml: Format = {
  empty: '',
  parse,
  source(text, path) {
    const assigned = assignment(text, path);
    if (assigned?.path.length === path.length) return text.slice(assigned.value.start, assigned.value.end);
    return spell(valueAt(parse(text), path));
  },
  set,
  restore(text, path, source) {
    const assigned = assignment(text, path);
    if (assigned?.path.length === path.length) return splice(text, assigned.value.start, assigned.value.end, source);
    return set(text, path, parse(`value = ${source}`).value);
  },
  remove,
};
