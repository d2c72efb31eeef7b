import { expressionBuilder } from 'kysely';
import type { HubDatabase, Queries } from './database.ts';
import type { Tables } from './schema.ts';

// A request can end on its machine without the hub being told. So it is current only while its gate keeps in touch.

/** Names one project's store on one machine. A machine's token reaches no rows but those of its own name. */
export type Origin = Pick<Tables['gates'], 'machine' | 'source'>;

/** Allows for two of a gate's beats, with some time to spare. */
export const TOUCH_LASTS = 60_000;

async function announceHeld(database: HubDatabase, transaction: Queries, origin: Origin, wakes?: string) {
  const held = transaction.selectFrom('requests').select(['serial', 'machine']);
  for (const news of await held.where((where) => where.and({ ...origin, final: 0 })).execute())
    await database.announce(transaction, { ...news, wakes });
}

export async function hearFrom(database: HubDatabase, origin: Origin): Promise<void> {
  const heard = Date.now();
  const touch = { heard, until: heard + TOUCH_LASTS };
  const isInTouch = expressionBuilder<Tables, 'gates'>().and(origin).and('until', '>', heard);
  if (await database.queries.selectFrom('gates').select('until').where(isInTouch).executeTakeFirst()) {
    await database.soon((queries) => queries.updateTable('gates').set(touch).where(isInTouch).execute());
    return;
  }
  await database.queries.transaction().execute(async (transaction) => {
    await transaction
      .insertInto('gates')
      .values({ ...origin, ...touch })
      .onConflict((conflict) => conflict.columns(['machine', 'source']).doUpdateSet(touch))
      .execute();
    await announceHeld(database, transaction, origin);
  });
}

const losing = (transaction: Queries) =>
  transaction.updateTable('gates').set({ until: null }).where('until', 'is not', null).returning(['machine', 'source']);

/** Marks one gate, or all, as out of touch. Any that still listens is woken, and so is heard from again. */
export function loseTouch(database: HubDatabase, origin?: Origin): Promise<void> {
  return database.queries.transaction().execute(async (transaction) => {
    const lost = await losing(transaction)
      .where((where) => where.and(origin ?? {}))
      .execute();
    if (lost.length === 0) return;
    await (origin ? announceHeld(database, transaction, origin, origin.source) : database.announce(transaction, 'all'));
  });
}

/** Loses touch with silent gates, and forgets those that have nothing here. Returns when the next would be lost. */
export function sweepGates(database: HubDatabase): Promise<number | null> {
  return database.queries.transaction().execute(async (transaction) => {
    for (const origin of await losing(transaction).where('until', '<=', Date.now()).execute())
      await announceHeld(database, transaction, origin);
    await transaction
      .deleteFrom('gates')
      .where('until', 'is', null)
      .where(({ not, exists, selectFrom }) => {
        const own = selectFrom('requests')
          .whereRef('requests.machine', '=', 'gates.machine')
          .whereRef('requests.source', '=', 'gates.source');
        return not(exists(own.select('serial').where('final', '=', 0)));
      })
      .execute();
    const { next } = await transaction
      .selectFrom('gates')
      .select(({ fn }) => fn.min<number | null>('until').as('next'))
      .executeTakeFirstOrThrow();
    return next;
  });
}
