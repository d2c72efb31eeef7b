import { createPatch } from 'diff';
import { acceptanceQuestion, acceptPolicy, rewritePolicy, settledPolicy } from '../../approvals/acceptance.ts';
import { type Language, lines, type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/suggest.ts';
import { formatRule, type Policy } from '../../policy/parse.ts';
import type { Project } from '../../project/project.ts';
import { refreshAllowedTools } from '../../setup/allowed-tools.ts';
import { additionsFor } from '../../stages/suggest/additions.ts';
import { type Allowed, unusedRules } from '../../stages/suggest/unused.ts';
import { repeatedWishes } from '../../stages/suggest/wishes.ts';
import { readLog } from '../../store/log.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler } from '../../terminal/command.ts';
import { renderQuestion } from '../../terminal/question.ts';

const MOST_ROWS = 20_000;
const blank = verbatim('');

function study({ store }: Project, current: Policy) {
  const endings = readLog(store, { endings: true, limit: MOST_ROWS });
  const calls = endings.filter(({ role }) => role !== 'person');
  const after = (endings.length < MOST_ROWS ? 0 : endings.at(-1)?.seq) ?? 0;
  const answers = readLog(store, { status: 'answered', after, limit: MOST_ROWS });
  const revoked = new Set(endings.filter(({ tool }) => tool === 'revoke').map(({ subject }) => subject));
  return {
    ...additionsFor(current, repeatedWishes(answers, revoked)),
    calls: calls.length,
    since: calls.at(-1)?.time,
    unused: calls.length > 0 ? unusedRules(current, calls) : [],
  };
}

/** One row for each line of the file. */
function unusedRows(unused: readonly Allowed[]): Text[] {
  const rows = new Map<string, string[]>();
  for (const { rule, tool, item } of unused) {
    const place = `${formatRule(rule)}  ${tool}`;
    rows.set(place, [...(rows.get(place) ?? []), item]);
  }
  return [...rows].map(([place, items]) => verbatim(visibleLine(`  ${place}: ${items.join(', ')}`)));
}

function report({ calls, since, unused, met, unmet }: ReturnType<typeof study>, language: Language): Text {
  const section = (heading: Text, rows: readonly Text[]) =>
    rows.length > 0 && lines(verbatim(`\n${heading[language]}`), ...rows);
  return lines(
    say.looked(calls, since?.slice(0, 10)),
    section(say.unused, unusedRows(unused)),
    section(
      say.unmet,
      unmet.map((wish) => lines(say.wish(wish), verbatim(`      ${wish.whyNot[language]}`))),
    ),
    section(say.met, met.map(say.wish)),
    met.some(({ kind }) => kind === 'folder_grant') && say.foldersUnasked,
    calls > 0 && met.length === 0 && lines(blank, say.nothingToAdd),
  );
}

export const suggest: Handler = async (invocation) => {
  const { project, options, language } = invocation;
  const current = settledPolicy(project);
  const found = study(project, current);
  const { policy, met, unmet, unused } = found;
  if (!options.json) invocation.say(report(found, language));
  if (!options.json && met.length > 0) {
    const question = acceptanceQuestion(project, current, policy);
    process.stdout.write(`\n${renderQuestion(question, { language, whole: true }).text}\n\n`);
  }

  const canAnswer = options.yes || (process.stdin.isTTY && !options.json);
  const isWritten = Boolean(met.length > 0 && canAnswer && (await confirm(invocation, say.confirm(policy.file))));
  if (isWritten) {
    const next = await rewritePolicy(project, current, policy.source);
    acceptPolicy(project, next, { suggested: met.length });
    invocation.say(lines(say.written(next.file), refreshAllowedTools(project, next)));
  } else if (met.length > 0 && !canAnswer) invocation.say(say.notWritten);

  if (!options.json) return;
  invocation.json({
    calls: found.calls,
    since: found.since ?? null,
    additions: met,
    skipped: unmet.map(({ whyNot, ...wish }) => ({ ...wish, reason: whyNot[language] })),
    unused: unused.map((allowed) => ({ ...allowed, rule: formatRule(allowed.rule) })),
    diff: met.length > 0 ? createPatch(policy.file, current.source, policy.source) : '',
    written: isWritten,
  });
};
