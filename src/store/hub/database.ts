import { type Kysely, Migrator } from 'kysely';
import { migrations, type Tables } from './schema.ts';

export type Queries = Kysely<Tables>;

/** Says that one request has changed. */
export interface RequestNews {
  readonly serial: number;
  readonly machine: string;
  /** Is set if that gate has something to fetch. */
  readonly wakes?: string;
  /** Is set if it has just been opened. */
  readonly expires?: number;
}

/** Says what has changed. With `access` it is who may see what, and with `all` anything, as news was missed. */
export type News = RequestNews | 'access' | 'all';

/** Keeps the hub's records, in SQLite or PostgreSQL. They differ only in how they connect, flush and pass on news. */
export interface HubDatabase {
  readonly queries: Queries;
  /** Tells every replica, once `transaction` is committed. */
  announce(transaction: Queries, news: News): Promise<void>;
  /** Makes a frequent write that may come a second late, or be lost. */
  soon(write: (queries: Queries) => Promise<unknown>): Promise<unknown>;
  /** Passes on all news, starting with `all`. */
  listen(listener: (news: News) => void): Promise<void>;
  close(): Promise<void>;
}

/** Brings the hub's database up to the latest version. */
export async function migrate(db: Queries, engine: Parameters<typeof migrations>[0]): Promise<void> {
  const provider = { getMigrations: async () => migrations(engine) };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (error) throw error;
}
