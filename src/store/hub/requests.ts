import { expressionBuilder, type Insertable, type Selectable } from 'kysely';
import type { HubDatabase } from './database.ts';
import type { Origin } from './gates.ts';
import { isAnsweredBy, type Token } from './members.ts';
import type { Tables } from './schema.ts';

export type HubRequestRow = Selectable<Tables['requests']>;

const LISTED = ['serial', 'requests.machine', 'heading', 'heard', 'until'] as const;

const withGates = ({ queries }: HubDatabase) =>
  queries
    .selectFrom('requests')
    .leftJoin('gates', (join) =>
      join.onRef('gates.machine', '=', 'requests.machine').onRef('gates.source', '=', 'requests.source'),
    );

const visibleTo = (database: HubDatabase, person: string) =>
  withGates(database).innerJoin('machines', 'machines.name', 'requests.machine').where(isAnsweredBy(person));

const openFor = (database: HubDatabase, person: string) =>
  visibleTo(database, person).where('settled', 'is', null).where('expires', '>', Date.now());

// These queries serve machines.

/** Returns a gate's open requests, its answers that wait to be taken, and its calls that have not ended. */
export function heldRequests({ queries }: HubDatabase, { machine, source }: Origin, most: number) {
  return queries
    .selectFrom('requests')
    .select(['reference', 'digest', 'answer', 'person'])
    .where((where) => where.and({ machine, source }))
    .where('final', '=', 0)
    .orderBy('serial')
    .limit(most)
    .execute();
}

/** Stores a request, unless the hub has it already. It gives `full` if the machine has `most` open. */
export function openRequest(database: HubDatabase, row: Insertable<Tables['requests']>, most: number) {
  const { machine, source, reference, expires } = row;
  return database.queries.transaction().execute(async (transaction) => {
    const own = transaction.selectFrom('requests').where('machine', '=', machine);
    const known = await own
      .select('ending')
      .where((where) => where.and({ source, reference }))
      .executeTakeFirst();
    if (known) return known.ending === null ? 'held' : 'ended';
    const { count } = await own
      .select(({ fn }) => fn.countAll<number>().as('count'))
      .where('final', '=', 0)
      .where('body', 'is not', null)
      .executeTakeFirstOrThrow();
    if (count >= most) return 'full';
    const added = await transaction
      .insertInto('requests')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .returning('serial')
      .executeTakeFirst();
    if (added) await database.announce(transaction, { serial: added.serial, machine, expires });
    return 'held';
  });
}

/** Drops its question and its answer. Unless somebody answered it, here or on the machine, nothing stays of it. */
export function endRequest(
  database: HubDatabase,
  request: Origin & Pick<HubRequestRow, 'reference'>,
  told: Pick<HubRequestRow, 'ending' | 'final'>,
  wasAnswered: boolean,
): Promise<void> {
  const isIt = expressionBuilder<Tables, 'requests'>().and({ ...request, final: 0 });
  return database.queries.transaction().execute(async (transaction) => {
    const unanswered = transaction.deleteFrom('requests').where(isIt).where('settled', 'is', null).returning('serial');
    const ended = transaction
      .updateTable('requests')
      .set(({ fn, val }) => ({ ...told, body: null, answer: null, settled: fn.coalesce('settled', val(Date.now())) }))
      .where(isIt)
      .returning('serial');
    const changed = (!wasAnswered && (await unanswered.executeTakeFirst())) || (await ended.executeTakeFirst());
    if (changed) await database.announce(transaction, { serial: changed.serial, machine: request.machine });
  });
}

/** Keeps the newest `most` answers given here, and as many given on the machine: it cannot push out who said what. */
export async function trimHistory({ queries }: HubDatabase, machine: string, most: number): Promise<void> {
  const where = expressionBuilder<Tables, 'requests'>();
  for (const given of ['is', 'is not'] as const) {
    const isOfKind = where('machine', '=', machine).and('person', given, null).and('settled', 'is not', null);
    const oldestKept = queries
      .selectFrom('requests')
      .select('settled')
      .where(isOfKind)
      .orderBy('settled', 'desc')
      .limit(1)
      .offset(most - 1);
    const older = queries.deleteFrom('requests').where(isOfKind).where('settled', '<', oldestKept);
    await older.where('answer', 'is', null).execute();
  }
}

