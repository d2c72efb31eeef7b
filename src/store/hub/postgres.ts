import { Kysely, PostgresDialect, sql } from 'kysely';
import { Client, type ClientConfig, Pool, TypeOverrides, types } from 'pg';
import { errorCode, errorMessage } from '../../base/problem.ts';
import { type HubDatabase, migrate, type News } from './database.ts';
import { waysToConnect } from './postgres-tls.ts';
import type { Tables } from './schema.ts';

const CHANNEL = 'duckgate_hub';
const LISTEN_AGAIN = 500;
const LIMITS = {
  connectionTimeoutMillis: 5000,
  query_timeout: 15_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};
const NO_TLS = 'The server does not support SSL connections';
// This is what `pg_hba.conf` gives a connection that lacks TLS, or has it.
const NOT_ADMITTED = '28000';

/** Finds the first way in that works. If none does, the error has each one's cause, as in `psql`. */
async function workingSettings(url: string): Promise<ClientConfig> {
  const numbers = new TypeOverrides();
  numbers.setTypeParser(types.builtins.INT8, Number);
  const causes = new Set<string | undefined>();
  const ways = waysToConnect(url);
  for (const way of ways) {
    const settings = { ...way, ...LIMITS, types: numbers };
    const probe = new Client(settings).on('error', () => {});
    try {
      await probe.connect();
      return settings;
    } catch (error) {
      const cause = errorMessage(error) || errorCode(error);
      if (cause !== NO_TLS || ways.length === 1) causes.add(cause);
      // A passing fault, or a certificate that is wrong, must not leave the hub without TLS for as long as it runs.
      if (cause !== NO_TLS && errorCode(error) !== NOT_ADMITTED) break;
    } finally {
      await probe.end();
    }
  }
  throw new Error([...causes].join('; '));
}

/** Opens the database of any number of replicas. `report` hears of a lost connection, which is then made again. */
export async function openPostgres(url: string, report: (error: unknown) => void): Promise<HubDatabase> {
  const settings = await workingSettings(url);
  // A connection that breaks while in use fails its query too, and that is what gets reported.
  const pool = new Pool(settings).on('error', report).on('connect', (client) => client.on('error', () => {}));
  const queries = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  await migrate(queries, 'postgres').catch(async (error) => {
    await queries.destroy();
    throw error;
  });

  let listening: Client | undefined;
  let again: NodeJS.Timeout | undefined;
  let isClosed = false;

  async function listen(listener: (news: News) => void): Promise<void> {
    const client = new Client(settings);
    listening = client;
    client.on('error', report).on('notification', ({ payload = '"all"' }) => listener(JSON.parse(payload)));
    try {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
    } catch (error) {
      report(error);
      void client.end();
      return listenLater(listener);
    }
    client.once('end', () => listenLater(listener));
    // Whatever was announced while nobody listened is lost.
    listener('all');
  }

  function listenLater(listener: (news: News) => void): void {
    if (!isClosed) again = setTimeout(listen, LISTEN_AGAIN, listener);
  }

  return {
    queries,
    announce: async (transaction, news) =>
      void (await sql`select pg_notify(${CHANNEL}, ${JSON.stringify(news)})`.execute(transaction)),
    soon: (write) => write(queries),
    listen,
    async close() {
      isClosed = true;
      clearTimeout(again);
      await Promise.all([listening?.end(), queries.destroy()]);
    },
  };
}
