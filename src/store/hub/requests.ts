import { expressionBuilder, type Insertable, type Selectable } from 'kysely';
import type { HubDatabase } from './database.ts';
import { isAnsweredBy } from './members.ts';
import type { Tables } from './schema.ts';

export type HubRequestRow = Selectable<Tables['requests']>;

/** One project's store on one machine. A machine's token reaches no rows but those of its own name. */
export type Origin = Pick<HubRequestRow, 'machine' | 'source'>;

const LISTED = ['serial', 'machine', 'heading'] as const;

const visibleTo = ({ queries }: HubDatabase, person: string) =>
  queries.selectFrom('requests').innerJoin('machines', 'machines.name', 'machine').where(isAnsweredBy(person));

const openFor = (database: HubDatabase, person: string) =>
  visibleTo(database, person).where('settled', 'is', null).where('expires', '>', Date.now());

// For machines

/** What the hub still holds of a gate's: open requests, and answers that wait to be taken. */
export function heldRequests({ queries }: HubDatabase, { machine, source }: Origin, most: number) {
  return queries
    .selectFrom('requests')
    .select(['reference', 'digest', 'answer', 'person'])
    .where((where) => where.and({ machine, source }))
    .where('ending', 'is', null)
    .orderBy('serial')
    .limit(most)
    .execute();
}

/** Sending a request twice changes nothing. `full`: the machine has `most` open already. */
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
      .where('ending', 'is', null)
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
  ending: string,
  wasAnswered: boolean,
): Promise<void> {
  const isIt = expressionBuilder<Tables, 'requests'>().and(request);
  return database.queries.transaction().execute(async (transaction) => {
    const unanswered = transaction.deleteFrom('requests').where(isIt).where('settled', 'is', null).returning('serial');
    const ended = transaction
      .updateTable('requests')
      .set(({ fn, val }) => ({ ending, body: null, answer: null, settled: fn.coalesce('settled', val(Date.now())) }))
      .where(isIt)
      .where('ending', 'is', null)
      .returning('serial');
    const changed = (!wasAnswered && (await unanswered.executeTakeFirst())) || (await ended.executeTakeFirst());
    if (changed) await database.announce(transaction, { serial: changed.serial, machine: request.machine });
  });
}

/** Deletes all of a machine's open requests. */
export function withdrawRequests(database: HubDatabase, machine: string): Promise<void> {
  return database.queries.transaction().execute(async (transaction) => {
    const open = transaction.deleteFrom('requests').where('machine', '=', machine).where('settled', 'is', null);
    for (const { serial, source } of await open.returning(['serial', 'source']).execute())
      await database.announce(transaction, { serial, machine, wakes: source });
  });
}

// For people

export const openHeadings = (database: HubDatabase, person: string) =>
  openFor(database, person).select(LISTED).orderBy('serial').execute();

/** Those of them that are open, whoever may see them. */
export const headingsOf = ({ queries }: HubDatabase, serials: number[]) =>
  queries.selectFrom('requests').select(LISTED).where('serial', 'in', serials).where('settled', 'is', null).execute();

export interface Wanted {
  readonly serial?: number;
  readonly id?: string;
  readonly reference?: string;
  /** Only those with a later serial. */
  readonly after?: number;
}

/** Open requests with their questions, oldest first. */
export function openBodies(database: HubDatabase, person: string, { after = 0, ...exact }: Wanted, most: number) {
  return openFor(database, person)
    .select([...LISTED, 'source', 'body'])
    .$narrowType<{ body: string }>()
    .where((where) => where.and(exact))
    .where('serial', '>', after)
    .orderBy('serial')
    .limit(most)
    .execute();
}

/** Returns whether it counts: it was the first, and its person is still listed. The question is dropped at once. */
export function saveAnswer(
  database: HubDatabase,
  { serial, machine, source }: Pick<HubRequestRow, 'serial'> & Origin,
  answer: Pick<HubRequestRow, 'choice' | 'answer'> & { person: string },
): Promise<boolean> {
  return database.queries.transaction().execute(async (transaction) => {
    // A write that changes nothing locks the row in either database, so no answer slips past a revocation.
    const person = transaction.updateTable('people').set({ name: answer.person }).where('name', '=', answer.person);
    if (!(await person.returning('name').executeTakeFirst())) return false;
    const changed = await transaction
      .updateTable('requests')
      .set({ ...answer, body: null, settled: Date.now() })
      .where('serial', '=', serial)
      .where('settled', 'is', null)
      .returning('serial')
      .executeTakeFirst();
    if (changed) await database.announce(transaction, { serial, machine, wakes: source });
    return changed !== undefined;
  });
}

/** Newest first. `before` is the last row of the page before. */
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

// For the hub itself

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
