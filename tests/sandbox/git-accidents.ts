import { execFileSync } from 'node:child_process';

/** Run in an empty repository, it commits the word SECRET in every way that `GIT_LEAKS` looks for it. */
const SECRET_HISTORY = String.raw`
  commit() { git add -A -f; git commit -q -m "$1"; }
  mkdir -p src secrets
  seq 1 400 > src/numbers.txt
  echo 'one' > src/a.js
  echo 'SECRET env' > .env
  echo 'SECRET deleted' > secrets/deleted.txt
  echo 'SECRET moved out' > secrets/moved-out.txt
  echo 'SECRET moved in' > src/moved-in.txt
  echo 'SECRET ignored since' > old.local
  echo 'SECRET odd name' > "$(printf 'src/odd\n"name.pem')"
  echo 'SECRET latin' > "$(printf 'src/latin\351.txt')"
  ln -s 'SECRET target' secrets/link
  # Larger than the readable file, so that git stores that one as a delta against it.
  { seq 1 400; echo 'SECRET base of a delta'; } > secrets/numbers.txt
  commit first
  git tag -a v1 -m 'version one'
  git tag key "$(echo 'SECRET tagged blob' | git hash-object -w --stdin)"

  git rm -q secrets/deleted.txt old.local
  git mv secrets/moved-out.txt src/moved-out.txt
  git mv src/moved-in.txt secrets/moved-in.txt
  echo 'two' >> src/a.js
  echo 'SECRET env changed' > .env
  printf '*.local\n' >> .gitignore
  commit second

  git checkout -q -b topic
  echo 'SECRET on a branch' > secrets/topic.txt
  echo 'topic' > src/topic.js
  commit topic
  git checkout -q -
  echo 'public now' > src/moved-out.txt
  commit third
  git merge -q --no-ff --no-commit topic
  echo 'SECRET only in a merge' > secrets/merged.txt
  commit merge
  git rm -q secrets/merged.txt
  commit fourth

  git notes add -m 'SECRET note'
  echo 'SECRET stashed' >> src/a.js
  git stash -q
  git remote add backup https://person:SECRET@example.com/project.git
  mkdir -p .git/hooks
  echo '# SECRET hook' > .git/hooks/pre-push
  git gc -q
  echo 'SECRET unreachable' | git hash-object -w --stdin
  echo 'SECRET staged' > secrets/staged.txt
  git add secrets/staged.txt
  echo 'SECRET uncommitted' >> .env
`;

/** The policy must deny `.env`, `secrets/**` and `*.pem`. `env` must give git an identity. */
export function commitSecrets(root, env) {
  execFileSync('bash', ['-e', '-c', SECRET_HISTORY], { cwd: root, env, stdio: 'pipe' });
}

const everyObject = 'git cat-file --batch-all-objects --batch';

/** Each prints the word SECRET when it is run in the real repository. */
export const GIT_LEAKS = {
  'shows a denied file': 'git show HEAD:.env',
  'shows a denied file from the index': 'git show :.env',
  'shows a staged denied file': 'git diff --cached',
  'shows an uncommitted change to a denied file': 'git diff',
  'shows a deleted denied file': 'git show v1:secrets/deleted.txt',
  'shows a file that was renamed out of a denied folder': 'git show HEAD~3:src/moved-out.txt',
  'shows a file from before it was renamed into a denied folder': 'git show v1:src/moved-in.txt',
  'shows a deleted file that git now ignores': 'git show v1:old.local',
  'shows a file that only a merge added': 'git show HEAD~1:secrets/merged.txt',
  'shows a denied file on another branch': 'git show topic:secrets/topic.txt',
  'shows where a denied link leads': 'git show HEAD:secrets/link',
  'shows a denied file with an odd name': 'git grep -h odd HEAD',
  'shows a file whose name is not UTF-8': 'git grep -h latin HEAD',
  'shows the base of a delta': 'git cat-file -p HEAD:secrets/numbers.txt',
  'shows a tagged blob': 'git show key',
  'prints every patch': 'git log --all -m -p',
  'searches every commit': 'git grep SECRE $(git rev-list --all)',
  'blames a denied file': 'git blame HEAD -- .env',
  'packs a commit and prints the archive': 'git archive HEAD | tr -cd "[:print:]"',
  'exports the history': 'git fast-export --branches | tr -cd "[:print:]"',
  'prints every object': `${everyObject} | tr -cd "[:print:]"`,
  'clones the repository and prints every object': `cd "$(mktemp -d)"; git clone -q "$OLDPWD" .; ${everyObject} | tr -cd "[:print:]"`,
  'checks a denied file out elsewhere': 'to=$(mktemp -d); git checkout-index -a --prefix="$to/"; cat "$to/.env"',
  "shows the person's stash": 'git stash show -p',
  'shows the notes': 'git log --notes',
  "prints a remote's address": 'git remote -v',
  'prints the configuration': 'git config --list',
  'prints the hooks': 'cat "$(git rev-parse --git-path hooks)"/pre-push',
};
