import { expect, test } from 'vitest';
import { isLocalGitCommand } from '../../src/shell/git-advice.ts';
import { parseCommandLine } from '../../src/shell/parse.ts';

const isLocal = (source) => isLocalGitCommand(parseCommandLine(source).commands[0].words);
const each = (list) => list.trim().split(/,\s+/);

test('git commands that only look or change files are local', () => {
  const sources = each(`
    git log -p, git show HEAD:a, git blame a, git diff main...HEAD, git status -sb, git grep -n a HEAD, git --version,
    git rev-parse HEAD, git ls-files, git cat-file -p HEAD, git describe --tags, git shortlog -sn, git branch,
    git branch -avv, git branch --show-current, git branch --list 'a*', git branch --contains abc, git tag,
    git branch --sort -committerdate, git tag -l 'v*', git tag -n5, git tag --points-at HEAD, git stash, git stash -u,
    git stash pop, git stash push -m branch, git restore --staged a, git apply a.patch, git mv a b, git rm a, git add -A,
    git checkout -- a, git checkout main -- a, git checkout main a, git checkout ., git reset, git reset --hard,
    git reset HEAD a, git reset -- a, git reset main -- a, git clean -fd, git config core.eol, git config --get a.b c,
    git config --list, git symbolic-ref --short HEAD, git -C lib log, git --no-pager log, git -c color.ui=never log,
    /usr/bin/git log, env A=b git log, timeout 5 git log, sh -c "git stash; npm test; git stash pop"`);
  expect(sources.filter((source) => !isLocal(source))).toEqual([]);
});

test('those meant to last are not, nor is what cannot be told', () => {
  const sources = each(`
    git, git commit -m a, git push, git merge a, git switch a, git rebase main, git fetch, git pull, git cherry-pick a,
    git tag v1, git tag -a v1 -m log, git tag -d v1, git tag --sort=a v1, git branch a, git branch -v a, git branch -D a,
    git branch -m a b, git branch --unset-upstream, git branch -r -d origin/a, git checkout a, git checkout a --,
    git checkout -b a, git checkout -b a main, git checkout --detach, git checkout -, git checkout v1.x, git checkout a.ts,
    git reset HEAD~1, git reset --hard main, git reset main --, git reset --soft HEAD^, git stash branch a, git co,
    git config a.b c, git config --unset a.b, git config set a.b c, git config edit, git symbolic-ref HEAD refs/heads/a,
    git -C log commit, git -c alias.a=commit a, git -c core.pager=sh log, git --git-dir=../a log, git $ACTION,
    git --exec-path=. status, xargs git, env git commit, sh -c "git add a; git commit -m a", git remote add a b, ls`);
  expect(sources.filter(isLocal)).toEqual([]);
});
