import type { ColumnDefinitionBuilder, Generated, Kysely, Migration } from 'kysely';

/** Describes the hub's tables. Times are milliseconds since 1970; a machine's free text is only inside JSON. */
export interface Tables {
  settings: { name: string; value: string };
  /** Lists who may enter. `account` is the `ISSUER#SUBJECT` that signs in under this name. */
  people: { name: string; account: string | null };
  /** Lists the machines. Any person answers for one that has no owner. */
  machines: { name: string; owner: string | null };
  reviewers: { machine: string; person: string };
  tokens: {
    hash: string;
    kind: 'person' | 'machine';
    name: string;
    label: string | null;
    created: number | null;
    /** Says when it was last used, to the minute. */
    used: number | null;
    expires: number | null;
  };
  /** Says when each gate was last heard from, and until when its requests count as current. */
  gates: { machine: string; source: string; heard: number; until: number | null };
  requests: {
    serial: Generated<number>;
    machine: string;
    /** Names one project's store on that machine. */
    source: string;
    /** Holds the call's id, and the `ID.SERIAL` that names this one question there. */
    id: string;
    reference: string;
    digest: string;
    expires: number;
    /** Holds what a list shows, as JSON. */
    heading: string;
    /** Holds all that the machine sent, as JSON. A request is open for as long as it has this. */
    body: string | null;
    /** Holds the answer as JSON, until the machine has taken it. */
    answer: string | null;
    person: string | null;
    /** `part` is a yes to some of a review. */
    choice: 'yes' | 'part' | 'grant' | 'no' | null;
    /** Says when it stopped being open. */
    settled: number | null;
    /** Holds what the machine made of it, as JSON. */
    ending: string | null;
    /** Is 1 once the machine has no more to tell of it. */
    final: Generated<0 | 1>;
  };
}

const required = (column: ColumnDefinitionBuilder) => column.notNull();
const key = (column: ColumnDefinitionBuilder) => column.notNull().primaryKey();

/** Gives the steps for either database, in the order of their names. A released step never changes: add another. */
export function migrations(engine: 'sqlite' | 'postgres'): Record<string, Migration> {
  // A serial is never used again, or a yes could land on another request.
  const counted = (column: ColumnDefinitionBuilder) =>
    engine === 'sqlite' ? column.primaryKey().autoIncrement() : column.primaryKey().generatedAlwaysAsIdentity();

  async function first({ schema }: Kysely<unknown>): Promise<void> {
    const steps = [
      schema.createTable('settings').addColumn('name', 'text', key).addColumn('value', 'text', required),
      schema.createTable('people').addColumn('name', 'text', key),
      schema.createTable('machines').addColumn('name', 'text', key).addColumn('owner', 'text'),
      schema
        .createTable('reviewers')
        .addColumn('machine', 'text', required)
        .addColumn('person', 'text', required)
        .addPrimaryKeyConstraint('reviewers_key', ['machine', 'person']),
      schema
        .createTable('tokens')
        .addColumn('hash', 'text', key)
        .addColumn('kind', 'text', required)
        .addColumn('name', 'text', required)
        .addColumn('expires', 'bigint'),
      schema
        .createTable('requests')
        .addColumn('serial', engine === 'sqlite' ? 'integer' : 'bigint', counted)
        .addColumn('machine', 'text', required)
        .addColumn('source', 'text', required)
        .addColumn('id', 'text', required)
        .addColumn('reference', 'text', required)
        .addColumn('digest', 'text', required)
        .addColumn('expires', 'bigint', required)
        .addColumn('heading', 'text', required)
        .addColumn('answer', 'text')
        .addColumn('person', 'text')
        .addColumn('choice', 'text')
        .addColumn('settled', 'bigint')
        .addColumn('ending', 'text')
        .addColumn('body', 'text')
        .addUniqueConstraint('requests_key', ['machine', 'source', 'reference']),
      schema.createIndex('requests_by_id').on('requests').column('id'),
      schema.createIndex('requests_in_order').on('requests').columns(['settled', 'serial']),
      schema.createIndex('requests_by_expiry').on('requests').columns(['settled', 'expires']),
      schema.createIndex('requests_held').on('requests').columns(['machine', 'ending', 'source']),
    ];
    for (const step of steps) await step.execute();
  }

  async function second(queries: Kysely<Tables>): Promise<void> {
    const { schema } = queries;
    const steps = [
      schema.alterTable('people').addColumn('account', 'text'),
      schema.createIndex('people_by_account').on('people').column('account').unique(),
      schema.alterTable('tokens').addColumn('label', 'text'),
      schema.alterTable('tokens').addColumn('created', 'bigint'),
      schema.alterTable('tokens').addColumn('used', 'bigint'),
      schema
        .createTable('gates')
        .addColumn('machine', 'text', required)
        .addColumn('source', 'text', required)
        .addColumn('heard', 'bigint', required)
        .addColumn('until', 'bigint')
        .addPrimaryKeyConstraint('gates_key', ['machine', 'source']),
      schema.alterTable('requests').addColumn('final', 'integer', (column) => column.notNull().defaultTo(0)),
      queries.updateTable('requests').set({ final: 1 }).where('ending', 'is not', null),
      schema.dropIndex('requests_held'),
      schema.createIndex('requests_held').on('requests').columns(['machine', 'final', 'source']),
      schema.createIndex('requests_of_machine').on('requests').columns(['machine', 'settled', 'person']),
    ];
    for (const step of steps) await step.execute();
  }

  return { '001': { up: first }, '002': { up: second } };
}
