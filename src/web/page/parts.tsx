import { type ComponentChildren, type ComponentProps, toChildArray } from 'preact';
import type { ChangeKind } from '../../base/question.ts';
import { type Text, verbatim } from '../../base/text.ts';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { show } from '../../messages/page.ts';
import { CHANGES } from '../../messages/page-review.ts';
import { language, t } from './words.ts';

export type Tone = 'good' | 'warning' | 'bad' | 'accent' | 'plain';

/** A backtick within a word, or one without its partner, may be part of a path or a command. Then all of them show. */
function withCode(words: string) {
  // Splitting gives plain words, a fence, the code inside it, and so on.
  const pieces = words.split(/(?<![\w`/=$])(`{1,3})([^`\n]+)\1(?![\w`/])/);
  if (pieces.some((piece, index) => index % 3 === 0 && piece.includes('`'))) return words;
  return pieces.map((piece, index) => (index % 3 === 2 ? <code key={index}>{piece}</code> : index % 3 === 0 && piece));
}

/** A message of several lines, with what stands in backticks set as code. */
export const Prose = ({ message }: { message: Text }) => <>{withCode(visibleBlock(message[language()]))}</>;

/** The same for one that quotes the agent, whose line breaks are spelled out. */
export const Quoting = ({ message }: { message: Text }) => <>{withCode(t(message))}</>;

export function Empty({ title, hint }: { title: Text; hint: Text }) {
  return (
    <div class="empty">
      <img src="/duck.svg" alt="" />
      <h2>{t(title)}</h2>
      <p>
        <Prose message={hint} />
      </p>
    </div>
  );
}

export function Notice({ message }: { message: Text | undefined }) {
  return message ? (
    <p class="notice" role="alert">
      <Prose message={message} />
    </p>
  ) : null;
}

export function Panel({ title, children }: { title: Text; children: ComponentChildren }) {
  return (
    <section class="card panel">
      <h2>{t(title)}</h2>
      {children}
    </section>
  );
}

export function Badge({ tone = 'plain', label }: { tone?: Tone; label: Text }) {
  return <span class={`badge ${tone}`}>{t(label)}</span>;
}

export function Button({ label, ...props }: { label: Text } & ComponentProps<'button'>) {
  return (
    <button type="button" {...props}>
      {t(label)}
    </button>
  );
}

export function CloseButton({ label, onClick }: { label: Text; onClick: () => void }) {
  return <Button class="quiet" label={verbatim('✕')} aria-label={t(label)} onClick={onClick} />;
}

/** Says what is left out, and offers to show it. */
export function More({ rest, onClick }: { rest: Text; onClick: () => void }) {
  return <Button class="more" label={show(rest)} onClick={onClick} />;
}

/** It starts at its end, where a run says the most, and stays there as more comes. */
export function Output({ text, label }: { text: string; label: Text }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <figure class="output" tabIndex={0} aria-label={t(label)}>
      <pre>{visibleBlock(text.replaceAll('\r\n', '\n').trimEnd())}</pre>
    </figure>
  );
}

export function List<Item>(props: { class?: string; items: readonly Item[]; show(item: Item): ComponentChildren }) {
  return (
    <ul class={props.class}>
      {props.items.map((item, index) => (
        <li key={index}>{props.show(item)}</li>
      ))}
    </ul>
  );
}

/** One term of a `<dl class="facts">`. One with nothing in it is left out. */
export function Fact({ label, children }: { label: Text; children: ComponentChildren }) {
  if (toChildArray(children).every((child) => child === '')) return null;
  return (
    <>
      <dt>{t(label)}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function ChipsFact({ label, items = [] }: { label: Text; items?: readonly string[] }) {
  return <Fact label={label}>{items.length > 0 && <Chips items={items} />}</Fact>;
}

export function Chips({ items }: { items: readonly string[] }) {
  return (
    <span class="chips">
      {items.map((item) => (
        <code key={item}>{visibleLine(item)}</code>
      ))}
    </span>
  );
}

/** Where room is short its folders are cut, and its name stays. With `whole` it wraps instead. */
export function Path({ path, whole }: { path: string; whole?: boolean }) {
  const shown = visibleLine(path);
  const start = shown.lastIndexOf('/', shown.length - 2) + 1;
  return (
    <code class={whole ? 'path whole' : 'path'} title={whole ? undefined : shown}>
      <span>{shown.slice(0, start)}</span>
      <span>{shown.slice(start)}</span>
    </code>
  );
}

/** A small picture that the style sheet draws, with its meaning in words. */
export function Sign({ name, label }: { name: string; label: Text }) {
  const words = t(label);
  return <span class="sign" data-sign={name} role="img" aria-label={words} title={words} />;
}

export const ChangeMark = ({ change }: { change: ChangeKind }) => <Sign name={change} label={CHANGES[change]} />;

interface SegmentsProps<Value extends string> {
  readonly label: Text;
  readonly options: Readonly<Record<Value, Text>>;
  readonly value: Value | undefined;
  readonly onChoose: (value: Value) => void;
}

/** One choice of a few. They are no radio buttons, whose choice an arrow key meant for scrolling would change. */
export function Segments<Value extends string>({ label, options, value, onChoose }: SegmentsProps<Value>) {
  return (
    <fieldset class="segments" aria-label={t(label)}>
      {(Object.keys(options) as Value[]).map((option) => (
        <Button
          key={option}
          label={options[option]}
          value={option}
          aria-pressed={option === value}
          onClick={() => onChoose(option)}
        />
      ))}
    </fieldset>
  );
}

export function Counts({ added = 0, removed = 0 }: { added?: number; removed?: number }) {
  return (
    <span class="counts">
      {added > 0 && <span class="good">+{added}</span>}
      {removed > 0 && <span class="bad">−{removed}</span>}
    </span>
  );
}

export function Meter({ value, most, label, tone }: { value: number; most: number; label: string; tone: Tone }) {
  return <progress class={tone} value={most === 0 ? 1 : value} max={most || 1} aria-label={label} />;
}

// Making a format is slow, and a list has many times.
const formats = new Map<string, Intl.DateTimeFormat>();

/** The time of day, with the date unless it is today. */
export function Time({ at }: { at: string | number }) {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const name = `${language()} ${isToday}`;
  const detail = isToday ? ({ second: '2-digit' } as const) : ({ month: 'short', day: 'numeric' } as const);
  const format =
    formats.get(name) ??
    new Intl.DateTimeFormat(language(), { hour: '2-digit', minute: '2-digit', hourCycle: 'h23', ...detail });
  formats.set(name, format);
  return <time dateTime={date.toISOString()}>{format.format(date)}</time>;
}
