import {
  type AndOr,
  type Assignment,
  type Command,
  type CommandArgument,
  forEachChild,
  type Pipeline,
  type Redirection as RedirectionNode,
  type Statement,
  type SyntaxNode,
} from 'unbash';
import type { Text } from '../base/text.ts';
import { type UnknownCause, unknownBecause } from '../messages/shell.ts';
import { cdTarget, changesShell } from './builtins.ts';
import { isFilter } from './filters.ts';
import { either, type Folders, LOST, pathsFrom, tooMany } from './folders.ts';
import { isInert } from './harmless.ts';
import type { Redirection, SimpleCommand } from './line.ts';
import { quoteWord, quoteWords } from './quote.ts';
import { readRedirection } from './redirections.ts';
import { refuseErrors, tooDeep } from './syntax.ts';
import { wordUnknown } from './words.ts';

const MAX_DEPTH = 100;
const MAX_PATHS = 1000;
/** Limits nested text. Each level of substitution is scanned anew, so long and deep together would be slow. */
const MAX_NESTED_CHARACTERS = 200_000;

/** Holds a part of the line, rebuilt, and where the shell may be once it has succeeded or failed. */
interface ReadPart {
  readonly script: string;
  readonly succeeded: Folders;
  readonly failed: Folders;
}

const staying = (script: string, folders: Folders): ReadPart => ({ script, succeeded: folders, failed: folders });
const spaced = (...pieces: string[]) => pieces.filter(Boolean).join(' ');
const kindOf = (words: readonly string[]) => (isFilter(words) ? 'filter' : isInert(words) ? 'inert' : 'program');

/** Walks one syntax tree: lists what it would do, and rebuilds it from just what was listed. */
export class LineReader {
  readonly commands: SimpleCommand[] = [];
  readonly redirections = new Map<string, Redirection>();
  readonly folders = new Set<string>();
  unknown: Text | undefined;
  leavesBackground = false;
  private depth = 0;
  private nestedCharacters = 0;

  constructor(
    private source: string,
    private readonly syntaxErrors: 'refuse' | 'ignore',
  ) {}

  list(statements: readonly Statement[], from: Folders): ReadPart {
    let last = staying('', from);
    const scripts = statements.map((statement, index) => {
      const before = either(last.succeeded, last.failed);
      const step = this.step(statement.command, before);
      last = statement.background ? staying('', before) : step;
      this.leavesBackground ||= Boolean(statement.background);
      if (statement.background) return `${step.script} &`;
      return index < statements.length - 1 ? `${step.script};` : step.script;
    });
    return { ...last, script: scripts.join(' ') };
  }

  private step(node: Statement['command'], from: Folders): ReadPart {
    if (tooMany(from)) return this.step(node, this.giveUp('paths', node));
    return this.deeper(() => {
      switch (node.type) {
        case 'Command':
          return this.command(node, from);
        case 'AndOr':
          return this.andOr(node, from);
        case 'Pipeline':
          return this.pipeline(node, from);
        case 'Subshell':
          return staying(`( ${this.list(node.body.commands, from).script} )`, from);
        case 'BraceGroup': {
          const body = this.list(node.body.commands, from);
          return { ...body, script: `{ ${body.script}${node.body.commands.at(-1)?.background ? '' : ';'} }` };
        }
        case 'Redirected': {
          const redirects = this.redirects(node.redirects, from);
          const body = this.step(node.command, from);
          // If a redirection fails, the body does not run at all.
          return { ...body, script: spaced(body.script, redirects), failed: either(body.failed, from) };
        }
        default:
          return staying('', this.giveUpAndSearch('compound', node));
      }
    });
  }

  private andOr(node: AndOr, from: Folders): ReadPart {
    let sofar = staying('', from);
    node.commands.forEach((command, index) => {
      const operator = node.operators[index - 1];
      const next = this.step(command, operator === '||' ? sofar.failed : sofar.succeeded);
      sofar = {
        script: operator ? `${sofar.script} ${operator} ${next.script}` : next.script,
        succeeded: operator === '||' ? either(sofar.succeeded, next.succeeded) : next.succeeded,
        failed: operator === '&&' ? either(sofar.failed, next.failed) : next.failed,
      };
      if (tooMany(sofar.succeeded) || tooMany(sofar.failed)) sofar = staying('', this.giveUp('paths', command));
    });
    return sofar;
  }

