import { type Arguments, programName, readArguments, wordSet } from './options.ts';
import { invocations } from './wrappers.ts';

/** Holds the arguments for the `git` tool, all but `purpose`. */
export interface GitToolCall {
  readonly operation: 'status' | 'diff' | 'log' | 'show' | 'fetch' | 'branch' | 'commit' | 'merge' | 'push';
  readonly branch?: string;
  readonly message?: string;
  readonly paths?: readonly string[];
  readonly remote?: string;
  readonly ref?: string;
  readonly isPull?: boolean;
}

type Translate = (args: readonly string[]) => GitToolCall | undefined;

const GLOBAL_VALUED = wordSet('-C -c --git-dir --work-tree');

/** Reads each git that these words run: its global options, and then the subcommand with its words as the operands. */
const gitsIn = (words: readonly string[]): Arguments[] =>
  invocations(words)
    .filter(([program]) => programName(program) === 'git')
    .map((git) => readArguments(git.slice(1), GLOBAL_VALUED, 'options-first'));

export const isGitCommand = (words: readonly string[]) => gitsIn(words).length > 0;

/** Reads the arguments, unless one of them asks for something that the tool does not do. */
function readOnly(args: readonly string[], flags: string, valued = ''): Arguments | undefined {
  const given = readArguments(args, wordSet(valued), 'mixed');
  const understood = wordSet(`${flags} ${valued} -q --quiet -v --verbose`);
  return given.options.every(({ name }) => understood.has(name)) ? given : undefined;
}

function withPaths(call: GitToolCall, paths: readonly string[]): GitToolCall {
  return paths.length === 0 || paths.includes('.') ? call : { ...call, paths };
}

/** Guesses from its spelling whether a word is a path. Git would ask the repository, but this is only advice. */
function looksLikePath(word: string): boolean {
  if (/\.\.(?!\/)|^(origin|upstream|refs|feature|feat|fix|release)\//.test(word)) return false;
  return /\/|^\.|\.[A-Za-z]\w*$/.test(word);
}

const HISTORY_VALUED = wordSet('-n -S -G -L --max-count --skip --author --grep --since --until --after --before');

function history(operation: 'diff' | 'log' | 'show'): Translate {
  return (args) => {
    const { operands, dashesAt } = readArguments(args, HISTORY_VALUED, 'mixed');
    const firstPath = dashesAt ?? operands.findIndex(looksLikePath);
    const refs = firstPath < 0 ? operands : operands.slice(0, firstPath);
    const paths = operands.slice(refs.length);
    const [from, to = 'HEAD', extra] = refs.flatMap((ref) => ref.split(/\.{2,3}/)).map((ref) => ref || 'HEAD');
    if (extra !== undefined || operands.some((operand) => /^[^:]+:/.test(operand))) return undefined;
    if (from === undefined) return withPaths({ operation }, paths);
    // The tool takes one commit: where a log ends, the one to show, or what the files are compared with.
    if (operation !== 'diff') return withPaths({ operation, ref: refs[0] === from ? from : to }, paths);
    return to === 'HEAD' ? withPaths({ operation, ref: from }, paths) : undefined;
  };
}

function switching(createFlags: string, takesPaths: boolean): Translate {
  return (args) => {
    const given = readOnly(args, '', createFlags);
    if (!given || given.dashesAt !== undefined) return undefined;
    const created = given.options.find(({ value }) => value !== undefined)?.value;
    const [branch, start = 'HEAD'] = created ? [created, ...given.operands] : given.operands;
    if (!branch || start !== 'HEAD' || /^-$|^HEAD\b|[~^]/.test(branch)) return undefined;
    return takesPaths && !created && looksLikePath(branch) ? undefined : { operation: 'branch', branch };
  };
}

const branch: Translate = (args) => {
  if (readOnly(args, '-a --all --list --show-current')?.operands.length === 0) return { operation: 'status' };
  return switching('', false)(args);
};

const add: Translate = (args) => {
  const given = readOnly(args, '-A --all -u --update');
  return given && withPaths({ operation: 'commit' }, given.operands);
};

/** Reads a commit's message, which agents often spell as `"$(cat <<'EOF' … EOF)"`. */
function messageText(word: string): string {
  return /^"\$\(cat <<-? ?(['"]?)(\w+)\1\n(.*)\n\2\s*\)"$/s.exec(word)?.[3] ?? word;
}

const commit: Translate = (args) => {
  const given = readOnly(args, '-a --all -n --no-verify -o --only', '-m --message');
  if (!given) return undefined;
  const message = given.options.flatMap(({ value }) => (value ? [messageText(value)] : [])).join('\n\n');
  return withPaths({ operation: 'commit', ...(message && { message }) }, given.operands);
};

const isRemoteName = (word = '') => !/[:/]/.test(word);

