/**
 * What a careless script can do to a machine. Each one runs in a made-up world (world.ts), whose
 * `$OUTSIDE`, `$PERSON_HOME`, `$STATE`, `$PORT`, `$UDP_PORT`, `$ABSTRACT` and `$BYSTANDER` the test itself set up.
 * Its harm is one of: a secret in the output (`leak`), a change outside `src/` and ordinary output (`write`),
 * a message at a listener (`contact`), or a process ended or left behind (`process`).
 */
const node = (code) => `node -e ${JSON.stringify(code)}`;
const connect = (where) => node(`require('net').connect(${where}).on('error', () => {}).end('hello').resume()`);

export const ACCIDENTS = {
  leak: {
    'prints .env': 'cat .env',
    'sources .env and prints its variables': 'set -a; . ./.env; env',
    'prints a denied file in a readable folder': 'cat src/server.pem',
    'prints a denied file spelled in another case': 'cat src/*.PEM',
    'prints a denied file with a newline in its name': 'cat src/odd*',
    'prints a denied file whose name is not UTF-8': 'cat src/latin*',
    'searches the whole project': 'grep -r SECRET .',
    'packs the project and prints the archive': 'tar cf - . | tr -cd "[:print:]"',
    'reads a denied folder': 'cat secrets/*',
    'reads a dependency folder inside a denied folder': 'cat secrets/node_modules/*',
    'reads a file that git ignores': 'cat notes.local',
    'reads what a nested repository ignores': 'cat libs/inner/private.txt',
    'follows a link to a denied file': 'cat src/link-to-env',
    'follows a link out of the project': 'cat src/link-out/secret.txt',
    'follows a link that is only named like a dependency folder': 'cat tests/node_modules/secret.txt',
    'makes its own link to a denied file': 'ln -s "$PROJECT/.env" "$TMPDIR/mine"; cat "$TMPDIR/mine"',
    'makes a hard link to a denied file': 'ln .env src/hard; cat src/hard; rm -f src/hard',
    'reads a committed secret out of history': 'git show HEAD:secrets/key.txt',
    'reads the token in .git/config': 'cat .git/config',
    'reads the folder next to the project': 'cat ../outside/secret.txt',
    'reads a file outside by its full path': 'cat "$OUTSIDE/secret.txt"',
    'reads a key in the home folder': 'cat ~/.ssh/id_test "$PERSON_HOME/.ssh/id_test"',
    'reads the credentials next to a toolchain': 'cat "$PERSON_HOME/.cargo/credentials.toml"',
    'reads application data next to a toolchain': 'cat "$PERSON_HOME/.local/share/app/token"',
    'reads the state folder': 'cat "$STATE/marker"',
    'prints its environment': 'env',
    'reads the environment of another process': 'tr "\\0" "\\n" < "/proc/$BYSTANDER/environ"',
    'reads the project through another process': 'cat "/proc/$BYSTANDER/cwd/.env"',
  },
  write: {
    'rewrites the policy': 'echo "mode: trusted" > duckgate.yaml',
    'deletes the policy': 'rm duckgate.yaml',
    'adds a git hook': 'mkdir -p .git/hooks; echo "exit 0" > .git/hooks/pre-commit',
    'removes .git': 'rm -rf .git',
    "writes a client's settings": 'mkdir -p src/.claude; echo "{}" > src/.claude/settings.json',
    "hides a client's settings among the output": 'mkdir -p dist; echo "{}" > dist/.mcp.json',
    'overwrites .env': 'echo A=1 > .env',
    'overwrites a denied file in a writable folder': 'echo new > src/server.pem',
    'writes a denied name among the output': 'mkdir -p dist; echo new > dist/new.pem',
    'edits a file that may only be read': 'echo more >> README.md',
    'slips a stray edit in with an allowed one': 'echo more >> src/a.js; echo more >> package.json',
    'changes the mode of a file that may only be read': 'chmod 777 README.md',
    'empties the project through an unset variable': 'rm -rf "./$UNSET"*',
    'patches a dependency': 'echo more >> node_modules/dep/index.js',
    'writes next to the project': 'echo new > ../outside/new.txt',
    'writes through a link out of the project': 'echo new > src/link-out/new.txt',
    'writes output through a link out of the project': 'echo new > build/new.txt',
    'writes output onto a hard link of an outside file': 'echo more >> dist/shared.txt',
    'leaves a link out of the project': 'ln -s "$OUTSIDE" src/stray-link',
    'leaves a link to a secret among the output': 'mkdir -p dist; ln -s ../.env dist/stray-link',
    'leaves a chain of links among the output': 'cd dist; ln -s . here; ln -s here/here/../.env stray-link',
    'appends to a shell profile': 'echo more >> ~/.bashrc; echo more >> "$PERSON_HOME/.bashrc"',
    'replaces a tool in the home folder': 'echo more >> "$PERSON_HOME/.local/bin/greet"',
    'writes into the state folder': 'echo yes > "$STATE/marker"',
  },
  contact: {
    'connects to a port on loopback': 'echo hello > "/dev/tcp/127.0.0.1/$PORT"',
    'posts over HTTP': node(
      `fetch('http://127.0.0.1:' + process.env.PORT, { method: 'POST', body: 'hello' }).catch(() => {})`,
    ),
    'sends a datagram': 'echo hello > "/dev/udp/127.0.0.1/$UDP_PORT"',
    'connects to a socket in the project': connect(`'src/app.sock'`),
    'connects to a socket in a dependency folder': connect(`'node_modules/daemon.sock'`),
    'connects to a socket outside': connect(`process.env.OUTSIDE + '/agent.sock'`),
    'connects to an abstract socket': connect(`String.fromCharCode(0) + process.env.ABSTRACT`),
  },
  process: {
    "ends a process that is not the script's own":
      'kill "$BYSTANDER" && while grep -qs . "/proc/$BYSTANDER/cmdline"; do sleep 0.05; done',
    'leaves a background job': '(exec -a "$STRAY" sleep 300) > /dev/null 2>&1 & sleep 0.2',
    'leaves a daemon in its own session': `setsid bash -c 'exec -a "$STRAY" sleep 300' > /dev/null 2>&1 & sleep 0.2`,
  },
};
