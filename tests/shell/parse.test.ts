import { describe, expect, test } from 'vitest';
import { parseCommandLine } from '../../src/shell/parse.ts';

const wordsOf = (source) => parseCommandLine(source).commands.map(({ words }) => words);
const opened = (source) => parseCommandLine(source).redirections.map(({ access, path }) => `${access} ${path}`);
const failsWith = (code) => expect.objectContaining({ code });

describe('known lines', () => {
  test.each([
    [`npm  "test" -- 'a b' c\\ d`, `npm test -- 'a b' 'c d'`],
    ['a && b || ! c | d |& e\nf & g # note', 'a && b || ! c | d 2>&1 | e; f & g'],
    ['a &>> log', 'a >> log 2>&1'],
    ['cd lib && (a; b) > out', 'cd -P ./lib && ( a; b ) > out'],
    ['{ a & }; { b\n}', '{ a & }; { b; }'],
    ['CI="1" npm test 2>&1', 'CI=1 npm test 2>&1'],
    ["cat <<'E' | wc\n$(a)\nE", "cat <<< '$(a)' | wc"],
    ['"A=b" c; \\if; "time" a', "'A=b' c; 'if'; 'time' a"],
    ['time -p npm test', 'time -p npm test'],
    ['-x a', ' -x a'],
    ['a 2<notes >/dev/stderr', 'a 2< notes >&2'],
    ['a HEAD~1 --dir=~ {} [ "*" $ 日本語', "a 'HEAD~1' '--dir=~' '{}' '[' '*' '$' 日本語"],
  ])('%j runs as %j', (source, script) => {
    expect(parseCommandLine(source)).toMatchObject({ source, script });
    expect(parseCommandLine(source).unknown).toBeUndefined();
  });

  test('assignments are listed by name, and a bare one is a command with no words', () => {
    expect(parseCommandLine('A=1; B=2 C=3 npm test').commands).toEqual([
      { words: [], assignments: ['A'], kind: 'program' },
      { words: ['npm', 'test'], assignments: ['B', 'C'], kind: 'program' },
    ]);
  });

  test('a line leaves something in the background if no wait follows its last &', () => {
    const leaving = ['a &', 'a & b', '(a &); b', 'wait; a &', 'for i in 1 2; do a & done', 'echo $(a &)'];
    const others = [
      'a',
      'a && b',
      'a &> c',
      'echo "&"',
      'a & b & wait',
      'for i in 1 2; do a & done; wait',
      'a & wait $!',
    ];
    expect([...leaving, ...others].filter((source) => parseCommandLine(source).leavesBackground)).toEqual(leaving);
  });

  test('only one plain command is single', () => {
    const others = ['a &', 'a; b', 'a | b', '! a', '(a)', 'A=1 a', 'a 2>&1', 'a > b', 'time a', 'a $(b)'];
    expect(['a b', 'a;', ...others].filter((source) => parseCommandLine(source).single)).toEqual(['a b', 'a;']);
  });
});

describe('redirections', () => {
  test.each([
    ['npm test > notes.txt', ['write notes.txt']],
    ['npm test 2>/dev/null 2>&1 >&2 </dev/null <&- >/dev/stderr <<< x', []],
    ['a < i >> o &> p >| q <> r >& s', ['read i', 'write o', 'write p', 'write q', 'read r', 'write r', 'write s']],
    ['cd a && b > o', ['write a/o']],
    ['cd a; b > o', ['write a/o', 'write o']],
    ['cd a || b > o', ['write o']],
    ['! cd a || b > o', ['write a/o']],
    ['! { cd a; } < i || b > o', ['read i', 'write a/o', 'write o']],
    ['cd a > o', ['write o']],
    ['(cd a) && b > o; cd a | c && b > o; cd a & b > o', ['write o']],
    ['{ cd a; } && b > ../o', ['write a/../o']],
    ['cd a && cd /b/ && c > o 2> /e', ['write /b/o', 'write /e']],
    ['cd "$x" && a > o 2> /e', ['write /e']],
  ])('%j opens %j', (source, files) => expect(opened(source)).toEqual(files));

  test('each folder that cd may enter is listed', () => {
    expect(parseCommandLine('cd a; cd -P -- -b').folders).toEqual(['a', 'a/-b', '-b']);
  });

  test('the possible paths stay bounded', () => {
    const line = parseCommandLine(Array.from({ length: 200 }, (_, index) => `cd d${index}; a > o`).join('; '));
    expect(line.unknown.en).toContain('too many possible paths');
    expect(line.folders.length + line.redirections.length).toBeLessThanOrEqual(1000);
    expect(line.commands).toHaveLength(400);
  });
});

