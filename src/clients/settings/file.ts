import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, errorMessage, Problem } from '../../base/problem.ts';
import { statOrNothing } from '../../files/paths.ts';
import { replaceFile } from '../../files/replace.ts';
import * as say from '../../messages/clients.ts';
import { type Format, type Table, Unparsable } from './format.ts';
import { json } from './json.ts';
import { toml } from './toml.ts';

const BYTE_ORDER_MARK = '\uFEFF';

/** What one level of a client's settings says. */
export interface Layer {
  /** The file, as shown to the person. */
  name: string;
  data: Table;
}

export interface SettingsFile extends Layer {
  format: Format;
  /** The whole file; `undefined` if there is none. */
  raw: string | undefined;
  mark: string;
  /** What the format edits: without the byte order mark, and never blank. */
  text: string;
}

export function readText(path: string, name: string): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    const isEncoding = errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw new Problem(
      'settings_unreadable',
      isEncoding ? say.notUtf8(name) : say.cannotRead(name, errorMessage(error)),
    );
  }
}

export function readSettings(path: string, name = path): SettingsFile {
  const format = path.endsWith('.toml') ? toml : json;
  const raw = readText(path, name);
  const mark = raw?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const content = raw?.slice(mark.length) ?? '';
  const text = content.trim() === '' ? format.empty : content;
  try {
    return { name, format, raw, mark, text, data: format.parse(text) };
  } catch (error) {
    throw error instanceof Unparsable ? new Problem('settings_invalid', say.doesNotParse(name, error.line)) : error;
  }
}

/** A link could lead to another project's settings, or to a place where the agent may write. */
export function refuseLinks(root: string, file: string): void {
  for (let path = file; path !== '.'; path = dirname(path)) {
    if (statOrNothing(join(root, path))?.isSymbolicLink()) throw new Problem('settings_linked', say.isLink(path));
  }
}

/** Replaces the file in one step, so a client that watches it never sees half of it. */
export function writeText(root: string, file: string, content: string): void {
  const path = join(root, file);
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, content, mode);
  // The umask may have narrowed it.
  if (mode !== undefined) chmodSync(path, mode);
}

/** Removes the file, and the folders that held nothing else. */
export function removeFile(root: string, file: string): void {
  rmSync(join(root, file), { force: true });
  for (let folder = dirname(file); folder !== '.'; folder = dirname(folder)) {
    const path = join(root, folder);
    if (!existsSync(path) || readdirSync(path).length > 0) return;
    rmdirSync(path);
  }
}