  private pipeline(node: Pipeline, from: Folders): ReadPart {
    const steps = node.commands.map((command) => this.step(command, from));
    const [first] = steps;
    if (!first) return staying('', this.giveUp('compound', node));
    const negated = node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;
    const time = node.prefixes.find((prefix) => prefix.type === 'Time');
    // The bash of macOS is too old for `|&`.
    const piped = steps
      .map((step, index) => spaced(step.script, node.operators[index] === '|&' ? '2>&1' : ''))
      .join(' | ');
    // `--` keeps a program named `-p` from becoming an option of `time`.
    const timing = time ? spaced('time', time.posix ? '-p' : '', piped.startsWith('-') ? '--' : '') : '';
    const script = spaced(timing, negated ? '!' : '', piped);
    // Each side of a pipe is a shell of its own.
    if (steps.length > 1) return staying(script, from);
    if (!negated) return { ...first, script };
    // When a group's redirection fails, bash forgets the `!` and reports failure.
    const failed = node.commands[0]?.type === 'Redirected' ? either(first.succeeded, from) : first.succeeded;
    return { script, succeeded: first.failed, failed };
  }

  private command(node: Command, from: Folders): ReadPart {
    const assigned = node.prefix.filter((item) => item.type === 'Assignment');
    const assignments = assigned.map(({ name }) => name);
    const prefix = assigned.map((assignment) => this.assignment(assignment)).join(' ');
    const given = node.name ? [node.name, ...node.args] : [];
    const values = given.map((argument) => this.value(argument));
    const words = given.map((argument, index) => values[index] ?? argument.text);
    const plain = assignments.length === 0 && !values.includes(undefined);
    const redirects = this.redirects(node.redirects, from);

    if (words[0] === 'cd') {
      this.commands.push({ words, assignments, kind: 'cd' });
      const target = plain ? cdTarget(words) : undefined;
      if (target === undefined) return staying('', this.giveUp('cd', node));
      const entered = this.withinLimits(pathsFrom(from, target), node);
      for (const folder of entered) this.folders.add(folder);
      // `-P` follows symlinks as the kernel does, and a leading `./` keeps CDPATH out of it.
      const path = /^\.{0,2}\//.test(target) ? target : `./${target}`;
      return { script: spaced('cd -P', quoteWord(path), redirects), succeeded: entered, failed: from };
    }

    this.commands.push({ words, assignments, kind: plain ? kindOf(words) : 'program' });
    if (words[0] === 'wait') this.leavesBackground = false;
    if (changesShell(words)) return staying('', this.giveUp('builtin', node));
    return staying(spaced(prefix, quoteWords(words), redirects), from);
  }

  private value(argument: CommandArgument, assigned = false): string | undefined {
    // Only `export` and its like take an assignment as an argument.
    if (argument.type === 'Assignment') {
      this.search(argument);
      return undefined;
    }
    const cause = wordUnknown(argument, assigned);
    if (!cause) return argument.value;
    this.giveUpAndSearch(cause, argument);
    return undefined;
  }

  private assignment(node: Assignment): string {
    if (node.value.type === 'Word' && !node.index && !node.append) {
      return `${node.name}=${quoteWord(this.value(node.value, true) ?? '')}`;
    }
    this.giveUpAndSearch('variable', node);
    return '';
  }

  private redirects(nodes: readonly RedirectionNode[], from: Folders): string {
    const scripts = nodes.map((node) => {
      const read = readRedirection(node);
      if ('unknown' in read) {
        this.giveUpAndSearch(read.unknown, node);
        return '';
      }
      for (const { access, path: target } of read.opens) {
        for (const path of this.withinLimits(pathsFrom(from, target), node)) {
          this.redirections.set(`${access} ${path}`, { access, path });
        }
      }
      return read.script;
    });
    return scripts.join(' ');
  }

  private withinLimits(paths: Folders, node: SyntaxNode): Folders {
    const listed = this.folders.size + this.redirections.size;
    return tooMany(paths) || listed + paths.length > MAX_PATHS ? this.giveUp('paths', node) : paths;
  }

  private giveUp(cause: UnknownCause, node: SyntaxNode): Folders {
    this.unknown ??= unknownBecause(cause, this.source.slice(node.pos, node.end));
    return LOST;
  }

  private giveUpAndSearch(cause: UnknownCause, node: SyntaxNode): Folders {
    this.giveUp(cause, node);
    this.search(node);
    return LOST;
  }

  /** Finds the commands inside something that we cannot follow, so that deny rules still see them. */
  private search(node: SyntaxNode): void {
    const outerSource = this.source;
    if (node.type === 'Script') {
      this.nestedCharacters += node.end - node.pos;
      if (this.nestedCharacters > MAX_NESTED_CHARACTERS) throw tooDeep();
      // A script in backticks counts positions in its own, unescaped text.
      this.source = node.source ?? outerSource;
      if (this.syntaxErrors === 'refuse') refuseErrors(node, this.source);
    }
    this.deeper(() =>
      forEachChild(node, (child) => (child.type === 'Command' ? this.step(child, LOST) : this.search(child))),
    );
    if (node.type === 'Statement' && node.background) this.leavesBackground = true;
    this.source = outerSource;
  }

  private deeper<Result>(read: () => Result): Result {
    if (++this.depth > MAX_DEPTH) throw tooDeep();
    const result = read();
    this.depth--;
    return result;
  }
}
