import type { HereDoc, Redirect, Redirection as RedirectionNode } from 'unbash';
import type { UnknownCause } from '../messages/shell.ts';
import type { Redirection } from './line.ts';
import { quoteWord } from './quote.ts';
import { wordUnknown } from './words.ts';

export type ReadRedirection =
  { readonly unknown: UnknownCause } | { readonly script: string; readonly opens: readonly Redirection[] };

const HIGHEST_DESCRIPTOR = 9;
const STREAMS = new Map([
  ['/dev/stdin', 0],
  ['/dev/stdout', 1],
  ['/dev/stderr', 2],
]);

const opensNothing = (script: string): ReadRedirection => ({ script, opens: [] });

/** Rebuilds a here-document as a here-string, so that no line of it can be taken for the delimiter or a command. */
function readHereDocument(node: HereDoc, descriptor: string): ReadRedirection {
  if (!node.delimiter?.quoted && /[$`\\]/.test(node.body.text)) return { unknown: 'hereDocument' };
  const body = node.operator === '<<-' ? node.body.text.replace(/(^|\n)\t+/g, '$1') : node.body.text;
  if (body === '') return opensNothing(`${descriptor}< /dev/null`);
  return opensNothing(`${descriptor}<<< ${quoteWord(body.endsWith('\n') ? body.slice(0, -1) : body)}`);
}

function readFile(operator: Redirect['operator'], descriptor: string, path: string): ReadRedirection {
  if (path === '' || /^\/dev\/(tcp|udp)\//.test(path)) return { unknown: 'redirection' };
  const stream = STREAMS.get(path);
  if (stream !== undefined) {
    // Opening it by name would reopen the file behind it, perhaps to write what was only judged as a read.
    if (operator.startsWith('&')) return opensNothing(`>&${stream} 2>&1`);
    return opensNothing(`${descriptor}${operator[0]}&${stream}`);
  }
  const opens: Redirection[] = [];
  if (operator.includes('<')) opens.push({ access: 'read', path });
  if (operator.includes('>')) opens.push({ access: 'write', path });
  // The bash of macOS is too old for `&>>`.
  const script = operator === '&>>' ? `>> ${quoteWord(path)} 2>&1` : `${descriptor}${operator} ${quoteWord(path)}`;
  return { script, opens: path === '/dev/null' ? [] : opens };
}

function readDuplication(operator: '<&' | '>&', descriptor: string, target: string): ReadRedirection {
  if (/^[012-]$/.test(target)) return opensNothing(`${descriptor}${operator}${target}`);
  // `>& name` is an old spelling of `&> name`, but bash expands the name twice: only a plain one is known.
  const isFile = operator === '>&' && descriptor === '' && !/^\d+$|-$/.test(target) && quoteWord(target) === target;
  return isFile ? readFile('&>', '', target) : { unknown: 'redirection' };
}

/** Finds the files that one redirection opens, from the current folder, and spells it for the rebuilt script. */
export function readRedirection(node: RedirectionNode): ReadRedirection {
  if (node.descriptor?.type === 'FileDescriptorVariable') return { unknown: 'redirection' };
  if (node.descriptor && node.descriptor.value > HIGHEST_DESCRIPTOR) return { unknown: 'redirection' };
  const descriptor = String(node.descriptor?.value ?? '');
  if (node.type === 'HereDoc') return readHereDocument(node, descriptor);

  if (!node.target) return { unknown: 'redirection' };
  const unknown = wordUnknown(node.target, node.type === 'HereString');
  if (unknown) return { unknown };
  const target = node.target.value;
  if (node.type === 'HereString') return opensNothing(`${descriptor}<<< ${quoteWord(target)}`);
  if (node.operator === '<&' || node.operator === '>&') return readDuplication(node.operator, descriptor, target);
  return readFile(node.operator, descriptor, target);
}
