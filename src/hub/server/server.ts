import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { errorMessage } from '../../base/problem.ts';
import { hubCannotListen } from '../../messages/hub.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import { loseTouch } from '../../store/hub/gates.ts';
import { savedUrl, saveUrl } from '../../store/hub/members.ts';
import { assetRoutes } from '../../web/assets.ts';
import { noReuse, strictHeaders } from '../../web/guard.ts';
import { GateFeed } from './gate-feed.ts';
import { gateRoutes } from './gate-routes.ts';
import { PageFeed } from './page-feed.ts';
import { personRoutes } from './person-routes.ts';
import { refuseWith } from './refusals.ts';
import { type Provider, SIGNED_IN_PATH, signInRoutes } from './sign-in.ts';
import { Sweeper } from './sweeper.ts';
import { attemptCounter, type HubEnvironment, signedIn } from './tokens.ts';

export interface HubOptions {
  readonly host: string;
  /** 0 takes any free one. */
  readonly port: number;
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer };
  /** The origin by which people and machines reach it, if that is not where it listens. */
  readonly publicUrl?: string;
  readonly provider?: Provider;
  /** Hears of each fault that no caller is told the cause of. */
  report(error: unknown): void;
}

export interface Hub {
  readonly url: string;
  /** Where this replica itself listens. */
  readonly listening: string;
  close(): Promise<void>;
}

async function listen({ host, port, tls }: HubOptions) {
  const limits = { headersTimeout: 10_000, requestTimeout: 60_000, keepAliveTimeout: 65_000 };
  try {
    const server = tls ? createHttpsServer({ ...limits, ...tls }) : createHttpServer(limits);
    await once(server.listen({ port, host, backlog: 4096 }), 'listening');
    const { port: bound } = server.address() as AddressInfo;
    return { server, listening: `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${bound}` };
  } catch (error) {
    throw hubCannotListen(`${host}:${port}`, errorMessage(error));
  }
}

/** One replica. All that lasts is in the database, so any number can share one, and any may be killed. */
export async function startHub(database: HubDatabase, options: HubOptions): Promise<Hub> {
  const { publicUrl, tls, provider, report } = options;
  const [gates, pages] = [new GateFeed(database, report), new PageFeed(database, report)];
  const listeners = [gates, pages, new Sweeper(database, report)];
  // Anything may have happened on a machine while no hub could be told.
  await loseTouch(database);
  const { server, listening } = await listen(options);
  const url = publicUrl ?? listening;
  const countAttempt = attemptCounter(publicUrl !== undefined && !tls);

  // No cookie and no address is ever trusted, only a bearer token. So another site's page can do nothing here.
  const app = new Hono<HubEnvironment>()
    .onError(refuseWith(report))
    .use(strictHeaders, noReuse)
    .get('/healthz', (context) => savedUrl(database).then(() => context.json({ ok: true })))
    .route('/api/sign-in', signInRoutes(database, { provider, origin: url, countAttempt }))
    .use('/api/*', signedIn(database, countAttempt))
    .route('/api/v1/gates', gateRoutes(database, gates))
    .route('/api', personRoutes(database, pages))
    .route('/', assetRoutes('hub-page', ['/', SIGNED_IN_PATH]));
  server.on('request', getRequestListener(app.fetch));

  async function close(): Promise<void> {
    for (const listener of listeners) listener.close();
    server.close().closeAllConnections();
    await once(server, 'close');
  }

  try {
    await saveUrl(database, url);
    await database.listen((news) => {
      for (const listener of listeners) listener.hear(news);
    });
  } catch (error) {
    await close();
    throw error;
  }
  return { url, listening, close };
}
