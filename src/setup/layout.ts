import { extname } from 'node:path';
import { childOf, nameOf, parentOf } from '../files/paths.ts';
import { isPlainName } from './names.ts';

/** Where a project keeps its work, as patterns. */
export interface Layout {
  /** Folders below the root that hold a package of their own. */
  readonly members: readonly string[];
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  /** An app's entry pages and assets. */
  readonly pages: readonly string[];
  /** The settings of build tools and linters. */
  readonly settings: readonly string[];
  /** What a day's work also changes: examples, migrations, and source in a folder with a name like `config`. */
  readonly beside: readonly string[];
}

type Kind = Exclude<keyof Layout, 'members'>;

const words = (list: string) => new Set(list.split(' '));

const MANIFESTS = words('package.json pyproject.toml setup.py go.mod Cargo.toml pom.xml build.gradle build.gradle.kts');
const GUIDES = words('README.md README.rst CONTRIBUTING.md AGENTS.md CLAUDE.md GEMINI.md tsconfig.json');
export const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|s?css|pyi?|go|rs|rb|php|java|kt|swift|cs|c|cc|cpp|h|hpp|proto)$/;
/** Listed whatever they hold. Any other folder has to show that it holds source. */
const USUAL = words('src lib test tests __tests__ spec specs e2e testdata benches doc docs documentation');
/** People run these themselves, outside any sandbox. */
const RUN_BY_PEOPLE = words('script scripts tools hack ci example examples');
/** Code in these is generated, someone else's, or too close to credentials. */
const LEFT_OUT = words(
  'dist build out target coverage vendor third_party venv env tmp temp log logs data backup backups ' +
    'config configs conf secret secrets keys certs credentials private deploy deployment infra terraform',
);
const TOOL_SETTINGS =
  /^\.|[.-](config|conf|setup|workspace)\.|^(setup|noxfile|gulpfile|gruntfile|build|config|secrets?)\./i;
const ASSETS = words('public static assets templates views pages layouts styles locales i18n content img images');
const SETTINGS_FILE = new RegExp(
  [
    /[.-](config|workspace)\.[cm]?[jt]s|[jt]sconfig\..+\.json|jsconfig\.json|(biome|turbo|nx|angular|components)\.jsonc?/,
    /^\.(eslintrc|prettierrc|babelrc|stylelintrc|golangci)(\.\w+)?|^\.(editorconfig|gitignore|flake8)/,
    /^((tox|pytest|mypy)\.ini|setup\.cfg|ruff\.toml|requirements[\w-]*\.txt|pnpm-workspace\.yaml|go\.work|Makefile)/,
  ]
    .map(({ source }) => `(${source})$`)
    .join('|'),
);
const BESIDE_SOURCE = words('example examples migrations prisma fixtures');
/** Left out for their names, which are also those of ordinary packages. */
const MAYBE_SOURCE = words('config configs conf log logs data env');
const LEAST_SOURCE_SHARE = 0.25;
const MANY_SOURCES = 30;
const DEEPEST_MEMBER = 3;
const MOST_LOOSE_FILES = 6;
const MOST_PATTERNS_A_GROUP = 10;

const isHeldBack = (name: string) => name.startsWith('.') || LEFT_OUT.has(name.toLowerCase());

function findMembers(files: readonly string[]): string[] {
  const members: string[] = [];
  for (const folder of new Set(files.filter((file) => MANIFESTS.has(nameOf(file))).map(parentOf))) {
    const names = folder.split('/');
    const [top = ''] = names;
    // A manifest among tests or examples is a fixture.
    if (top === '' || USUAL.has(top) || RUN_BY_PEOPLE.has(top) || isHeldBack(top)) continue;
    if (names.length > DEEPEST_MEMBER || !isPlainName(folder) || names.some((name) => name.startsWith('.'))) continue;
    if (!members.some((member) => folder.startsWith(`${member}/`))) members.push(folder);
  }
  return members;
}

/** Source files directly in a package's folder, as Go and small projects have them. */
function looseSources(names: readonly string[]): string[] {
  const sources = names.filter((name) => SOURCE.test(name) && !TOOL_SETTINGS.test(name));
  const byExtension = (name: string) => `*${name.slice(name.lastIndexOf('.'))}`;
  const many = sources.length > MOST_LOOSE_FILES;
  const named = sources.flatMap((name) => {
    if (many || name.endsWith('.go')) return [byExtension(name)];
    return isPlainName(name) ? [name] : [];
  });
  return [...new Set(named)];
}

/** One stray file of another language, such as a Homebrew formula, makes no source folder. */
function sourceTest(files: readonly string[]): (file: string) => boolean {
  const extensionOf = (file: string) => SOURCE.exec(file)?.[1] ?? '';
  const sources = files.map(extensionOf).filter(Boolean);
  const counts = new Map<string, number>();
  for (const extension of sources) counts.set(extension, (counts.get(extension) ?? 0) + 1);
  const least = sources.length > MANY_SOURCES ? 2 : 1;
  return (file) => (counts.get(extensionOf(file)) ?? 0) >= least;
}

