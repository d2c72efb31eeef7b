import type { Request } from './approvals/requests.ts';
import { type Preview, plainLines } from './base/question.ts';
import type { Language } from './base/text.ts';
import { visibleBlock, visibleLine } from './base/visible.ts';
import type { Channel } from './gate/await-outcome.ts';
import { check } from './gate/check.ts';
import { instructionsFor } from './gate/instructions.ts';
import { openHubChannel } from './hub/link/channel.ts';
import type { Gate, GateOptions, Question, ShownPreview } from './library.ts';
import { Project } from './project/project.ts';
import { gateFor, toolSources } from './tools/index.ts';

export type { Answer } from './base/question.ts';
export type { Check, Outcome, Progress, Status, ToolDescription } from './gate/outcome.ts';
export type { CallOptions, Gate, GateOptions, Question, Review } from './library.ts';

function toQuestion({ id, tool, role, agent, question }: Request, language: Language): Question {
  const { review } = question;
  const shown = ({ folded, ...preview }: Preview): ShownPreview => ({
    ...preview,
    ...(folded && { folded: [...folded.warnings, ...folded.lines].map((line) => visibleLine(line[language])) }),
    title: visibleLine(preview.title),
    note: preview.note && visibleLine(preview.note[language]),
    body: visibleBlock(preview.body),
  });
  return {
    id,
    tool,
    role,
    agent,
    ...plainLines(question, language),
    previews: question.previews.map(shown),
    review: review && {
      draft: review.draft,
      files: review.files.map((file) => ({
        ...file,
        title: visibleLine(file.path),
        flags: file.flags.map((flag) => flag[language]),
      })),
      checks: review.checks.map((check) => ({
        ...check,
        command: visibleLine(check.command),
        output: check.output && visibleBlock(check.output),
      })),
      commands: (review.commands ?? []).map((each) => ({ ...each, command: visibleLine(each.command) })),
      sinceLastLook: review.sinceLastLook?.map(shown),
    },
  };
}

/** Puts a program's own agent behind the same gate, policy, log and inbox as `duckgate serve`. */
export function openGate(options: GateOptions = {}): Gate {
  const { role, mode, ask } = options;
  const project = new Project(options);
  const gate = gateFor(project, { role, mode, client: options.client ?? 'library' });
  const closeHubChannel = openHubChannel(project);
  const channel: Channel | undefined = ask && {
    name: 'host',
    ask: async (request, settled) => ask(toQuestion(request, project.language()), settled),
  };
  return {
    instructions: () => instructionsFor(gate),
    tools: () => gate.tools(),
    call: (tool, args, options) => {
      const { signal, onProgress, wait = ask && Number.POSITIVE_INFINITY } = options ?? {};
      return gate.call(tool, args, { signal, onProgress, wait, channel });
    },
    check: (tool, args) => check(project, toolSources(), { tool, args, role, mode }),
    async close() {
      await gate.close();
      await closeHubChannel();
      project.close();
    },
  };
}