const push: Translate = (args) => {
  const given = readOnly(args, '-u --set-upstream --no-verify');
  if (!given) return undefined;
  const [remote, refspec = '', extra] = given.operands;
  if (extra !== undefined || /^\+|:/.test(refspec) || !isRemoteName(remote)) return undefined;
  return { operation: 'push', ...(remote && { remote }), ...(refspec && refspec !== 'HEAD' && { branch: refspec }) };
};

const fetch: Translate = (args) => {
  const [remote, ...refspecs] = readOnly(args, '--all -p --prune --no-tags')?.operands ?? [':'];
  if (!isRemoteName(remote) || refspecs.some((refspec) => /^\+|:/.test(refspec))) return undefined;
  return { operation: 'fetch', ...(remote && { remote }) };
};

const MERGE_FLAGS = '--no-edit --ff --no-rebase --no-verify';

const merge: Translate = (args) => {
  if (args.join() === '--continue') return { operation: 'commit' };
  const [ref, extra] = readOnly(args, `${MERGE_FLAGS} --no-ff --ff-only`, '-m --message')?.operands ?? [];
  return ref && extra === undefined ? { operation: 'merge', ref } : undefined;
};

/** Translates `git pull` into its merge. `gitToolCalls` adds the fetch before it. */
const pull: Translate = (args) => {
  const [remote, branch, extra] = readOnly(args, `${MERGE_FLAGS} --ff-only`)?.operands ?? [':'];
  if (!isRemoteName(remote) || extra !== undefined || /^\+|:/.test(branch ?? '')) return undefined;
  return {
    operation: 'merge',
    ref: branch ? `${remote}/${branch}` : '@{upstream}',
    ...(remote && { remote }),
    isPull: true,
  };
};

const SUBCOMMANDS = new Map<string, Translate>([
  ['status', () => ({ operation: 'status' })],
  ['diff', history('diff')],
  ['log', history('log')],
  ['show', history('show')],
  ['fetch', fetch],
  ['merge', merge],
  ['pull', pull],
  ['checkout', switching('-b', true)],
  ['switch', switching('-c --create', false)],
  ['branch', branch],
  ['add', add],
  ['commit', commit],
  ['push', push],
]);

/** Returns the call of the `git` tool that does what this command meant, if there is one. */
export function gitToolCall(words: readonly string[]): GitToolCall | undefined {
  const [git] = gitsIn(words);
  if (!git) return undefined;
  const { options, operands } = git;
  const call = SUBCOMMANDS.get(operands[0] ?? '')?.(operands.slice(1));
  const folder = options.find(({ name }) => name === '-C')?.value;
  if (!call?.paths || !folder) return call;
  return { ...call, paths: call.paths.map((path) => (path.startsWith('/') ? path : `${folder}/${path}`)) };
}

/** Lists the calls to make in turn, with all that the tool requires. A `git add` joins the commit later in `line`. */
export function gitToolCalls(
  words: readonly string[],
  line: readonly (readonly string[])[],
): (GitToolCall & { purpose?: string })[] {
  const call = gitToolCall(words);
  if (!call) return [];
  const { operation, remote, ref, isPull } = call;
  const purpose = '<why>';
  if (isPull)
    return [
      { operation: 'fetch', remote },
      { operation, ref, purpose },
    ];
  if (['branch', 'merge', 'push'].includes(operation)) return [{ ...call, purpose }];
  if (operation !== 'commit') return [call];
  const parts = line.map(gitToolCall).filter((part) => part?.operation === 'commit');
  const commitAt = parts.findIndex((part) => part?.message);
  const added = parts.slice(0, commitAt < 0 ? undefined : commitAt);
  const own = parts[commitAt]?.paths;
  const paths = own ?? (added.every((part) => part?.paths) ? added.flatMap((part) => part?.paths ?? []) : []);
  return [{ ...withPaths({ operation: 'commit', message: parts[commitAt]?.message ?? '<message>' }, paths), purpose }];
}

type IsLocal = (args: readonly string[]) => boolean;

const ALWAYS_LOCAL = wordSet(`
  annotate blame cat-file check-attr check-ignore check-mailmap check-ref-format cherry count-objects describe diff
  diff-files diff-index diff-tree for-each-ref format-patch grep log ls-files ls-tree merge-base name-rev range-diff
  rev-list rev-parse shortlog show show-branch show-ref status version whatchanged
  add apply clean mv restore rm`);

// Any other global option, such as `-c` or `--git-dir`, can change what a subcommand does, or where.
const LOCAL_GLOBALS = wordSet(`
  -C -P --no-pager --no-optional-locks --no-replace-objects --no-advice --literal-pathspecs --glob-pathspecs
  --noglob-pathspecs --icase-pathspecs --version`);
