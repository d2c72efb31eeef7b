import { compose } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/lint.ts';
import { waysAround } from '../../messages/upstream.ts';
import type { Concern } from '../../policy/lint/rule.ts';
import { InvalidPolicy } from '../../policy/parse.ts';
import { contentsOf } from '../../project/contents.ts';
import { concernsAbout } from '../../project/lint.ts';
import type { Handler } from '../../terminal/command.ts';

/** Judges the file as written, accepted or not. Only an error fails it: a warning may be what the person wants. */
export const lint: Handler = async ({ project, options, language, say: tell, json }) => {
  const { policy } = project.policyFile.read();
  const file = project.policyFile.name;
  const concerns: Concern[] =
    policy instanceof InvalidPolicy
      ? policy.mistakes.map(({ rule, text }) => ({ code: policy.code, line: rule.line, text, isError: true }))
      : concernsAbout(project, policy, await contentsOf(project));
  const levelled = concerns.map((concern) => ({ ...concern, level: concern.isError ? 'error' : 'warning' }) as const);
  const errors = concerns.filter(({ isError }) => isError).length;

  if (options.json)
    json(levelled.map(({ level, code, line, text }) => ({ level, code, file, line, message: text[language] })));
  else {
    for (const { level, line, text } of levelled) {
      tell(compose((each) => visibleLine(`${file}:${line}: ${say.LEVELS[level][each]}: ${text[each]}`)));
    }
    if (errors > 0) tell(policy instanceof InvalidPolicy ? say.errorCount(errors) : waysAround(errors));
    else tell(concerns.length > 0 ? say.warningCount(concerns.length) : say.allClear(file));
  }
  return errors > 0 ? 1 : 0;
};
