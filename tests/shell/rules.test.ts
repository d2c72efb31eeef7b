import { describe, expect, test } from 'vitest';
import { gitToolCall, isGitCommand } from '../../src/shell/git-advice.ts';
import { parseCommandLine } from '../../src/shell/parse.ts';
import {
  invocations,
  matchesDenied,
  matchesPattern,
  parseCommandPattern,
  parseDeniedCommand,
} from '../../src/shell/rules.ts';

const wordsOf = (source) => parseCommandLine(source).commands.at(-1).words;
const badPattern = (fix) => expect.objectContaining({ code: 'bad_pattern', message: expect.stringContaining(fix) });

describe('G9 allowed_commands', () => {
  test.each([
    ['npm test', ['npm test', '"npm"  test'], ['npm', 'npm test a', 'npm tests', './npm test', '"npm test"']],
    ['npm test *', ['npm test', 'npm test -- a b'], ['npm', 'npm testing', 'env npm test']],
    ["ls '*'", ['ls "*"'], ['ls', 'ls a']],
  ])('%s matches word for word', (pattern, matching, others) => {
    const matches = (source) => matchesPattern(parseCommandPattern(pattern), wordsOf(source));
    expect([...matching, ...others].filter(matches)).toEqual(matching);
  });

  test('only * alone is any bash', () => {
    expect(parseCommandPattern(' * ')).toEqual({ words: [], more: true, any: true });
    expect(parseCommandPattern('ls *')).toEqual({ words: ['ls'], more: true, any: false });
  });

  test.each([
    ['a && b', 'its own entry'],
    ['a > b', 'its own entry'],
    ['npm * test', 'last word'],
    ['npm run test:*', 'last word'],
    ['npm $A', 'Write the words out'],
    ['CI=1 npm test', '`env`'],
    ['source a', 'List the commands'],
    ['a "b', 'quotes'],
    ['', 'empty'],
  ])('%j is refused with the fix', (pattern, fix) => {
    expect(() => parseCommandPattern(pattern)).toThrow(badPattern(fix));
  });
});

describe('G9 deny_commands', () => {
  const stops = (pattern, source) =>
    parseCommandLine(source).commands.some(({ words }) => matchesDenied(parseDeniedCommand(pattern), words));

  test('rm -rf is stopped however it is spelled or wrapped', () => {
    const sources = [
      ...['rm -rf x', '/bin/rm -f -r x', 'rm -fR x', 'rm --recursive --force x', 'rm --rec --f x', 'rm x -vrf'],
      ...['env -i -u A B=c rm -rf x', 'env - rm -rf x', 'env -S "rm -r" -f x', 'sudo -u me -- rm -rf x'],
      ...['a | xargs -0 -n 1 -I{} rm -rf {}', 'command rm -rf x', 'nice -n 5 rm -rf x', 'nice -5 rm -rf x'],
      ...['timeout -k 1 5s rm -rf x', 'npx -y rm@1 -rf x', 'npx -c "rm -rf x"', 'pnpm --filter a exec rm -rf x'],
      ...['find . -exec a {} + -exec rm -rf {} \\;', 'bash -c "a; rm -rf x"', 'sh +e -o errexit -lc "rm -rf x"'],
      ...['bash -euo pipefail -c "rm -rf $A"', 'bash -c "rm -rf \\"$A\\""', "bash -c 'rm -rf x\n)'"],
      ...['eval rm -rf x', 'trap "rm -rf x" EXIT', 'a $(rm -rf x)', 'sudo env nohup sh -c "exec rm -rf x"'],
    ];
    expect(sources.filter((source) => !stops('rm -rf', source))).toEqual([]);
  });

  test('words as data are not mistaken for a command or a flag', () => {
    const sources = [
      ...['echo rm -rf', 'git commit -m "rm -rf"', 'rm -- -rf', 'rm -r a-fixes', 'rm -f x', 'rmdir -rf'],
      ...['sudo echo rm -rf', 'bash -c "echo rm -rf"', 'bash script rm -rf', 'command -v rm -rf', 'rm -r x; ls -f'],
      ...['find . -name rm -exec ls -rf {} +', 'cat <<E\nrm -rf x\nE'],
    ];
    expect(sources.filter((source) => stops('rm -rf', source))).toEqual([]);
  });

  test.each([
    ['npm publish', ['npm publish --tag a', 'npm --registry a publish'], ['npm run publish', 'npm test -- publish']],
    ['npm install -g', ['npm --global install a'], ['npm install a']],
    ['find -delete', ['find . -delete'], ['find . -depth -links 1']],
    ['curl *', ['curl', '/usr/bin/curl a'], ['echo curl']],
    ['sudo', ['sudo a', 'env sudo a'], ['a sudo']],
    ['rm -r ~', ['rm -r a b ~/'], ['rm -r a']],
    ['deploy --env=prod', ['deploy --env prod', 'deploy a --env=prod'], ['deploy --env=test']],
  ])('%s compares words and flags', (pattern, stopped, others) => {
    expect([...stopped, ...others].filter((source) => stops(pattern, source))).toEqual(stopped);
  });

  test.each([
    ['curl | sh', 'its own entry'],
    ['*', 'name of a program'],
    ['--force', 'name of a program'],
    ['curl *.sh', 'last word'],
  ])('%j is refused with the fix', (pattern, fix) => {
    expect(() => parseDeniedCommand(pattern)).toThrow(badPattern(fix));
  });

  test('invocations lists each layer, and refuses rather than miss the innermost', () => {
    expect(invocations(['sudo', 'env', 'a'])).toEqual([['sudo', 'env', 'a'], ['env', 'a'], ['a']]);
    expect(() => invocations([...Array(50).fill('env'), 'a'])).toThrow(expect.objectContaining({ code: 'too_large' }));
  });
});

