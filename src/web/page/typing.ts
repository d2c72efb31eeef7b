// The page reads keys as a terminal does, a line at a time. So the `y` in a sentence is never taken for a yes,
// wherever the focus has gone and whichever request shows by then.

/** Nobody reads a question this quickly, so a click or key that comes sooner was meant for something else. */
export const QUIET = 600;

const MODIFIER = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock)$/;
const MOVEMENT = /^(Arrow|Page|Home$|End$| $)/;
/** `j`, `k` and the digits change what shows. They end a line, but only if the typing stops there. */
const SHORTCUTS = /^[yapn]?[jk1-4\s]+$/;
// No answer is this long, so the rest of a line need not be kept.
const LONGEST = 40;

/** The keys since the last Enter, Escape or click. A Tab is `\t`, and a key that scrolls is a space. */
let line = '';
/** The line as it was before the key that is being handled. */
let entered = '';
let lastTypedAt = 0;

/** Safari tells of the Enter that settles a Japanese conversion only by this key code. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

function characterOf(event: KeyboardEvent): string {
  if (isComposing(event)) return '?';
  if (event.key === 'Tab') return '\t';
  if (MOVEMENT.test(event.key) || event.metaKey || (event.ctrlKey && !event.altKey)) return ' ';
  return event.key.length === 1 ? event.key : '?';
}

function hear(event: KeyboardEvent): void {
  if (MODIFIER.test(event.key)) return;
  if (performance.now() - lastTypedAt >= QUIET && SHORTCUTS.test(line.trim())) line = '';
  if (!MOVEMENT.test(event.key)) lastTypedAt = performance.now();
  const endsLine = !isComposing(event) && (event.key === 'Enter' || event.key === 'Escape');
  entered = line;
  if (endsLine) line = '';
  else if (line.trim() === '') line = characterOf(event);
  else if (line.length < LONGEST || event.key === 'Tab') line += characterOf(event);
}

addEventListener('keydown', hear, { capture: true });
addEventListener(
  'pointerdown',
  () => {
    line = '';
  },
  { capture: true },
);

/** Whether the key that is being handled is the first character of its line. */
export const beginsLine = () => entered.trim() === '';

/** Whether the key that is being handled comes directly after `key`, with nothing else typed on the line. */
export const followsLone = (key: string) => entered === key;

/** Whether a Tab came after other typing on this line, and so moved the focus by accident. */
export const tabbedMidLine = () => /\S\s*\t/.test(entered);

/** Whether this is an Enter that ends a line of more than one letter, typed outside any text box. */
export function isStrayEnter({ key, target }: KeyboardEvent): boolean {
  const isInBox = target instanceof Element && target.matches('input, textarea');
  return key === 'Enter' && entered.trim().length > 1 && !entered.endsWith('\t') && !isInBox;
}

/**
 * Props for a button that no stray key may press. Space does nothing, and Enter presses it only directly after
 * the Tab that reached it, or after what `isPicked` accepts.
 */
export function deliberateKeys(isPicked = () => false) {
  return {
    onKeyDown(event: KeyboardEvent) {
      const isDeliberate = !event.repeat && !isComposing(event) && (followsLone('\t') || isPicked());
      if (event.key === ' ' || (event.key === 'Enter' && !isDeliberate)) event.preventDefault();
    },
    // Some browsers press a button when Space comes up.
    onKeyUp(event: KeyboardEvent) {
      if (event.key === ' ') event.preventDefault();
    },
  };
}
