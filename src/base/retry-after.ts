/** Returns the milliseconds that a `Retry-After` header asks for. It gives seconds, or a date. */
export function retryAfterOf(header: string | null | undefined): number | undefined {
  const value = header ?? '';
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}