/** One package, from its files' paths within it. */
function packageLayout(files: readonly string[], isSource: (file: string) => boolean): Record<Kind, string[]> {
  const counts = new Map<string, { all: number; source: number }>();
  const loose: string[] = [];
  for (const file of files) {
    const [top = '', below] = file.split('/', 2);
    if (below === undefined) {
      loose.push(file);
      continue;
    }
    const { all, source } = counts.get(top) ?? { all: 0, source: 0 };
    counts.set(top, { all: all + 1, source: source + Number(isSource(file)) });
  }
  const folders = [...counts]
    .filter(([name, { all, source }]) => USUAL.has(name.toLowerCase()) || source / all >= LEAST_SOURCE_SHARE)
    .map(([name]) => name)
    .filter((name) => !isHeldBack(name) && isPlainName(name))
    .sort();
  const whole = (name: string) => `${name}/**`;
  const named = (names: Set<string>) => [...counts.keys()].filter((name) => names.has(name));
  const sourcesIn = (name: string) =>
    files.flatMap((file) => (file.startsWith(`${name}/`) && isSource(file) ? `${name}/**/*${extname(file)}` : []));
  const looseLike = (kind: RegExp) => loose.filter((name) => kind.test(name) && isPlainName(name));
  return {
    pages: [
      ...looseLike(/\.html$/),
      ...named(ASSETS)
        .filter((name) => !folders.includes(name))
        .map(whole),
    ],
    settings: looseLike(SETTINGS_FILE),
    beside: [...named(BESIDE_SOURCE).map(whole), ...new Set(named(MAYBE_SOURCE).flatMap(sourcesIn))],
    writable: [...folders.filter((name) => !RUN_BY_PEOPLE.has(name)).map(whole), ...looseSources(loose)],
    readOnly: [
      ...folders.filter((name) => RUN_BY_PEOPLE.has(name)).map(whole),
      ...loose.filter((name) => MANIFESTS.has(name) || GUIDES.has(name)),
    ],
  };
}

/** A package and those beside it. At the root, a `*` would take in every other folder too. */
export const groupOf = (member: string) => (member.includes('/') ? `${parentOf(member)}/*` : member);

/** Says once, with a `*`, what packages that lie side by side have in common. */
export function acrossMembers(patternsByMember: ReadonlyMap<string, readonly string[]>): string[] {
  const owners = new Map<string, string[]>();
  for (const [member, patterns] of patternsByMember) {
    for (const pattern of patterns) {
      const shared = childOf(groupOf(member), pattern);
      owners.set(shared, [...(owners.get(shared) ?? []), childOf(member, pattern)]);
    }
  }
  return [...owners].flatMap(([shared, own]) => (own.length > 1 ? [shared] : own));
}

/** A group of packages that all differ is named whole, to keep the policy readable. */
function shortened(patterns: readonly string[]): string[] {
  const topOf = (pattern: string) => pattern.split('/')[0];
  const isCrowded = (pattern: string) =>
    patterns.filter((other) => topOf(other) === topOf(pattern)).length > MOST_PATTERNS_A_GROUP;
  return [...new Set(patterns.map((pattern) => (isCrowded(pattern) ? `${topOf(pattern)}/**` : pattern)))];
}

export function findLayout(files: readonly string[]): Layout {
  const members = findMembers(files);
  // A folder that holds packages is looked into like one, so that a stray file there does not list them all whole.
  const owners = [...new Set([...members, ...members.map(parentOf)])].filter(Boolean);
  const filesOf = new Map<string, string[]>(['', ...owners].map((member) => [member, []]));
  for (const file of files) {
    let owner = parentOf(file);
    while (!filesOf.has(owner)) owner = parentOf(owner);
    filesOf.get(owner)?.push(owner ? file.slice(owner.length + 1) : file);
  }
  const isSource = sourceTest(files);
  const root = packageLayout(filesOf.get('') ?? [], isSource);
  const layouts = owners.map((owner) => [owner, packageLayout(filesOf.get(owner) ?? [], isSource)] as const);
  const ofMembers = (key: Kind) => acrossMembers(new Map(layouts.map(([member, layout]) => [member, layout[key]])));

  const writable = [...new Set([...root.writable, ...shortened(ofMembers('writable'))])];
  const isCovered = (pattern: string) =>
    !pattern.match(/^[^/]+\/\*\*$/) && writable.includes(`${pattern.split('/')[0]}/**`);
  const further = (kind: Kind) => [
    ...root[kind],
    ...ofMembers(kind)
      .filter((pattern) => !isCovered(pattern))
      .slice(0, MOST_PATTERNS_A_GROUP),
  ];
  return {
    members,
    writable: writable.filter((pattern) => !isCovered(pattern)),
    readOnly: further('readOnly'),
    pages: further('pages'),
    settings: further('settings'),
    beside: further('beside'),
  };
}
