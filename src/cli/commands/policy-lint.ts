import type { Project } from '../../gate/project.ts';
import * as say from '../../messages/lint.ts';
import { compose } from '../../messages/text.ts';
import { visibleLine } from '../../messages/visible.ts';
import { lintPolicy } from '../../policy/lint/index.ts';
import type { Concern, ProjectFacts } from '../../policy/lint/rule.ts';
import { InvalidPolicy } from '../../policy/parse.ts';
import { withProjectTree } from '../../sandbox/project-tree.ts';
import type { Handler } from '../command.ts';

function factsOf({ root, store }: Project): ProjectFacts {
  return withProjectTree(root, store.folder, (tree) => {
    const listed = (paths: readonly string[], isFolder: boolean, ignored: boolean) =>
      paths.map((path) => ({ path, isFolder, ignored }));
    const scripts = Object.entries(tree.readJson('package.json').scripts ?? {});
    return {
      root,
      paths: [
        ...listed(tree.folders.slice(1), true, false),
        ...tree.insideIgnored().map((entry) => ({ ...entry, ignored: true })),
        ...listed(tree.files, false, false),
        ...listed(tree.ignoredFiles, false, true),
      ],
      scripts: new Map(scripts.map(([name, body]) => [name, String(body)])),
    };
  });
}

/** Judges the file as written, accepted or not. Only a mistake fails it: a warning may be what the person wants. */
export const lint: Handler = ({ project, options, language, say: tell, json }) => {
  const { policy } = project.policyFile.read();
  const file = project.policyFile.name;
  const level = policy instanceof InvalidPolicy ? 'error' : 'warning';
  const concerns: Concern[] =
    policy instanceof InvalidPolicy
      ? policy.mistakes.map(({ rule, text }) => ({ code: policy.code, line: rule.line, text }))
      : lintPolicy(policy, factsOf(project));

  if (options.json)
    json(concerns.map(({ code, line, text }) => ({ level, code, file, line, message: text[language] })));
  else {
    for (const { line, text } of concerns) {
      tell(compose((each) => visibleLine(`${file}:${line}: ${say.LEVELS[level][each]}: ${text[each]}`)));
    }
    const count = level === 'error' ? say.errorCount : say.warningCount;
    tell(concerns.length > 0 ? count(concerns.length) : say.allClear(file));
  }
  return level === 'error' ? 1 : 0;
};
