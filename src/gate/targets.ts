/** Says where a call was aimed. The log keeps this much of its arguments for a replay, and never content. */
export interface Targets {
  readonly paths?: readonly string[];
  readonly cwd?: string;
  readonly operation?: string;
  readonly branch?: string;
}

const MOST_PATHS = 20;
const LONGEST = 500;

const short = (value: unknown) => (typeof value === 'string' && value.length <= LONGEST ? value : undefined);

/** Picks the targets, unless `subject` says it all. The arguments are unchecked: a denied call never bound them. */
export function targetsOf(args: Record<string, unknown>, subject: string | undefined): Targets | undefined {
  const changes: unknown[] = Array.isArray(args.changes) ? args.changes.slice(0, MOST_PATHS + 1) : [args];
  const paths = changes.flatMap((change) => {
    const { path, from, to } = Object(change);
    return [path, from, from && to].flatMap((value) => short(value) ?? []);
  });
  const isTold = paths.length === 0 || (paths.length === 1 && paths[0] === subject);
  const targets = {
    // Part of a batch would be replayed as if it were all of it, so a long one keeps none.
    paths: isTold ? undefined : paths.length > MOST_PATHS ? [] : paths,
    cwd: short(args.cwd),
    operation: short(args.operation),
    branch: short(args.branch),
  };
  return Object.values(targets).some(Boolean) ? targets : undefined;
}
