import { type Kysely, Migrator } from 'kysely';
import { migrations, type Tables } from './schema.ts';

export type Queries = Kysely<Tables>;

/** One request has changed. */
export interface RequestNews {
  readonly serial: number;
  readonly machine: string;
  /** Set if that gate has something to fetch. */
  readonly wakes?: string;
  /** Set if it has just been opened. */
  readonly expires?: number;
}

/** `access`: who may see what has changed. `all`: anything may have, as news was missed. */
export type News = RequestNews | 'access' | 'all';

/** The hub's records, in SQLite or PostgreSQL. The two differ only in how they connect, flush, and pass on news. */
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

export async function migrate(db: Queries, engine: Parameters<typeof migrations>[0]): Promise<void> {
  const provider = { getMigrations: async () => migrations(engine) };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (error) throw error;
}
