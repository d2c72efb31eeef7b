const MASK = '[masked]';

/** Matches tokens that announce themselves. Every quantifier is bounded or cannot overlap, so no input is slow. */
const TOKENS = new RegExp(
  [
    String.raw`\b(?:duckgate_(?=[\w-]{43})|gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|sk-|pypi-|shp(?:at|ss)_|lin_api_)[\w-]{16,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\bAIza[\w-]{35}`,
    String.raw`\bSG\.[\w-]{16,64}\.[\w-]{16,64}`,
    String.raw`(?<![\w-])eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{8,}`,
    String.raw`hooks\.slack\.com/services/[\w/]{20,}`,
    String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,40}-----|$)`,
  ].join('|'),
  'g',
);

const SECRET_NAME = `(?:token|secret|passw(?:or)?d|passphrase|(?<=_)(?:pass|pwd)|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)(?:[_-]?key)?`;
const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, 'i');
const VALUE = String.raw`(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'&;|,]+)`;

/** Matches values that only their place gives away. Group 1 is the part that stays. */
const LABELLED = [
  new RegExp(String.raw`(${SECRET_NAME}["']?[ \t]{0,3}[=:][ \t]{0,3})${VALUE}`, 'gi'),
  new RegExp(`(--[a-z-]{0,20}${SECRET_NAME} )(?!-)${VALUE}`, 'gi'),
  /(\b(?:Bearer|Authorization: (?:Basic|token)) )[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  /((?:^|\s)(?:-u|--user) ["']?[^\s:]{1,200}:)[^\s"']+/g,
] as const;

export const namesSecret = (key: string) => SECRET_KEY.test(key) || /secret|passw|(^|_)(key|pass|pwd)$/i.test(key);

/** Returns the password of a connection string, or ''. */
export const passwordIn = (value: string) => /:\/\/[^/:@]*:([^/]+)@/.exec(value)?.[1] ?? '';

// Masking a password such as `postgres` would garble the output.
const SHORTEST_REVEALED = 12;
const revealed = new Set<string>();

/** Makes this process mask a revealed value from now on, if it looks like a secret. */
export function alsoMask(key: string, value: string): void {
  if (!namesSecret(key) && maskSecrets(value) === value) return;
  for (const secret of [value, passwordIn(value)]) if (secret.length >= SHORTEST_REVEALED) revealed.add(secret);
}

export function maskRevealed(text: string): string {
  let masked = text;
  for (const secret of revealed) masked = masked.replaceAll(secret, secret.replace(/[^\r\n]+/g, MASK));
  return masked;
}

/** Masks secrets in whatever is kept or sent on: the log, grants, notifications. It errs toward masking. */
export function maskSecrets(value: string): string {
  let masked = maskRevealed(value).replace(TOKENS, MASK);
  // Most of a log row is words and paths, in which nothing can follow a label.
  if (!/[=: ]/.test(masked)) return masked;
  for (const pattern of LABELLED) masked = masked.replace(pattern, `$1${MASK}`);
  return masked;
}

const SOURCE_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kts?|scala|swift|dart|php|cs|c|h|cc|cpp|hpp|graphql)$/i;
const IN_STRING_OR_COMMENT = /["'`#]|\/[/*]|^\s*\*/;
const LONG_STRING_MARK = /`|"""|'''/g;
/** Matches a string that is assigned after a type, or with `:=`. */
const DECLARED = new RegExp(String.raw`(${SECRET_NAME}(?: ?:=|: ?[&\w]{1,20} ?=) ?)(?=["'])${VALUE}`, 'gi');
/** Matches how an expression or a type begins, and a literal secret does not. */
const EXPRESSION = new RegExp(
  [
    String.raw`^[A-Za-z_$][\w$]*(\??\.[A-Za-z_$][\w$]*|::\w+)*[([<]`,
    String.raw`^[A-Za-z_$]+(\??\.[A-Za-z_$]+)+[)\]}!]*$`,
    String.raw`^([A-Za-z_$]*${SECRET_NAME}s?|str(ing)?|number|int|bool(ean)?|bytes|any|unknown)[)\]}!?:]*$`,
    String.raw`^(null|nil|none|undefined|true|false|await|new|async)[)\]}]*$`,
    '^(=+|>|[([{]+[)}\\]]*)$',
  ].join('|'),
  'i',
);

/**
 * Masks a file that the person reads. Every line stays in its place, and source code such as `password: z.string()`
 * stays as it is. In a string, a comment or another kind of file, that would be masked too.
 */
export function maskFile(path: string, content: string): string {
  const [assignment, ...others] = LABELLED;
  const isSource = SOURCE_FILE.test(path);
  let isInLongString = false;
  const maskLine = (line: string) => {
    const firstString = isSource && !isInLongString ? line.search(IN_STRING_OR_COMMENT) : 0;
    if ((line.match(LONG_STRING_MARK)?.length ?? 0) % 2 === 1) isInLongString = !isInLongString;
    const masked = line.replace(assignment, (match: string, label: string, at: number) => {
      const isCode = (firstString < 0 || at + label.length < firstString) && EXPRESSION.test(match.slice(label.length));
      return isCode ? match : label + MASK;
    });
    return [...others, ...(isSource ? [DECLARED] : [])].reduce(
      (rest, pattern) => rest.replace(pattern, `$1${MASK}`),
      masked,
    );
  };
  return maskRevealed(content)
    .replace(TOKENS, (token) => token.replace(/[^\r\n]+/g, MASK))
    .split('\n')
    .map(maskLine)
    .join('\n');
}

/** Tests whether a command's word is a secret by the one before it, as after `--password`. */
function isGivenAway(previous: unknown, word: unknown): boolean {
  if (typeof previous !== 'string' || typeof word !== 'string') return false;
  return maskSecrets(`${previous} ${word}`) !== `${maskSecrets(previous)} ${maskSecrets(word)}`;
}

/** Masks every string in a JSON value, and whatever stands under a key that names a secret. */
export function maskedJson(value: unknown): string {
  return JSON.stringify(value, (key, item) => {
    if (Array.isArray(item)) return item.map((word, index) => (isGivenAway(item[index - 1], word) ? MASK : word));
    if (typeof item !== 'string') return item;
    return SECRET_KEY.test(key) ? MASK : maskSecrets(item);
  });
}

/** Tests for what is almost surely a secret. It serves warnings, where a false alarm costs trust. */
export async function holdsSecret(content: string): Promise<boolean> {
  if (content.search(TOKENS) >= 0 || maskRevealed(content) !== content) return true;
  const [{ lintSource }, { rules }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const { messages } = await lintSource({
    // A warning is no guarantee, and the scanner is slow on megabytes.
    source: { content: content.slice(0, 256_000), filePath: 'content.txt', contentType: 'text' },
    options: {
      noPhysicFilePath: true,
      config: {
        // With the comment filter, the content could switch the scan off.
        rules: rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => ({ id: rule.meta.id, rule })),
      },
    },
  });
  return messages.length > 0;
}
