import type { Client } from '@modelcontextprotocol/client';
import { answerRequest, openRequests, type Request } from '../../approvals/requests.ts';
import { Problem } from '../../base/problem.ts';
import type { Answer } from '../../base/question.ts';
import type { Language, Text } from '../../base/text.ts';
import { visibleBlock } from '../../base/visible.ts';
import type { Outcome } from '../../gate/outcome.ts';
import { OUTCOME_KEY } from '../../mcp/server.ts';
import { leftAsIs } from '../../messages/cli.ts';
import * as say from '../../messages/demo.ts';
import type { Project } from '../../project/project.ts';
import type { Store } from '../../store/store.ts';
import { askInTerminal, LATER, promptFor, renderAsking } from '../../terminal/ask.ts';
import { columns, hasTerminal, paint, print, wrap } from '../../terminal/style.ts';

const MOST_LINES = 10;
const fitted = (text: string, indent: string) =>
  text.split('\n').flatMap((line) => wrap(line, columns() - indent.length, { words: true }).map((row) => indent + row));

/** `suggested` is what the person is invited to answer, and what is played when there is no terminal. */
async function answerFor(store: Store, request: Request, suggested: 'y' | 'n', language: Language): Promise<Answer> {
  if (!hasTerminal()) {
    process.stdout.write(renderAsking(request, language));
    print(`${promptFor(request, language)}${suggested}  ${say.scriptedAnswer[language]}`);
    return { choice: suggested === 'y' ? 'yes' : 'no' };
  }
  print(paint('cyan', `  ${say.tryAnswer(suggested)[language]}`));
  const answer = await askInTerminal(store, request, language, new AbortController().signal);
  if (answer === LATER) {
    print(say.noLater[language]);
    return answerFor(store, request, suggested, language);
  }
  if (typeof answer !== 'object') throw new Problem('cancelled', leftAsIs);
  return answer;
}

export type Demo = ReturnType<typeof stageFor>;

/** The demo's screen. It is the agent's MCP client, and the person's inbox. */
export function stageFor(client: Client, { store }: Project, language: Language) {
  async function callTool(name: string, args: Record<string, unknown>): Promise<Outcome> {
    const { content, _meta } = await client.callTool({ name, arguments: args });
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
    return { ...(_meta?.[OUTCOME_KEY] as Outcome), text };
  }

  return {
    language,
    speak: (line: Text) => print(`\n${paint('bold', `${say.agent[language]}>`)} ${line[language]}`),
    narrate: (line: Text) => print(paint('cyan', `\n${fitted(line[language], '  ').join('\n')}`)),
    async call(tool: string, args: Record<string, unknown>, suggested: 'y' | 'n' = 'y') {
      print(paint('dim', `  → ${tool} ${args.path ?? args.command ?? ''}`.trimEnd()));
      let reply = await callTool(tool, args);
      while (reply.status === 'pending') {
        const [request] = openRequests(store);
        if (request)
          answerRequest(store, request.serial, await answerFor(store, request, suggested, language), 'inbox');
        reply = await callTool('wait', { id: reply.id });
      }
      // After a no, the text is guidance for the model, and the agent's reply shows what it makes of it.
      const shown =
        reply.status === 'declined' ? [] : fitted(visibleBlock(reply.text.trim()), '    ').slice(0, MOST_LINES);
      print(`  ${paint(reply.status === 'done' ? 'green' : 'yellow', `← ${reply.status}`)}`);
      for (const row of shown) print(paint('dim', row));
      return reply;
    },
  };
}
