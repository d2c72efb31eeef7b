import { type Expression, expressionBuilder } from 'kysely';
import type { HubDatabase, Queries } from './database.ts';
import type { Tables } from './schema.ts';

export type Token = Tables['tokens'];
export type Member = Pick<Token, 'kind' | 'name'>;

export interface Machine {
  readonly name: string;
  readonly owner: string | null;
  readonly reviewers: readonly string[];
}

/** The one rule of who may see and answer a machine's requests, for a query that has `machines`. */
export function isAnsweredBy(person: string | Expression<string>) {
  const where = expressionBuilder<Tables, 'machines'>();
  const reviewer = where
    .selectFrom('reviewers')
    .select('person')
    .whereRef('reviewers.machine', '=', 'machines.name')
    .where('reviewers.person', '=', person);
  return where.or([where('machines.owner', 'is', null), where('machines.owner', '=', person), where.exists(reviewer)]);
}

/** Which of these people answer for which of these machines. */
export function whoAnswers({ queries }: HubDatabase, people: string[], machines: string[]) {
  return queries
    .selectFrom(['people', 'machines'])
    .select(['people.name as person', 'machines.name as machine'])
    .where('people.name', 'in', people)
    .where('machines.name', 'in', machines)
    .where(({ ref }) => isAnsweredBy(ref('people.name')))
    .execute();
}

/** A person's token counts only while they are listed, even if it was made just as they were revoked. */
export function findToken({ queries }: HubDatabase, hash: string): Promise<Token | undefined> {
  return queries
    .selectFrom('tokens')
    .selectAll()
    .where('hash', '=', hash)
    .where((where) => where.or([where('expires', 'is', null), where('expires', '>', Date.now())]))
    .where((where) =>
      where.or([where('kind', '=', 'machine'), where('name', 'in', where.selectFrom('people').select('people.name'))]),
    )
    .executeTakeFirst();
}

export async function machineTokenHashes({ queries }: HubDatabase): Promise<Set<string>> {
  const rows = await queries.selectFrom('tokens').select('hash').where('kind', '=', 'machine').execute();
  return new Set(rows.map(({ hash }) => hash));
}

export async function saveToken({ queries }: HubDatabase, token: Token): Promise<void> {
  await queries.deleteFrom('tokens').where('expires', '<', Date.now()).execute();
  await queries.insertInto('tokens').values(token).execute();
}

export function deleteToken(database: HubDatabase, hash: string): Promise<void> {
  return database.queries.transaction().execute(async (transaction) => {
    await transaction.deleteFrom('tokens').where('hash', '=', hash).execute();
    await database.announce(transaction, 'access');
  });
}

export async function allowPerson({ queries }: HubDatabase, name: string): Promise<void> {
  await queries
    .insertInto('people')
    .values({ name })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export const isAllowed = async ({ queries }: HubDatabase, name: string) =>
  (await queries.selectFrom('people').select('name').where('name', '=', name).execute()).length > 0;

/** Without an `owner`, a machine that is known keeps its owner and reviewers: a new token must not open it to all. */
export function saveMachine(database: HubDatabase, { name, owner, reviewers }: Machine): Promise<void> {
  return database.queries.transaction().execute(async (transaction) => {
    await transaction
      .insertInto('machines')
      .values({ name, owner })
      .onConflict((conflict) =>
        owner === null ? conflict.doNothing() : conflict.column('name').doUpdateSet({ owner }),
      )
      .execute();
    if (owner === null) return;
    await transaction.deleteFrom('reviewers').where('machine', '=', name).execute();
    for (const person of new Set(reviewers))
      await transaction.insertInto('reviewers').values({ machine: name, person }).execute();
    await database.announce(transaction, 'access');
  });
}

async function removePerson(transaction: Queries, name: string): Promise<boolean> {
  // First, as this waits for any answer of theirs that is being saved.
  const removed = await transaction.deleteFrom('people').where('name', '=', name).returning('name').execute();
  await transaction.deleteFrom('reviewers').where('person', '=', name).execute();
  // Answers of theirs that no machine has taken yet must not count. Each gate then sends its question again.
  await transaction.deleteFrom('requests').where('person', '=', name).where('ending', 'is', null).execute();
  return removed.length > 0;
}

/** Returns whether there was such a member. A machine's history stays, and so does its owner. */
export function revokeMember(database: HubDatabase, { kind, name }: Member): Promise<boolean> {
  return database.queries.transaction().execute(async (transaction) => {
    const tokens = transaction.deleteFrom('tokens').where('kind', '=', kind).where('name', '=', name);
    const hadTokens = (await tokens.returning('hash').execute()).length > 0;
    const wasListed = kind === 'person' && (await removePerson(transaction, name));
    if (kind === 'machine')
      await transaction.deleteFrom('requests').where('machine', '=', name).where('ending', 'is', null).execute();
    await database.announce(transaction, 'all');
    return hadTokens || wasListed;
  });
}

/** Everyone who may enter, and each machine that has a token. */
export async function listMembers({ queries }: HubDatabase): Promise<{ people: string[]; machines: Machine[] }> {
  const people = await queries.selectFrom('people').select('name').orderBy('name').execute();
  const rows = await queries
    .selectFrom('machines')
    .leftJoin('reviewers', 'reviewers.machine', 'machines.name')
    .select(['name', 'owner', 'person'])
    .where('name', 'in', queries.selectFrom('tokens').select('tokens.name').where('kind', '=', 'machine'))
    .orderBy('name')
    .orderBy('person')
    .execute();
  const machines = new Map<string, Machine>();
  for (const { name, owner, person } of rows)
    machines.set(name, { name, owner, reviewers: (machines.get(name)?.reviewers ?? []).concat(person ?? []) });
  return { people: people.map(({ name }) => name), machines: [...machines.values()] };
}

/** Where the hub was last served, for the links that `hub token` prints. */
export async function savedUrl({ queries }: HubDatabase): Promise<string | undefined> {
  return (await queries.selectFrom('settings').select('value').where('name', '=', 'url').executeTakeFirst())?.value;
}

export async function saveUrl({ queries }: HubDatabase, value: string): Promise<void> {
  await queries
    .insertInto('settings')
    .values({ name: 'url', value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}