/** Deletes all of a machine's open requests. */
export function withdrawRequests(database: HubDatabase, machine: string): Promise<void> {
  return database.queries.transaction().execute(async (transaction) => {
    const open = transaction.deleteFrom('requests').where('machine', '=', machine).where('settled', 'is', null);
    for (const { serial, source } of await open.returning(['serial', 'source']).execute())
      await database.announce(transaction, { serial, machine, wakes: source });
  });
}

// These queries serve people.

export const openHeadings = (database: HubDatabase, person: string) =>
  openFor(database, person).select(LISTED).orderBy('serial').execute();

/** Returns those of these requests that are open, whoever may see them. */
export const headingsOf = (database: HubDatabase, serials: number[]) =>
  withGates(database).select(LISTED).where('serial', 'in', serials).where('settled', 'is', null).execute();

export interface Wanted {
  readonly serial?: number;
  readonly id?: string;
  readonly reference?: string;
  /** Keeps only those with a later serial. */
  readonly after?: number;
}

/** Returns open requests with their questions, oldest first. */
export function openBodies(database: HubDatabase, person: string, { after = 0, ...exact }: Wanted, most: number) {
  return openFor(database, person)
    .select([...LISTED, 'requests.source', 'body'])
    .$narrowType<{ body: string }>()
    .where((where) => where.and(exact))
    .where('serial', '>', after)
    .orderBy('serial')
    .limit(most)
    .execute();
}

/** Returns whether it counts: it was the first, and its token still stands. The question is dropped at once. */
export function saveAnswer(
  database: HubDatabase,
  { serial, machine, source }: Pick<HubRequestRow, 'serial'> & Origin,
  { hash, name: person }: Pick<Token, 'hash' | 'name'>,
  answer: Pick<HubRequestRow, 'choice' | 'answer'>,
): Promise<boolean> {
  return database.queries.transaction().execute(async (transaction) => {
    // A write locks the row in either database, so no answer slips past a revocation.
    const token = transaction.updateTable('tokens').set({ used: Date.now() }).where('hash', '=', hash);
    if (!(await token.returning('hash').executeTakeFirst())) return false;
    const changed = await transaction
      .updateTable('requests')
      .set({ ...answer, person, body: null, settled: Date.now() })
      .where('serial', '=', serial)
      .where('settled', 'is', null)
      .returning('serial')
      .executeTakeFirst();
    if (changed) await database.announce(transaction, { serial, machine, wakes: source });
    return changed !== undefined;
  });
}

/** Returns a page of history, newest first. `before` is the last row of the page before. */
export function settledRequests(
  database: HubDatabase,
  person: string,
  before: { settled: number; serial: number },
  most: number,
) {
  return visibleTo(database, person)
    .select([...LISTED, 'person', 'choice', 'settled', 'ending'])
    .$narrowType<{ settled: number }>()
    .where((where) => where(where.refTuple('settled', 'serial'), '<', where.tuple(before.settled, before.serial)))
    .orderBy('settled', 'desc')
    .orderBy('serial', 'desc')
    .limit(most)
    .execute();
}

// These queries serve the hub itself.

/** Deletes what has expired unanswered, and history from before `oldest`. Returns when the next request expires. */
export function sweepRequests(database: HubDatabase, oldest: number): Promise<number | null> {
  return database.queries.transaction().execute(async (transaction) => {
    const requests = transaction.deleteFrom('requests');
    await requests.where('settled', '<', oldest).execute();
    const expired = requests.where('settled', 'is', null).where('expires', '<=', Date.now());
    for (const news of await expired.returning(['serial', 'machine']).execute())
      await database.announce(transaction, news);
    const { next } = await transaction
      .selectFrom('requests')
      .select(({ fn }) => fn.min<number | null>('expires').as('next'))
      .where('settled', 'is', null)
      .executeTakeFirstOrThrow();
    return next;
  });
}
