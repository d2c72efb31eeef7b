import * as toml from 'smol-toml';
import * as yaml from 'yaml';
import { attempt } from '../base/problem.ts';
import { maskSecrets } from '../base/secrets.ts';

// A settings file is never shown as it is. A copy is built from the values that are asked for, and has no comments.

/** Gives the value to write for a key such as `install.registry`, or nothing to leave it out. */
type Rewrite = (key: string, value: string) => string | undefined;

function inTree(node: unknown, key: string, rewrite: Rewrite): unknown {
  if (typeof node === 'string') return rewrite(key, node);
  if (typeof node !== 'object' || !node) return rewrite(key, String(node)) === undefined ? undefined : node;
  const isList = Array.isArray(node);
  const kept = Object.entries(node)
    .map(([name, value]) => [name, inTree(value, isList ? key : key ? `${key}.${name}` : name, rewrite)])
    .filter(([, value]) => value !== undefined);
  if (kept.length === 0) return undefined;
  return isList ? kept.map(([, value]) => value) : Object.fromEntries(kept);
}

function inXml(text: string, key: string, rewrite: Rewrite): string {
  const elements = [...text.matchAll(/<([\w.-]+)(?:\s[^>]*)?(?<!\/)>(.*?)<\/\1\s*>/gs)];
  const kept = elements.map(([, name = '', inner = '']) => {
    const path = key ? `${key}.${name}` : name;
    const value = inner.includes('<') ? inXml(inner, path, rewrite) : rewrite(path, inner.trim());
    return value ? `<${name}>${value}</${name}>` : '';
  });
  return kept.join('');
}

function inLine(line: string, rewrite: Rewrite): string {
  if (/^\[[\w-]+\]\s*$/.test(line)) return `${line}\n`;
  const [, start, , key = '', quote = '', value = ''] =
    /^\s*(("?)([^\s="]+?)\2(?:\s*=\s*|:?\s+))(["']?)(.*?)\4(\s+[#;].*)?\s*$/.exec(line) ?? [];
  const kept = start && rewrite(key, value);
  // A lost line break would join the next setting to this one.
  return kept && !/["'=]/.test(kept) ? `${start}${quote}${kept}${quote}\n` : '';
}

/** Rewrites each value in the text of the file `name`. One that cannot be parsed gives nothing. */
export function rewritten(name: string, source: string, rewrite: Rewrite): string {
  const text = source.replace(/^\uFEFF/, '');
  if (name.endsWith('.xml')) return inXml(text.replace(/<!--.*?-->|<!\[CDATA\[|\]\]>/gs, ''), '', rewrite);
  const format = name.endsWith('.toml') ? toml : /\.ya?ml$/.test(name) ? yaml : undefined;
  if (!format) return text.replace(/[^\r\n]*(\r\n?|\n|$)/g, (line) => inLine(line.trimEnd(), rewrite));
  // The parsers' warnings would quote the file.
  const parsed = attempt(() => (format === yaml ? yaml.parse(text, { logLevel: 'error' }) : toml.parse(text)));
  const tree = parsed && inTree(parsed, '', rewrite);
  return tree ? format.stringify(tree) : '';
}

/** Reads each key of the file `name`, with its last value. */
export function valuesIn(name: string, source: string): Map<string, string> {
  const values = new Map<string, string>();
  rewritten(name, source, (key, value) => void values.set(key, value));
  return values;
}

const ADDRESS = /https?:\/\/[^\s"',|)<]+/g;

/** Finds the web addresses in a text, without their logins. */
export const addressesIn = (text: string) =>
  (withoutUsers(text).match(ADDRESS) ?? []).flatMap((address) => URL.parse(address) ?? []);

/** Matches a variable, or a `user@host` that is not in a file's path. */
const UNCLEAR = /\$\{|^(?!\/[^/]).*[^/]@[a-z][\w-]*\.[a-z]/is;
const withoutUsers = (text: string) => text.replace(/(?<=:\/\/)[^\s/]*@/g, '');

export const portOf = (url: URL) => Number(url.port) || (url.protocol === 'http:' ? 80 : 443);
export const isLoopback = (url: URL) => ['localhost', '127.0.0.1'].includes(url.hostname);

const hasBothCases = (text: string) => /[a-z]/.test(text) && /[A-Z]/.test(text);

const wordsOf = (name: string): string[] => name.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
/** Matches a well-known short form that stands by itself. A general pattern would match pieces of tokens too. */
const NUMERONYM = /(?<![^_-])([Kk][38]s|[Ii]18n|[Ll]10n)(?![^_-])/g;

/** Tests whether a long name in a path looks made by chance, and not of words. */
function looksRandom(name: string): boolean {
  const isHexadecimal = /^[\da-f]{32,}$/i.test(name);
  const mixesAllKinds = (name.match(/[a-z\d]{16,}/gi) ?? []).some((run) => hasBothCases(run) && /\d/.test(run));
  // This finds a token that has no digit, or that a `-` or `_` cuts into short runs.
  const words = wordsOf(name);
  const hasTinyWords = hasBothCases(name) && words.join('').length < 3 * words.length;
  // People's words are short too, but have a vowel or are acronyms. One may be neither, as in `v2`.
  const nonWords = wordsOf(name.replace(NUMERONYM, '')).filter(
    (word) => !/[aeiouy\d]/i.test(word) && !/[A-Z]{2}/.test(word),
  );
  return isHexadecimal || mixesAllKinds || (hasTinyWords && nonWords.length > 1);
}

/** Tests for what seems to be a registry's token in the path. */
export const holdsToken = ({ pathname }: URL) =>
  pathname.split(/%..|[^\w-]/).some((name) => name.length >= 16 && looksRandom(name));

/**
 * Takes logins and queries out of a value's addresses. A path can hold a token too, so only those that `isNeeded` keep
 * theirs, and none that looks like one. It gives nothing if the value names a variable or still looks secret.
 */
export function withoutLogins(value: string, isNeeded: (url: URL) => boolean): string | undefined {
  const bare = withoutUsers(value);
  if (UNCLEAR.test(bare) || bare.match(ADDRESS)?.some((address) => !URL.canParse(address))) return undefined;
  const clean = bare.replace(ADDRESS, (address) => {
    const url = new URL(address);
    return isNeeded(url) && !holdsToken(url) ? address.replace(/[?#].*/, '') : url.origin;
  });
  return maskSecrets(clean) === clean ? clean : undefined;
}
