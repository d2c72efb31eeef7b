import { createInterface } from 'node:readline';
import { errorMessage, Problem } from '../../base/problem.ts';
import { visibleBlock } from '../../base/visible.ts';
import { isTable } from '../../clients/settings/format.ts';
import { check as checkCall } from '../../gate/check.ts';
import type { Check } from '../../gate/outcome.ts';
import { badCall, checkUsage } from '../../messages/commands.ts';
import type { Handler } from '../../terminal/command.ts';
import { paint } from '../../terminal/style.ts';
import { toolSources } from '../../tools/index.ts';

const COLOURS = { allow: 'green', ask: 'yellow', deny: 'red' } as const;

function callIn(parse: () => unknown): { tool: string; args: Record<string, unknown> } {
  try {
    const call = parse();
    const { tool, args = {} } = isTable(call) ? call : { tool: undefined };
    if (typeof tool === 'string' && isTable(args)) return { tool, args };
  } catch (error) {
    throw new Problem('invalid_arguments', badCall(errorMessage(error)));
  }
  throw new Problem('invalid_arguments', badCall('tool, args'));
}

export const check: Handler = async ({ args: [tool, args = '{}'], options, project, language, json }) => {
  const { role, mode, json: asJson } = options;
  const sources = toolSources();
  const verdictOn = (call: ReturnType<typeof callIn>) => checkCall(project, sources, { ...call, role, mode });
  const print = (result: Check) => {
    if (asJson) return json(result);
    const heading = [
      paint(COLOURS[result.verdict], result.verdict),
      `${result.risk.toUpperCase()}_RISK`,
      result.rule ?? '',
    ];
    process.stdout.write(`${heading.join('  ').trimEnd()}\n${visibleBlock(result.reason)}\n`);
  };

  if (tool !== undefined) return print(await verdictOn(callIn(() => ({ tool, args: JSON.parse(args) }))));
  if (!asJson) throw new Problem('invalid_arguments', checkUsage);
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (line.trim() === '') continue;
    try {
      print(await verdictOn(callIn(() => JSON.parse(line.trim()))));
    } catch (error) {
      // One answer for each line, so that a program can pair them up.
      if (!(error instanceof Problem)) throw error;
      print({ verdict: 'deny', risk: 'high', rule: null, reason: error.text[language], code: error.code });
    }
  }
};
