import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

/**
 * Refuses other sites, as any can make a browser call a port on loopback. A foreign Host gives away DNS rebinding, and
 * a foreign Origin any other page, those on other local ports included.
 */
export function sameOriginOnly(port: number): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  return async (context, next) => {
    const host = context.req.header('host')?.toLowerCase() ?? '';
    const origin = context.req.header('origin');
    if (!hosts.includes(host)) return context.text(`Duckgate answers only at http://${hosts[0]}/\n`, 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text('Duckgate answers no other page.\n', 403);
    return next();
  };
}

/** Keeps replies out of caches, and ends a connection whose request was too large. */
export const noReuse: MiddlewareHandler = async (context, next) => {
  await next();
  // The body that was refused is still on its way, so the connection cannot serve another request.
  if (context.res.status === 413) context.res.headers.set('connection', 'close');
  if (!context.res.headers.has('cache-control')) context.res.headers.set('cache-control', 'no-store');
};

/** Sets the headers that let a page load only its own files, and keep it out of frames. */
export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    manifestSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    // With no policy allowed, the browser itself refuses to turn a string into markup.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: ["'none'"],
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});
