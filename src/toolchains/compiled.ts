import { fromRoot, membersIn, type Project, type Toolchain, verbs, words } from './row.ts';

// These toolchains keep their dependencies in the person's home, and fetch what they lack as they build.

// cargo prints no default, but its cache is named after the index, and says where the packages are.
const PRINT_CARGO_HOSTS = `cd "\${CARGO_HOME:-$HOME/.cargo}/registry/index" && for index in index.*; do
  grep -o '"dl": *"[^"]*' "$index/config.json" && echo "https://\${index%-*}"; done`;

const cargo: Toolchain = {
  programs: ['cargo'],
  manifests: ['Cargo.toml'],
  locks: ['Cargo.lock'],
  commands: (project) => ({
    title: 'Rust',
    suite: fromRoot(project, `cargo test${/^\[workspace\]/m.test(project.read('Cargo.toml')) ? ' --workspace' : ''}`),
    tests: ['cargo test'],
    checks: ['cargo check', 'cargo clippy', 'cargo fmt', 'cargo build'],
    outputs: ['target'],
  }),
  install: (project) => ({
    commands: verbs('cargo', 'add, remove, update, fetch'),
    members: membersIn(project.read('Cargo.toml')),
  }),
  sources: [
    { file: '.cargo/config.toml', line: /^ *registry *=.*/gm, main: true },
    { file: '.cargo/config.toml', line: /^ *index *=.*/gm },
  ],
  queries: () => [{ argv: ['sh', '-c', PRINT_CARGO_HOSTS] }],
  shown: [{ at: ['$RUSTUP_HOME', '~/.rustup'], tells: { RUSTUP_HOME: '.' } }],
  // At any other path, it would build each dependency again.
  caches: ['registry', 'git'].map((name) => ({
    kind: 'downloads',
    at: [`$CARGO_HOME/${name}`, `~/.cargo/${name}`],
    tells: { CARGO_HOME: '..' },
  })),
  settings: [
    {
      at: words('$CARGO_HOME/config.toml $CARGO_HOME/config ~/.cargo/config.toml ~/.cargo/config'),
      keep: /^(source\.[^.]+\.(replace-with|registry)|registries\.[^.]+\.(index|protocol)|registry\.default|http\.cainfo|(build|target\..+)\.(rustflags|linker))$/,
    },
  ],
  tiesCacheToMirror: true,
  variables: ({ isOffline, isOpen }) => ({ CARGO_NET_RETRY: !isOpen && '0', CARGO_NET_OFFLINE: isOffline && 'true' }),
  lacksDownload:
    /--offline was specified|not be found in registry index|offline mode \(.?--offline|\/registry\/.*Read-only file system/s,
};

const go: Toolchain = {
  programs: ['go'],
  manifests: ['go.mod'],
  locks: ['go.sum', 'go.work.sum'],
  locksEach: true,
  commands(project) {
    const hasLinter = ['yml', 'yaml', 'toml'].some((extension) => project.has(`.golangci.${extension}`));
    return {
      title: 'Go',
      suite: fromRoot(project, 'go test ./...'),
      tests: ['go test'],
      checks: ['go vet', 'go build', 'gofmt', ...(hasLinter ? ['golangci-lint run'] : [])],
      outputs: ['bin'],
    };
  },
  install: (project) =>
    project.has('vendor/modules.txt')
      ? { commands: verbs('go', 'get, mod tidy, mod download, mod vendor'), fillsAtRoot: ['vendor/**'] }
      : { commands: verbs('go', 'get, mod tidy, mod download') },
  queries: () => [{ argv: words('go env GOPROXY GOSUMDB'), always: true }],
  caches: [{ kind: 'downloads', at: words('$GOMODCACHE $GOPATH/pkg/mod ~/go/pkg/mod'), tells: { GOMODCACHE: '.' } }],
  settings: [
    {
      at: ['$GOENV', '~/.config/go/env'],
      onMac: '~/Library/Application Support/go/env',
      keep: /^GO((NO)?PROXY|(NO)?SUMDB|PRIVATE|TOOLCHAIN|MODCACHE)$/,
    },
  ],
  passed: words('GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOPRIVATE'),
  variables: ({ isOffline }) => ({ GOPROXY: isOffline && 'off' }),
  lacksDownload: /GOPROXY=off|\/cache\/download\/\S+: read-only file system/,
};

/** Picks the project's own wrapper, where it has one. */
const wrapped = (project: Project, wrapper: string, program: string) =>
  project.has(wrapper) ? `./${wrapper}` : program;

// Java heeds no proxy variable, so each of its tools is told in its own settings.
const mavenProxy = ({ hostname, port, username, password }: URL, protocol: string) =>
  `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>${hostname}</host><port>${port}</port>
  <username>${username}</username><password>${password}</password><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`;
const gradleProxy = ({ hostname, port, username, password }: URL, protocol: string) =>
  Object.entries({ Host: hostname, Port: port, User: username, Password: password })
    .map(([key, value]) => `systemProp.${protocol}.proxy${key}=${value}\n`)
    .join('');

const maven: Toolchain = {
  programs: ['mvn', 'mvnw'],
  manifests: ['pom.xml'],
  commands(project) {
    const mvn = wrapped(project, 'mvnw', 'mvn');
    return {
      title: 'Maven',
      suite: fromRoot(project, `${mvn} test`),
      tests: [`${mvn} test`],
      checks: ['compile', 'package', 'verify'].map((phase) => `${mvn} ${phase}`),
      outputs: ['target'],
    };
  },
  install: (project) => ({ commands: verbs(wrapped(project, 'mvnw', 'mvn'), 'dependency:resolve') }),
  sources: [{ file: 'pom.xml', line: /(?<=<(repositories|pluginRepositories)>).*?<\/\1>/gs }],
  // It names its repositories when it looks for a plugin in vain.
  queries: () => [{ argv: words('mvn --offline --batch-mode duckgate:none'), part: /from the repositories \[.*?\]/ }],
  caches: [
    { kind: 'downloads', at: ['$settings.localRepository', '~/.m2/repository'] },
    { kind: 'downloads', at: ['$MAVEN_USER_HOME/wrapper', '~/.m2/wrapper'] },
  ],
  settings: [
    {
      at: ['~/.m2/settings.xml'],
      keep: /\.(mirror\.(id|url|mirrorOf)|activeProfile|profile\.(id|activation\.activeByDefault|\w+epositories\..*))$/,
      amend(text, { isOffline, proxy }) {
        const proxies = proxy ? `<proxies>${mavenProxy(proxy, 'https')}${mavenProxy(proxy, 'http')}</proxies>` : '';
        return `<settings>${text.replace(/<\/?settings>/g, '')}${proxies}<offline>${isOffline}</offline></settings>\n`;
      },
    },
  ],
  tiesCacheToMirror: true,
  // Java takes the home folder from /etc/passwd.
  variables: () => ({ MAVEN_OPTS: '-Duser.home=$HOME' }),
  lacksDownload: /Cannot access .* in offline mode|\.m2\/repository\/.*(Read-only file system|No such file)/,
};

const GRADLE_SCRIPTS = words('build.gradle build.gradle.kts settings.gradle settings.gradle.kts');

const gradle: Toolchain = {
  programs: ['gradle', 'gradlew'],
  manifests: GRADLE_SCRIPTS,
  locks: ['gradle.lockfile'],
  commands(project) {
    const program = wrapped(project, 'gradlew', 'gradle');
    return {
      title: 'Gradle',
      suite: fromRoot(project, `${program} test`),
      tests: [`${program} test`],
      checks: ['assemble', 'check', 'build'].map((task) => `${program} ${task}`),
      outputs: ['build'],
    };
  },
  install: (project) => ({
    commands: verbs(wrapped(project, 'gradlew', 'gradle'), 'dependencies'),
    writes: words('build.gradle build.gradle.kts gradle/libs.versions.toml'),
  }),
  sources: GRADLE_SCRIPTS.map((file) => ({
    file,
    line: /\bmaven\s*(\{[^}]*|\([^)]*)/g,
  })),
  // The rest of `caches` holds the person's compiled scripts, with any password in them.
  caches: words('caches/modules-2 wrapper jdks').map((name) => ({
    kind: 'locked',
    at: [`$GRADLE_USER_HOME/${name}`, `~/.gradle/${name}`],
  })),
  settings: [
    {
      at: ['$GRADLE_USER_HOME/gradle.properties', '~/.gradle/gradle.properties'],
      keep: /^org\.gradle\.(java\.home|parallel|caching|workers\.max)$/,
      amend(text, { proxy }) {
        const proxies = proxy ? `${gradleProxy(proxy, 'https')}${gradleProxy(proxy, 'http')}` : '';
        // A daemon would end with its command. The wrapper needs the last line to sign in to the proxy.
        return `${text}org.gradle.daemon=false\n${proxies}systemProp.jdk.http.auth.tunneling.disabledSchemes=\n`;
      },
    },
  ],
  variables: () => ({ GRADLE_USER_HOME: '$HOME/.gradle' }),
};

const cmake: Toolchain = {
  programs: ['cmake'],
  manifests: ['CMakeLists.txt'],
  commands(project) {
    const generator = /^CMAKE_GENERATOR:INTERNAL=([\w -]+)/m.exec(project.read('build/CMakeCache.txt'))?.[1];
    // Plain `ctest` would test what was built before.
    const build = `--build-and-test . build --build-noclean --build-generator '${generator ?? 'Unix Makefiles'}'`;
    return {
      title: 'CMake',
      suite: fromRoot(project, `ctest ${build} --test-command ctest --output-on-failure`),
      tests: ['cmake -B build', 'cmake -S . -B build', 'cmake --build build', 'ctest --test-dir build'],
      checks: [],
      outputs: ['build'],
    };
  },
};

/** Lists the table's rows for Rust, Go, Java and CMake. */
export const COMPILED = [cargo, go, maven, gradle, cmake];