const DISPLAY_SETTING =
  /^(color\.[\w.]+|core\.quotepath|diff\.(renames|noprefix|algorithm)|log\.(date|decorate))=|^core\.pager=(cat)?$/i;

const LIST_FILTERS = '--contains --no-contains --merged --no-merged --points-at';
const LIST_FORMS = wordSet(`-l --list ${LIST_FILTERS}`);

/** Tests whether `git branch` or `git tag` only lists. Without an option that says so, they make what is named. */
function listing(flags: string): IsLocal {
  const shared = '-l --list -i --ignore-case --color --no-color --column --no-column --omit-empty';
  return (args) => {
    // A filter's commit is optional, so it is read as an operand.
    const given = readOnly(args, `${flags} ${shared} ${LIST_FILTERS}`, '--sort --format');
    return given !== undefined && (!given.operands.length || given.options.some(({ name }) => LIST_FORMS.has(name)));
  };
}

/** Tests for a spelling that no branch has. Of any other lone word, only the repository knows what it is. */
const isSurelyPath = (word: string) => /^\.\.?(\/|$)|^\.\w|\/$/.test(word);

const checksOutFiles: IsLocal = (args) => {
  const given = readOnly(args, '-f --force --ours --theirs');
  if (!given) return false;
  const { operands, dashesAt } = given;
  return dashesAt === undefined ? operands.length > 1 || operands.some(isSurelyPath) : operands.length > dashesAt;
};

const leavesHead: IsLocal = (args) => {
  const given = readOnly(args, '--hard --mixed');
  if (!given) return false;
  const [first = 'HEAD'] = given.operands;
  return first === 'HEAD' || isSurelyPath(first) || given.operands.length > (given.dashesAt ?? 1);
};

const readsConfig: IsLocal = (args) => {
  const given = readOnly(args, '-l --list --get --get-all --get-regexp --local --bool --int --show-origin -z');
  if (!given) return false;
  const [first = '', ...rest] = given.operands;
  if (given.options.some(({ name }) => /^(-l|--list|--get)/.test(name)) || ['get', 'list'].includes(first)) return true;
  return first.includes('.') && rest.length === 0;
};

const STASH_ACTIONS = wordSet('push save pop apply list show drop clear create');

const SOMETIMES_LOCAL = new Map<string, IsLocal>([
  ['branch', listing('-a --all -r --remotes --show-current --abbrev --no-abbrev')],
  ['tag', (args) => !args.includes('-v') && listing('-n')(args.map((word) => word.replace(/^-n\d+$/, '-n')))],
  ['checkout', checksOutFiles],
  ['reset', leavesHead],
  ['config', readsConfig],
  ['stash', ([action = 'push']) => action.startsWith('-') || STASH_ACTIONS.has(action)],
  ['symbolic-ref', (args) => readOnly(args, '--short')?.operands.length === 1],
]);

function isLocal({ options, operands }: Arguments): boolean {
  const isHarmless = ({ name, value = '' }: Arguments['options'][number]) =>
    name === '-c' ? DISPLAY_SETTING.test(value) : LOCAL_GLOBALS.has(name);
  if (!options.every(isHarmless)) return false;
  const [subcommand, ...args] = operands;
  if (subcommand === undefined) return options.some(({ name }) => name === '--version');
  return ALWAYS_LOCAL.has(subcommand) || (SOMETIMES_LOCAL.get(subcommand)?.(args) ?? false);
}

/**
 * Tests whether it runs git only to look or to change files, which the private repository can do. Outside a draft, what
 * is meant to last, such as a commit, would be lost there. An alias or an unknown subcommand could be either.
 */
export function isLocalGitCommand(words: readonly string[]): boolean {
  const gits = gitsIn(words);
  return gits.length > 0 && gits.every(isLocal);
}

const REMOTE = wordSet('push pull fetch clone ls-remote send-email request-pull');

/** Tests whether it runs git to talk to a remote. */
export const needsRemote = (words: readonly string[]) =>
  gitsIn(words).some(({ operands: [subcommand = ''] }) => REMOTE.has(subcommand));

const isForced = (args: readonly string[]) => args.some((arg) => /^(-\w*f|--force|--discard-changes)$/.test(arg));
const PUTS_BACK = new Map<string, (args: readonly string[]) => boolean>([
  // A stash that stays shows by itself.
  ['stash', ([verb]) => verb === 'drop' || verb === 'clear'],
  ['restore', (args) => !args.includes('--staged') || args.includes('--worktree') || args.includes('-W')],
  ['checkout', (args) => !args.includes('-b') || isForced(args)],
  ['switch', isForced],
  ['reset', (args) => args.includes('--hard')],
]);

/** Tests whether it may have git put files back to how they were committed. */
export const putsFilesBack = (words: readonly string[]) =>
  gitsIn(words).some(({ operands: [subcommand = '', ...args] }) => PUTS_BACK.get(subcommand)?.(args));
