import { visibleLine } from '../../base/visible.ts';
import { check } from '../../gate/check.ts';
import type { ToolSource } from '../../gate/tool.ts';
import * as say from '../../messages/policy-tests.ts';
import { formatRule, type Policy } from '../../policy/parse.ts';
import type { PolicyData } from '../../policy/schema.ts';
import { atStage } from '../../policy/stages.ts';
import type { Project } from '../../project/project.ts';
import { AgentSession } from '../../tasks/agent-session.ts';
import type { Handler } from '../../terminal/command.ts';
import { paint, print } from '../../terminal/style.ts';
import { toolSources } from '../../tools/index.ts';

type PolicyTest = NonNullable<PolicyData['tests']>[number];

/** These deny too, but for a slip in the test itself. */
const SLIPS = ['invalid_arguments', 'unknown_role', 'internal_error'];

async function toolExists(project: Project, sources: readonly ToolSource[], { data }: Policy, name: string) {
  if (Object.keys(data.servers ?? {}).some((server) => name.startsWith(`${server}__`))) return true;
  const context = { project, session: new AgentSession(project, {}), accepted: undefined };
  const found = await Promise.all(sources.map((source) => source.find(name, context)));
  return !name.includes('__') && found.some(Boolean);
}

async function runTest(project: Project, sources: readonly ToolSource[], policy: Policy, test: PolicyTest) {
  const { stage, expect, ...trial } = test;
  const language = project.language();
  const { verdict, reason, code } = await check(project, sources, {
    ...trial,
    policy: stage ? atStage(policy, stage) : policy,
  });
  const slip = SLIPS.includes(code ?? '') ? reason : undefined;
  const flaw = (await toolExists(project, sources, policy, test.tool)) ? slip : say.noSuchTool(test.tool)[language];
  if (flaw) return { verdict, failure: say.provesNothing(flaw)[language] };
  return { verdict, failure: verdict === expect ? undefined : say.otherVerdict(expect, verdict, reason)[language] };
}

export const test: Handler = async ({ project, options, say: tell, json }) => {
  const policy = project.policyFile.valid();
  const sources = toolSources();
  const results = [];
  for (const [index, each] of (policy.data.tests ?? []).entries()) {
    const { verdict, failure } = await runTest(project, sources, policy, each);
    const rule = formatRule(policy.ruleAt(['tests', index]));
    results.push({ ...each, rule, verdict, passed: !failure, failure });
    if (options.json) continue;
    const call = visibleLine(`${rule}  ${each.expect.padEnd(5)}  ${each.tool} ${JSON.stringify(each.args ?? {})}`);
    print(failure ? `${paint('red', '✗')} ${call}\n    ${visibleLine(failure)}` : `${paint('green', '✓')} ${call}`);
  }
  const passed = results.filter((result) => result.passed).length;
  if (options.json) json(results);
  else tell(results.length > 0 ? say.testsPassed(passed, results.length) : say.noTests(policy.file));
  return passed === results.length ? 0 : 1;
};
