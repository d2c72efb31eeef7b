import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely';
import { ChangeNotifier } from '../change-notifier.ts';
import { type Database, openDatabase, type Value } from '../sqlite.ts';
import { type HubDatabase, migrate, type News, type Queries } from './database.ts';
import type { Tables } from './schema.ts';

const PATIENCE = 10_000;
const GATHER = 1000;

/** Fits our driver to Kysely. Every statement gives rows, so a write that wants to know says `returning`. */
function adapt(database: Database): SqliteDatabase {
  const prepare = (sql: string) => ({
    reader: true,
    // A transaction that reads first would otherwise fail, not wait, while `hub token` is writing.
    all: (values: readonly Value[]) => database.prepare(sql === 'begin' ? 'begin immediate' : sql).all(...values),
  });
  return { prepare, close: () => database.close() } as unknown as SqliteDatabase;
}

/** Opens the database of one `hub serve`, and of the commands that manage it. */
export async function openSqlite(folder: string): Promise<HubDatabase> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const database = openDatabase(join(folder, 'hub.db'), PATIENCE);
  const queries = new Kysely<Tables>({ dialect: new SqliteDialect({ database: adapt(database) }) });
  // With no write-ahead log either, a deleted diff is in no file.
  database.exec('PRAGMA secure_delete = ON; BEGIN IMMEDIATE');
  await migrate(queries, 'sqlite');
  database.exec('COMMIT');

  // Each commit blocks until it is on disk, so these share one.
  const due: Parameters<HubDatabase['soon']>[0][] = [];
  async function flush(): Promise<void> {
    const writes = due.splice(0);
    const writeAll = async (transaction: Queries) => {
      for (const write of writes) await write(transaction);
    };
    if (writes.length > 0)
      await queries
        .transaction()
        .execute(writeAll)
        .catch(() => {});
  }

  const notifier = new ChangeNotifier(folder);
  let tell: (news: News) => void = () => notifier.notify();
  return {
    queries,
    // SQLite waits for nothing, so the transaction has ended by the next turn of the event loop.
    announce: async (_transaction, news) => void setImmediate(() => tell(news)),
    async soon(write) {
      if (due.push(write) === 1) setTimeout(flush, GATHER).unref();
    },
    async listen(listener) {
      tell = listener;
      notifier.listen(() => listener('all'));
      listener('all');
    },
    async close() {
      notifier.close();
      await flush();
      await queries.destroy();
    },
  };
}
