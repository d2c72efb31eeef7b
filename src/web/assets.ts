import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { installation } from '../project/installation.ts';

/** Serves a page's own files, which hold nothing about a project and need no key. The page is at each of `paths`. */
export function assetRoutes(page: 'page' | 'hub-page' = 'page', paths = ['/']): Hono {
  const routes = new Hono();
  const folder = join(installation, 'dist', page);
  for (const file of readdirSync(folder)) {
    // Each is read at start, so that the page always fits the running server, even after an upgrade.
    const content = readFileSync(join(folder, file));
    const headers = { 'content-type': getMimeType(file) ?? 'application/octet-stream' };
    routes.on('GET', file === 'index.html' ? paths : [`/${file}`], () => new Response(content, { headers }));
  }
  return routes;
}
