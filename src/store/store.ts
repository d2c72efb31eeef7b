import { chmodSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/problem.ts';
import { storeTooNew, storeUnavailable } from '../messages/store.ts';
import { ChangeNotifier } from './change-notifier.ts';
import { noteError } from './diagnostics.ts';
import { FilesLock } from './files-lock.ts';
import { Presence } from './presence.ts';
import { MIGRATIONS } from './schema.ts';
import { blockWhileBusy, type Database, openDatabase, retryWhileBusy, type Statement, type Value } from './sqlite.ts';

export const STORE_FILE = 'duckgate.db';
const PATIENCE = 10_000;

interface Connection {
  readonly database: Database;
  readonly inode: number;
  readonly statements: Map<string, Statement>;
}

const versionOf = (database: Database) =>
  (database.prepare('PRAGMA user_version').get() as { user_version: number }).user_version;

function migrate(database: Database, folder: string): void {
  const version = versionOf(database);
  if (version > MIGRATIONS.length) throw storeTooNew(folder);
  if (version === MIGRATIONS.length) return;
  // A call's log rows change six pages, and each is written whole. Only a new file takes this size.
  database.exec('PRAGMA page_size = 2048');
  // SQLite does not wait for this lock by itself, and many servers may start at once.
  blockWhileBusy(() => database.exec('PRAGMA journal_mode = WAL'), PATIENCE);
  database.exec('BEGIN IMMEDIATE');
  // Reads the version again, as another process may have been quicker.
  for (const step of MIGRATIONS.slice(versionOf(database))) database.exec(step);
  database.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
  // Version 2 kept build output and commands' layers there.
  for (const name of version === 2 ? ['drafts', 'sandbox'] : [])
    attempt(() => rmSync(join(folder, name), { recursive: true }));
}

/** Serves code that may only look at the records. */
export type StoreReader = Pick<Store, 'get' | 'all'> & { readonly presence: Pick<Presence, 'isAlive'> };

/**
 * Holds one project's records, for all of its processes. It opens on first use and tries again after
 * a failure, so a server outlives a broken disk. Every failure is a `Problem` that says what to do.
 */
export class Store {
  readonly presence: Presence;
  readonly notifier: ChangeNotifier;
  private connection: Connection | undefined;
  private readonly filesLock: FilesLock;
  private inTransaction = false;
  private hasNews = false;
  /** Says how long a statement may block while another process writes. */
  private patience = PATIENCE;

  constructor(readonly folder: string) {
    this.filesLock = new FilesLock(folder);
    this.presence = new Presence(folder);
    this.notifier = new ChangeNotifier(folder);
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.guarded(() => this.statement(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.guarded(() => this.statement(sql).all(...values) as Row[]);
  }

  run(sql: string, ...values: Value[]): { changes: number; rowid: number } {
    const { changes, lastInsertRowid } = this.guarded(() => this.statement(sql).run(...values));
    return { changes: Number(changes), rowid: Number(lastInsertRowid) };
  }

  /**
   * Runs `work` as a whole. It survives a crash, and if `durable`, it and all before it survive a power cut too.
   * Inside another transaction, `work` simply becomes part of it.
   */
  transaction<T>(work: () => T, { durable = false } = {}): T {
    if (this.inTransaction) return work();
    const { database } = this.guarded(() => this.connect());
    try {
      if (durable) this.guarded(() => database.exec('PRAGMA synchronous = FULL'));
      this.run('BEGIN IMMEDIATE');
      this.inTransaction = true;
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      // SQLite may have rolled back already, as it does on a full disk.
      attempt(() => database.exec('ROLLBACK'));
      throw error;
    } finally {
      this.inTransaction = false;
      if (durable) database.exec('PRAGMA synchronous = NORMAL');
      if (this.hasNews) this.announce();
    }
  }

  /** Runs a transaction, and lets the event loop go on while another process is writing. */
  transactionWhenFree<T>(work: () => T, options?: { durable?: boolean }): Promise<T> {
    const attempt = () => {
      this.patience = 0;
      try {
        return this.transaction(work, options);
      } finally {
        this.patience = PATIENCE;
      }
    };
    return retryWhileBusy(attempt, PATIENCE);
  }

  /** Keeps an error that cannot be told to a caller, for `doctor` and for bug reports. */
  passOver(doing: string, error: unknown): void {
    noteError(this.folder, doing, error);
  }

  /** Tells listeners to look again, once what is being written is committed. */
  announce(): void {
    this.hasNews = this.inTransaction;
    if (!this.inTransaction) this.notifier.notify();
  }

  /** Waits until no other call or process is changing the project's files. Returns the way to let them again. */
  async lockFiles(signal?: AbortSignal): Promise<() => void> {
    try {
      this.connect();
      return await this.filesLock.acquire(signal);
    } catch (error) {
      throw storeUnavailable(this.folder, error);
    }
  }

  /** Lets go of a file that was removed or replaced: what we wrote to it, nobody could read. */
  refresh(): void {
    if (!this.connection || this.inTransaction) return;
    // If it is gone, the next use opens a new one, or says why it cannot.
    if (attempt(() => statSync(join(this.folder, STORE_FILE)).ino) !== this.connection.inode) this.disconnect();
  }

  close(): void {
    this.notifier.close();
    this.disconnect();
  }

  private disconnect(): void {
    const { connection } = this;
    this.connection = undefined;
    this.guarded(() => {
      this.filesLock.close();
      connection?.database.close();
      this.presence.leave();
    });
  }

  private guarded<T>(work: () => T): T {
    try {
      return blockWhileBusy(work, this.patience);
    } catch (error) {
      throw storeUnavailable(this.folder, error);
    }
  }

  private statement(sql: string): Statement {
    const { database, statements } = this.connect();
    let statement = statements.get(sql);
    if (!statement) {
      statement = database.prepare(sql);
      statements.set(sql, statement);
    }
    return statement;
  }

  private connect(): Connection {
    if (this.connection) return this.connection;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (statSync(this.folder).mode & 0o077) chmodSync(this.folder, 0o700);
    const file = join(this.folder, STORE_FILE);
    const database = openDatabase(file, PATIENCE);
    try {
      migrate(database, this.folder);
      // A question may hold a secret, which must not stay in a free page once it is answered.
      database.exec('PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA busy_timeout = 0');
    } catch (error) {
      database.close();
      throw error;
    }
    this.connection = { database, inode: statSync(file).ino, statements: new Map() };
    return this.connection;
  }
}
