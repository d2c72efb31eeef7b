import Prism from 'prismjs';
import 'prismjs/components/prism-bash.js';
import 'prismjs/components/prism-c.js';
import 'prismjs/components/prism-cpp.js';
import 'prismjs/components/prism-csharp.js';
import 'prismjs/components/prism-docker.js';
import 'prismjs/components/prism-go.js';
import 'prismjs/components/prism-java.js';
import 'prismjs/components/prism-json.js';
import 'prismjs/components/prism-jsx.js';
import 'prismjs/components/prism-kotlin.js';
import 'prismjs/components/prism-markdown.js';
import 'prismjs/components/prism-python.js';
import 'prismjs/components/prism-ruby.js';
import 'prismjs/components/prism-rust.js';
import 'prismjs/components/prism-sql.js';
import 'prismjs/components/prism-swift.js';
import 'prismjs/components/prism-toml.js';
import 'prismjs/components/prism-typescript.js';
import 'prismjs/components/prism-tsx.js';
import 'prismjs/components/prism-yaml.js';
import type { Line } from './diff-lines.ts';

// Prism only splits text into tokens here. It never makes markup.
Prism.manual = true;

// Its patterns can be slow on long input, so the rest of a hunk, and any overlong line, stay plain.
const MOST_CHARACTERS = 100_000;
const LONGEST_LINE = 1000;

/** The extensions that Prism does not know a language by. */
const LANGUAGES = new Map(
  Object.entries({
    bash: ['zsh'],
    c: ['h'],
    cpp: ['cc', 'cxx', 'hpp'],
    css: ['scss', 'less'],
    html: ['htm', 'vue', 'svelte'],
    js: ['mjs', 'cjs'],
    json: ['jsonc'],
    rust: ['rs'],
    ts: ['mts', 'cts'],
  }).flatMap(([language, extensions]) => extensions.map((extension) => [extension, language] as const)),
);

export interface Span {
  readonly text: string;
  /** Prism's name for the token, which diff.css gives a colour. */
  readonly token?: string;
}

function spansOf(stream: Prism.TokenStream, token?: string): Span[] {
  if (typeof stream === 'string') return [{ text: stream, token }];
  if (Array.isArray(stream)) return stream.flatMap((each) => spansOf(each, token));
  return spansOf(stream.content, token === 'comment' ? token : stream.type);
}

function colourSide(lines: readonly Line[], grammar: Prism.Grammar, coloured: Map<Line, Span[]>): void {
  const source = lines.map(({ text }) => (text.length > LONGEST_LINE ? '' : text)).join('\n');
  const byLine: Span[][] = [[]];
  for (const { text, token } of spansOf(Prism.tokenize(source.slice(0, MOST_CHARACTERS), grammar))) {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) byLine.push([]);
      if (piece !== '') byLine.at(-1)?.push({ text: piece, token });
    }
  }
  for (const [index, spans] of byLine.entries()) {
    const line = lines[index];
    // Colour never changes what a line says.
    if (line?.text === spans.map(({ text }) => text).join('')) coloured.set(line, spans);
  }
}

/** The tokens of a hunk's lines. Its old and new text are read apart, as each is a program and their mix is not. */
export function colour(lines: readonly Line[], path: string): ReadonlyMap<Line, readonly Span[]> {
  const coloured = new Map<Line, Span[]>();
  const extension = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  const grammar = Prism.languages[LANGUAGES.get(extension) ?? extension];
  if (typeof grammar !== 'object') return coloured;
  for (const side of ['before', 'after'] as const) {
    const own = lines.filter((line) => line[side] !== undefined);
    colourSide(own, grammar, coloured);
  }
  return coloured;
}

/** The part of a line from one character to another. */
export function sliceSpans(spans: readonly Span[], start: number, end: number): Span[] {
  let position = 0;
  return spans.flatMap(({ text, token }) => {
    const piece = text.slice(Math.max(0, start - position), Math.max(0, end - position));
    position += text.length;
    return piece === '' ? [] : { text: piece, token };
  });
}
