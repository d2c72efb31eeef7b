import { type Expression, expressionBuilder, type Insertable, sql } from 'kysely';
import type { HubDatabase } from './database.ts';
import type { Tables } from './schema.ts';

export type Token = Tables['tokens'];
export type Member = Pick<Token, 'kind' | 'name'>;

const ID_LENGTH = 12;

/** Names a token in public. It is the start of the hash, so it gives nothing away. */
export const tokenId = (hash: string) => hash.slice(0, ID_LENGTH);

export interface Machine {
  readonly name: string;
  readonly owner: string | null;
  readonly reviewers: readonly string[];
}

/** States the one rule of who may see and answer a machine's requests, for a query that has `machines`. */
export function isAnsweredBy(person: string | Expression<string>) {
  const where = expressionBuilder<Tables, 'machines'>();
  const reviewer = where
    .selectFrom('reviewers')
    .select('person')
    .whereRef('reviewers.machine', '=', 'machines.name')
    .where('reviewers.person', '=', person);
  return where.or([where('machines.owner', 'is', null), where('machines.owner', '=', person), where.exists(reviewer)]);
}

/** Returns which of these people answer for which of these machines. */
export function whoAnswers({ queries }: HubDatabase, people: string[], machines: string[]) {
  return queries
    .selectFrom(['people', 'machines'])
    .select(['people.name as person', 'machines.name as machine'])
    .where('people.name', 'in', people)
    .where('machines.name', 'in', machines)
    .where(({ ref }) => isAnsweredBy(ref('people.name')))
    .execute();
}

const isUnexpired = () => expressionBuilder<Tables, 'tokens'>()('expires', 'is', null).or('expires', '>', Date.now());

/** Finds a token that works. A person's does only while they are listed, even if it was made as they were revoked. */
export function findToken({ queries }: HubDatabase, hash: string): Promise<Token | undefined> {
  return queries
    .selectFrom('tokens')
    .selectAll()
    .where('hash', '=', hash)
    .where(isUnexpired())
    .where((where) =>
      where.or([where('kind', '=', 'machine'), where('name', 'in', where.selectFrom('people').select('people.name'))]),
    )
    .executeTakeFirst();
}

export async function machineTokenHashes({ queries }: HubDatabase): Promise<Set<string>> {
  const rows = await queries.selectFrom('tokens').select('hash').where('kind', '=', 'machine').execute();
  return new Set(rows.map(({ hash }) => hash));
}

export async function saveToken({ queries }: HubDatabase, token: Insertable<Token>): Promise<void> {
  await queries.deleteFrom('tokens').where('expires', '<', Date.now()).execute();
  await queries.insertInto('tokens').values(token).execute();
}

export const markUsed = ({ soon }: HubDatabase, hash: string) =>
  soon((queries) => queries.updateTable('tokens').set({ used: Date.now() }).where('hash', '=', hash).execute());

export function deleteToken(database: HubDatabase, hash: string): Promise<void> {
  return database.queries.transaction().execute(async (transaction) => {
    await transaction.deleteFrom('tokens').where('hash', '=', hash).execute();
    await database.announce(transaction, 'access');
  });
}

/** Lists a person. Without an `account`, one who is known keeps theirs. */
export async function allowPerson({ queries }: HubDatabase, name: string, account?: string): Promise<void> {
  await queries
    .insertInto('people')
    .values({ name, account })
    .onConflict((conflict) => (account ? conflict.column('name').doUpdateSet({ account }) : conflict.doNothing()))
    .execute();
}

export const findPerson = ({ queries }: HubDatabase, by: 'name' | 'account', value: string) =>
  queries.selectFrom('people').selectAll().where(by, '=', value).executeTakeFirst();

/** Gives a name to the first account that signs in under it. */
export async function claimPerson({ queries }: HubDatabase, name: string, account: string): Promise<void> {
  await queries.updateTable('people').set({ account }).where('name', '=', name).where('account', 'is', null).execute();
}

/** Saves a machine. Without an `owner`, a known one keeps its people: a new token must not open it to all. */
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

/** Ends one token, or a member with all of theirs. Gives the member, if there was one. History and owners stay. */
export function revoke(database: HubDatabase, what: Member | { id: string }): Promise<Member | undefined> {
  return database.queries.transaction().execute(async (transaction) => {
    // This comes first, as it waits for any answer that is being saved with one of the tokens.
    let [member] = await transaction
      .deleteFrom('tokens')
      .where((where) =>
        'id' in what ? where(sql`substr(hash, 1, ${sql.lit(ID_LENGTH)})`, '=', what.id) : where.and(what),
      )
      .returning(['kind', 'name'])
      .execute();
    if ('kind' in what && what.kind === 'person') {
      const person = transaction.deleteFrom('people').where('name', '=', what.name);
      if (await person.returning('name').executeTakeFirst()) member = what;
      await transaction.deleteFrom('reviewers').where('person', '=', what.name).execute();
    }
    if (!member) return undefined;
    const { kind, name } = member;
    const anyLeft = transaction.selectFrom('tokens').select('hash').where('kind', '=', kind).where('name', '=', name);
    // A person's answers that no machine has taken yet must not count. Each gate then sends its question again.
    await transaction
      .deleteFrom('requests')
      .where(kind, '=', name)
      .where('ending', 'is', null)
      .$if(kind === 'machine', (requests) => requests.where(({ not, exists }) => not(exists(anyLeft))))
      .execute();
    await database.announce(transaction, 'all');
    return member;
  });
}

/** Lists everyone who may enter, each machine that has a token, and the tokens that work, oldest first. */
export async function listMembers({ queries }: HubDatabase) {
  const people = await queries.selectFrom('people').selectAll().orderBy('name').execute();
  const tokens = await queries
    .selectFrom('tokens')
    .selectAll()
    .where(isUnexpired())
    .orderBy(({ fn, lit }) => fn.coalesce('created', lit(0)))
    .execute();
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
  return { people, machines: [...machines.values()], tokens };
}

/** Returns where the hub was last served, for the links that `hub token` prints. */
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
