import { maskSecrets, passwordIn } from '../base/secrets.ts';
import { type Endpoint, variablesOf } from './endpoint.ts';

const MASK = '[masked]';
const NOT_SECRET = ['HOME', 'PATH', 'PWD', 'USER', 'LOGNAME', 'SHELL', 'LANG', 'TZ', 'TMPDIR'];
// Masking every `1` or `on` would ruin each result, and protect nothing.
const SHORTEST = 4;

/** Splits off the parts that a server may repeat alone: a connection string's password, a header's token. */
function partsOf(value: string): string[] {
  const password = passwordIn(value);
  const decoded = new URLSearchParams(`p=${password.replace(/[&+]/g, encodeURIComponent)}`).get('p') ?? '';
  return [value, value.trim().replace(/^(Bearer|Basic|token) +/i, ''), password, decoded];
}

function spellingsOf(secret: string): string[] {
  const inJson = (value: string) => JSON.stringify(value).slice(1, -1);
  const base64 = Buffer.from(secret).toString('base64').replace(/=+$/, '');
  return [secret, inJson(secret), inJson(inJson(secret)), encodeURIComponent(secret), base64];
}

/** Takes the values that an endpoint got through `${VAR}`, and its login, out of whatever comes back from it. */
export class Redactor {
  private spellings: string[] = [];

  constructor(endpoint: Endpoint) {
    const names = variablesOf(endpoint).filter((name) => !NOT_SECRET.includes(name));
    this.add(names.flatMap((name) => partsOf(String(process.env[name] ?? ''))));
  }

  add(secrets: readonly string[]): void {
    const more = secrets.filter((secret) => secret.length >= SHORTEST).flatMap(spellingsOf);
    // The longest goes first, so that masking a part cannot leave the rest of the whole standing.
    this.spellings = [...new Set([...this.spellings, ...more])].sort((a, b) => b.length - a.length);
  }

  text(value: string): string {
    return this.spellings.reduce((masked, spelling) => masked.replaceAll(spelling, MASK), value);
  }

  /** Masks and shortens an error's text, which is often the program's own configuration, printed. */
  diagnosis(value: string): string {
    const masked = maskSecrets(this.text(value)).trim();
    return masked.length > 1000 ? `${masked.slice(0, 300)} … ${masked.slice(-700)}` : masked;
  }

  json<T>(value: T): T {
    if (this.spellings.length === 0 || value === null) return value;
    if (typeof value === 'string') return this.text(value) as T;
    if (typeof value === 'number') return this.spellings.includes(String(value)) ? (MASK as T) : value;
    if (Array.isArray(value)) return value.map((item) => this.json(item)) as T;
    if (typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.json(item)])) as T;
  }

  isInBase64(data: string): boolean {
    if (this.spellings.length === 0) return false;
    const bytes = Buffer.from(data, 'base64');
    return this.spellings.some((spelling) => bytes.includes(spelling));
  }
}