describe('git as a command', () => {
  test('is seen through paths and wrappers, but not in data', () => {
    const git = ['git', '/usr/bin/git log', 'env A=b git log', 'sh -c "a; git log"'];
    const others = ['echo git', 'gitleaks', 'command -v git', 'ls .git'];
    expect([...git, ...others].filter((source) => isGitCommand(wordsOf(source)))).toEqual(git);
  });

  test.each([
    ['git status -sb', { operation: 'status' }],
    ['git branch --show-current', { operation: 'status' }],
    ['git checkout -b a-fixes', { operation: 'branch', branch: 'a-fixes' }],
    ['git checkout feature/a', { operation: 'branch', branch: 'feature/a' }],
    ['git switch -c a', { operation: 'branch', branch: 'a' }],
    ['git switch team/a', { operation: 'branch', branch: 'team/a' }],
    ['git branch a', { operation: 'branch', branch: 'a' }],
    ['git add -A', { operation: 'commit' }],
    ['git add .', { operation: 'commit' }],
    ['git -C lib add a b', { operation: 'commit', paths: ['lib/a', 'lib/b'] }],
    ['git commit -am "--amend" -m b', { operation: 'commit', message: '--amend\n\nb' }],
    [`git commit -m "$(cat <<'EOF'\na\n\nb\nEOF\n)"`, { operation: 'commit', message: 'a\n\nb' }],
    ['git --no-pager diff HEAD~1 -- a', { operation: 'diff', ref: 'HEAD~1', paths: ['a'] }],
    ['git diff --stat lib/a.ts', { operation: 'diff', paths: ['lib/a.ts'] }],
    ['git diff origin/main...HEAD', { operation: 'diff', ref: 'origin/main' }],
    ['env git log --oneline -n 5', { operation: 'log' }],
    ['git log main..topic', { operation: 'log', ref: 'topic' }],
    ['git show HEAD~3', { operation: 'show', ref: 'HEAD~3' }],
    ['git fetch --prune origin main', { operation: 'fetch', remote: 'origin' }],
    ['git merge --no-edit origin/main', { operation: 'merge', ref: 'origin/main' }],
    ['git push -u origin fix/a', { operation: 'push', remote: 'origin', branch: 'fix/a' }],
    ['git push -u origin HEAD', { operation: 'push', remote: 'origin' }],
  ])('%j has a tool call', (source, call) => {
    expect(gitToolCall(parseCommandLine(source).commands.find(({ words }) => isGitCommand(words)).words)).toEqual(call);
  });

  test('what the tool cannot do has none', () => {
    const sources = [
      ...['git', 'git rebase main', 'git reset --hard', 'git stash', 'git commit --amend', 'git branch -D a', 'ls'],
      ...['git push --force', 'git push -uf', 'git push origin +a', 'git push origin :a', 'git add -p'],
      ...['git checkout -- a', 'git checkout .', 'git checkout a.ts', 'git checkout -b a main', 'git switch -'],
      ...['git show HEAD:a', 'git show HEAD:lib/a.ts', 'git diff a b'],
      ...['git merge --abort', 'git merge a b', 'git pull --rebase', 'git fetch origin a:main', 'git fetch ../other'],
    ];
    expect(sources.filter((source) => gitToolCall(wordsOf(source)))).toEqual([]);
  });
});
