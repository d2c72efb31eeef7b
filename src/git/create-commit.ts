import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quoted } from '../files/programs.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { runHook } from './hooks.ts';
import type { Repository } from './repository.ts';
import { type GitOptions, git, linesOf, splitAtNul } from './run.ts';

const RECENT_COMMITS = 2000;

export const reflogEntry = (operation: string, message: string) =>
  `${operation}: ${message.split('\n', 1)[0]?.slice(0, 200)}`;

/** Throws, in git's own words, if it does not know who the person is. */
export async function requireIdentity(repository: Repository): Promise<void> {
  await git(repository, ['var', 'GIT_COMMITTER_IDENT']);
}

export interface NewCommit {
  readonly tree: string;
  readonly message: string;
  /** Sets the author and the date. The default is the person, now. */
  readonly author?: { readonly name?: string; readonly email?: string; readonly date: string };
}

/** Tests whether the person signs commits, by git's spellings of yes. */
const signsCommits = ({ config }: Repository) => /^(true|yes|on|0*[1-9]\d*)$/i.test(config.get('commit.gpgsign') ?? '');

/** Writes the lines of shell that make one commit on the parents in `$@`, print its id, and put that there. */
function commitLines({ tree, message, author }: NewCommit, isSigned: boolean): string {
  const variables = Object.entries({
    ...(author && { GIT_AUTHOR_DATE: author.date }),
    ...(author?.name && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email ?? '' }),
  }).map(([name, value]) => `${name}=${quoted(value)}`);
  const commitTree = `git commit-tree ${isSigned ? '-S' : '--no-gpg-sign'} "$@" ${quoted(tree)}`;
  // The text stands outside `$( )`, in which old shells misread quotes.
  return `make() { printf %s ${quoted(message)} | ${[...variables, commitTree].join(' ')}; }
id=$(make "$@"); echo "$id"; set -- -p "$id"\n`;
}

/**
 * Writes commits that no branch has yet: the first on `parents`, and each other on the one before. The person is their
 * committer, and they are signed if the person signs theirs. Returns their ids.
 */
export async function createCommits(
  repository: Repository,
  parents: readonly string[],
  commits: readonly NewCommit[],
  { signal, isSigned = signsCommits(repository) }: { signal?: AbortSignal; isSigned?: boolean },
): Promise<string[]> {
  if (commits.length === 0) return [];
  const input = commits.map((commit) => commitLines(commit, isSigned)).join('');
  // A shell would drop it, where git refuses it.
  if (input.includes('\0')) throw gitProblems.failed('commit-tree', 'a NUL byte in commit log message not allowed');
  // Node takes longer to start git than git takes to write a commit, so git's own shell starts it for each.
  const settings = ['alias.commit-trees=!/bin/sh -es --', 'i18n.commitEncoding=UTF-8'];
  const args = ['commit-trees', ...parents.flatMap((parent) => ['-p', parent])];
  return linesOf(await git(repository, args, { input, signal, settings, signs: isSigned, command: 'commit-tree' }));
}

/** Finds the commit that would be made on `parents`, but for its time and signature, if a branch has it already. */
export type FindTwin = (parents: readonly string[], commit: NewCommit) => string | undefined;

/** Makes a `FindTwin` for the latest commits of all branches. */
export async function twinFinder(repository: Repository): Promise<FindTwin> {
  const who = async (role: string) => (await git(repository, ['var', `GIT_${role}_IDENT`])).replace(/>[^>]*$/, '>');
  const format = ['-z', '--encoding=UTF-8', '--date=raw', '--format=%H %T %P%n%an <%ae> %ad%n%cn <%ce>%n%B'];
  const [person, committer, listed] = await Promise.all([
    who('AUTHOR'),
    who('COMMITTER'),
    // One broken ref fails the listing, and must not fail the landing.
    git(repository, ['log', `-${RECENT_COMMITS}`, ...format, '--branches', '--remotes', '--']).catch(() => ''),
  ]);
  const ids = new Map(splitAtNul(listed).map((entry) => [entry.replace(/^\w+ /, ''), entry.split(' ', 1)[0]]));
  return (parents, { tree, message, author }) => {
    const name = author?.name ? `${author.name} <${author.email}>` : person;
    return ids.get(`${tree} ${parents.join(' ')}\n${name} ${author?.date}\n${committer}\n${message}`);
  };
}

/** Runs the hooks, which may refuse the commit or add to its message. The tree must stay the one that was shown. */
export async function passHooks(repository: Repository, message: string, options: GitOptions) {
  const file = join(repository.gitDir, 'COMMIT_EDITMSG');
  await runHook(repository, 'pre-commit', [], options);
  await writeFile(file, message);
  await runHook(repository, 'prepare-commit-msg', [file, 'message'], options);
  await runHook(repository, 'commit-msg', [file], options);
  return { tree: await git(repository, ['write-tree'], options), message: await readFile(file, 'utf8') };
}
