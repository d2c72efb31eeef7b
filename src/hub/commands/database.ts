import { join } from 'node:path';
import { errorCode, errorMessage } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/hub-commands.ts';
import { stateHome } from '../../project/location.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import { openPostgres } from '../../store/hub/postgres.ts';
import { openSqlite } from '../../store/hub/sqlite.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';

const causeOf = (error: unknown) => visibleLine(maskSecrets(errorMessage(error) || (errorCode(error) ?? '')));

export const hubFolder = () => join(stateHome(), 'hub');

let last = { cause: '', time: 0 };

/** One line on standard error. A database that is down fails every call alike, so that is said once a minute. */
export function report(error: unknown): void {
  const cause = causeOf(error);
  if (cause === last.cause && Date.now() - last.time < 60_000) return;
  last = { cause, time: Date.now() };
  process.stderr.write(`${new Date().toISOString()} ${cause}\n`);
}

function notOpened(cause: string, url = ''): Error {
  const parsed = URL.parse(url);
  if (!parsed || !/\b(ssl\w*|tls|encryption)\b|certificate|, open '/i.test(cause)) return say.cannotOpenDatabase(cause);
  // Its parameters may hold a password too.
  return say.databaseTls(cause, Object.assign(parsed, { password: '', search: '' }).href);
}

/** A command that works on the hub's database. Whoever can open that runs the hub. */
export function withDatabase<Options>(
  work: (database: HubDatabase, invocation: Invocation<Options>) => Promise<void>,
): Handler<Options & { database?: string }> {
  return async (invocation) => {
    const url = invocation.options.database ?? (process.env.DUCKGATE_HUB_DATABASE || undefined);
    if (url !== undefined && !/^postgres(ql)?:\/\//.test(url)) throw say.badDatabase();
    const database = await (url ? openPostgres(url, report) : openSqlite(hubFolder())).catch((error) => {
      throw notOpened(causeOf(error), url);
    });
    await work(database, invocation).finally(() => database.close());
  };
}