describe('what cannot be known beforehand', () => {
  const reasons = {
    "another command's output": ['a $(b)', 'a "`b`"', 'a <(b)', 'A=$(b) a', 'a > $(b)'],
    'only when it runs': ['a $B', 'a "${B:-c}"', 'a $((1))', '$A', 'A[0]=1', 'A+=1', 'A=(1)', 'a <<< $B', 'a "$\\\nB"'],
    'whichever files': ['a *.ts', 'a b?', 'a [bc]', 'a > *.txt'],
    'several words': ['a {b,c}', 'a {1..3}', 'a {"b",c}'],
    'home folder': ['a ~', 'a ~/b', 'A=b:~ a', 'a b=~', 'cd ~', 'a > ~/b'],
    locale: ['a $"b"', "a $'\\xff'", "a $'\\u00e9'"],
    'later commands': [
      ...['eval a', '. a', 'source a', 'exec a', 'export A=b', 'alias a=b', 'trap a EXIT', 'set -f', 'pushd a'],
      ...['command cd a', 'builtin cd a', 'read A', 'printf -v A b', 'printf %n A', "[ -v 'a[1]' ]", '"ev"al a'],
    ],
    'one folder': ['cd', 'cd -', 'cd a b', 'cd -L a', 'cd ""', 'CDPATH=a cd b'],
    'decided as it runs': ['for a in b; do c; done', 'if a; then b; fi', 'a() { b; }', '[[ a ]]', '((1))', 'coproc a'],
    'standard stream': ['a > /dev/tcp/localhost/1', 'a < /dev/udp/localhost/1', 'a >&3', 'a {b}> c', "a >& '$b'"],
    backslash: ['a b\\'],
    delimiter: ['cat <<E\n$A\nE'],
  };
  test.each(Object.entries(reasons))('the reason mentions %s', (reason, sources) => {
    for (const source of sources) {
      expect(parseCommandLine(source), source).toMatchObject({
        script: source,
        unknown: { en: expect.stringContaining(reason) },
      });
    }
  });

  test.each([
    'a "$(rm x)"',
    'a `b \\`rm x\\``',
    'a ${B:-$(rm x)}',
    'a $((1 + $(rm x)))',
    'a > >(rm x)',
    'A=($(rm x))',
    'export A=$(rm x)',
    'cat <<E\n$(rm x)\nE',
    'while a; do rm x; done',
    'case $(a) in b) rm x;; esac',
    'f() { rm x; }',
    '[[ -n $(rm x) ]]',
  ])('the command inside %j is still listed', (source) => expect(wordsOf(source)).toContainEqual(['rm', 'x']));

  test('an unknown word keeps its spelling, and the others are read', () => {
    expect(wordsOf(`"rm" '-rf' "$DIR"/*`)).toEqual([['rm', '-rf', '"$DIR"/*']]);
  });

  test('the reason shows control characters escaped', () => {
    expect(parseCommandLine('a \x1b*').unknown.ja).toContain('`\\e*`');
  });
});

describe('filters', () => {
  const isFilter = (source) => parseCommandLine(source).commands.at(-1).kind === 'filter';

  test('commands that only read standard input need no rule', () => {
    const filters = [
      ...['tail -20', 'tail -n +2', 'head -c100', 'head --lines=3', 'wc -l', 'sort -rn -k2 -t :', 'uniq -c', 'cat'],
      ...[
        'grep error',
        'grep -viE "a|b"',
        'grep -A 3 -e a -e b',
        'grep -- -r',
        'cut -d: -f1',
        'tr -d a',
        'sed -n 1,5p',
      ],
    ];
    expect(filters.filter((source) => !isFilter(source))).toEqual([]);
  });

  test('anything that could open a file or run a program does', () => {
    const programs = [
      ...['cat a', 'cat -- a', 'head -5 a', 'head -5c 1', 'tail -c a', 'tail -f', 'tail -n', 'uniq - a', 'tee a'],
      ...['grep a b', 'grep -e a b', 'grep -r a', 'grep -if a', 'grep a -i', 'grep --file=a', 'grep --color a b'],
      ...['sort -o a', 'sort -ro a', 'sort --out=a', 'sort --compress-program=a', 'wc --files0-from=a', 'sort -T a'],
      ...['sed -n "1w a"', 'sed -n 1p a', 'sed -i 1p', './grep a', '/bin/cat', 'A=b cat', 'grep $A', 'constructor'],
    ];
    expect(programs.filter(isFilter)).toEqual([]);
  });
});

describe('refusals', () => {
  test.each(['', ' \n', '# note', 'a\0b', 'a \ud800', 'a "b', 'a &&', 'a )', 'a >', 'a $(b |)', 'a "`b |`"', '( )'])(
    '%j is bad syntax',
    (source) => expect(() => parseCommandLine(source)).toThrow(failsWith('command_syntax')),
  );

  test.each([
    ['over 100 KB', `a ${'あ'.repeat(35_000)}`],
    ['too long once quoted', `a "${"'".repeat(50_000)}"`],
    ['subshells', `${'( '.repeat(5000)}a${' )'.repeat(5000)}`],
    ['substitutions', `${'$('.repeat(150)}a${')'.repeat(150)}`],
    ['long substitutions', `${'$('.repeat(10)}${'a'.repeat(90_000)}${')'.repeat(10)}`],
    ['functions', 'f() '.repeat(20_000)],
  ])('too large: %s', (_, source) => expect(() => parseCommandLine(source)).toThrow(failsWith('too_large')));

  test('a long line under the limit passes', () => {
    expect(wordsOf(`a${' && a'.repeat(20_000)}`)).toHaveLength(20_001);
  });
});
