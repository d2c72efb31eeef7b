import type { Code } from '../base/codes.ts';
import type { InformedAnswer } from '../base/question.ts';
import type { Text } from '../base/text.ts';
import type { Entry } from '../files/change.ts';
import type { Hunk } from '../files/hunks.ts';
import { parseWithBlobs, stringifyWithBlobs } from './blobs.ts';
import type { Store, StoreReader } from './store.ts';

/** Says what is to become of a draft in git. With this, its commits land, and not only its files. */
export interface CommitWish {
  /** Holds the message for a commit of what is uncommitted. */
  readonly message?: string;
  /** Replaces the agent's branch. In a review's terms it is set unless that is the person's current branch. */
  readonly branch?: string;
  /** Names the branch whose history the commits rewrite, so that they go to `branch`. */
  readonly rewrites?: string;
  readonly push?: boolean;
  readonly pullRequest?: { readonly title: string; readonly body: string };
  /** Says that the person's commit hooks have run on it, and passed. */
  readonly hooksPassed?: boolean;
}

export interface ReviewTerms extends CommitWish {
  /** Holds the version of the draft that was shown. */
  readonly version: number;
  /** Lists each preview that can be answered, with the two sides of its diff. */
  readonly files: readonly {
    path: string;
    movedFrom?: string;
    before?: Entry | null;
    after: Entry | null;
    hunks: readonly Hunk[];
  }[];
  /** Says that no `submit` opened it, so no call of the agent's waits for the outcome. */
  readonly unsubmitted?: boolean;
  /** Holds the agent's summary, if it submitted. */
  readonly summary?: string;
  /** Names the branch or commit that the person was on. */
  readonly head?: string;
  /** Lists the command lines that a yes runs afterwards. */
  readonly installs?: readonly string[];
  /** Holds what it said of the commits, beyond the draft itself. Without these, only files land. */
  readonly commitFacts?: readonly string[];
}

export interface ReviewOutcome {
  readonly status: 'done' | 'declined' | 'denied' | 'failed';
  readonly code?: Code;
  readonly text: Text;
  readonly alternatives?: readonly string[];
}

export interface ReviewRow {
  readonly serial: number;
  readonly draft: string;
  readonly answer?: InformedAnswer;
  readonly carrier: string | null;
  readonly outcome?: ReviewOutcome;
}

const SELECT = 'SELECT serial, draft, answer, carrier, outcome FROM reviews';

type StoredRow = Omit<ReviewRow, 'answer' | 'outcome'> & { answer: string | null; outcome: string | null };

const parse = (row: StoredRow): ReviewRow => ({
  ...row,
  answer: row.answer ? JSON.parse(row.answer) : undefined,
  outcome: row.outcome ? JSON.parse(row.outcome) : undefined,
});

function first(store: StoreReader, sql: string, ...values: (string | number)[]): ReviewRow | undefined {
  const row = store.get<StoredRow>(sql, ...values);
  return row && parse(row);
}

export const findReview = (store: StoreReader, serial: number) => first(store, `${SELECT} WHERE serial = ?`, serial);

/** Returns the review that the draft is waiting for, or whose answer is yet to be carried out. */
export const currentReview = (store: StoreReader, draft: string) =>
  first(store, `${SELECT} WHERE draft = ? AND outcome IS NULL`, draft);

const LAST = `${SELECT} WHERE draft = ? AND serial > ? AND answer IS NOT NULL ORDER BY serial DESC`;
export const lastAnsweredReview = (store: StoreReader, draft: string, after = 0) => first(store, LAST, draft, after);

export const isCarried = ({ presence }: StoreReader, { carrier }: ReviewRow) =>
  carrier !== null && presence.isAlive(carrier);

/** Returns the answered reviews that no live process is carrying out. */
export const waitingAnswers = (store: StoreReader) =>
  store
    .all<StoredRow>(`${SELECT} WHERE answer IS NOT NULL AND outcome IS NULL`)
    .map(parse)
    .filter((due) => !isCarried(store, due));

/** Reads what a review showed, which is all that its answer may land. */
export function reviewTerms(store: StoreReader, serial: number): ReviewTerms {
  const row = store.get<{ terms: string }>('SELECT terms FROM reviews WHERE serial = ?', serial);
  if (!row) throw new Error(`the review ${serial} is gone from the store`);
  return parseWithBlobs(store, row.terms);
}

export function insertReview(store: Store, serial: number, draft: string, terms: ReviewTerms): void {
  store.run('INSERT INTO reviews VALUES (?, ?, ?, NULL, NULL, NULL)', serial, draft, stringifyWithBlobs(store, terms));
}

export function saveReviewAnswer(store: Store, serial: number, answer: InformedAnswer): void {
  store.run('UPDATE reviews SET answer = ? WHERE serial = ?', JSON.stringify(answer), serial);
}

/** Notes which process is carrying an answer out, or with `null`, that it has finished. */
export function setReviewCarrier(store: Store, serial: number, carrier: string | null): void {
  store.run('UPDATE reviews SET carrier = ? WHERE serial = ?', carrier, serial);
  store.announce();
}

export function saveReviewOutcome(store: Store, serial: number, outcome: ReviewOutcome): void {
  store.run('UPDATE reviews SET outcome = ? WHERE serial = ?', JSON.stringify(outcome), serial);
  store.announce();
}

/** Empties the looks before `serial`. Only the last one is compared with the next, and only while something is left. */
export function forgetOlderLooks(store: Store, draft: string, serial: number): void {
  const sql = "UPDATE reviews SET terms = json_set(terms, '$.files', json('[]')) WHERE draft = ? AND serial < ?";
  store.run(sql, draft, serial);
}
