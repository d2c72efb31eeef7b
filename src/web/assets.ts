import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { installation } from '../project/installation.ts';

const ASSETS = [
  ['/', 'index.html', 'text/html'],
  ['/main.js', 'main.js', 'text/javascript'],
  ['/style.css', 'style.css', 'text/css'],
  ['/duck.svg', 'duck.svg', 'image/svg+xml'],
] as const;

/** The page's own files. They hold nothing about the project, so they need no key. */
export function assetRoutes(): Hono {
  const routes = new Hono();
  for (const [path, file, type] of ASSETS) {
    // Read at start, so that the page always fits the running server, even after an upgrade.
    const content = readFileSync(join(installation, 'dist', 'page', file), 'utf8');
    routes.get(path, (context) => context.body(content, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  return routes;
}
