// A client runs this before every tool call, so the usual path loads no library and opens no store.

import { languageNamedIn, localeLanguage } from '../base/locale.ts';
import { attempt, errorMessage, Problem } from '../base/problem.ts';
import { LANGUAGES, sentences, verbatim } from '../base/text.ts';
import * as say from '../messages/hook.ts';
import { POLICY_FILE } from '../policy/names.ts';
import { nearestProject } from '../project/nearest.ts';
import { type ClientCall, NO_EXTRAS, objection } from './judge-call.ts';
import { CLIENT_NAMES, type ClientName, isClientName, SERVER_NAME } from './names.ts';
import { tableAt, valueAt } from './settings/format.ts';

// An `import` would load all that these modules can offer, which takes longer than the rest of the hook.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { resolve: resolvePath } = process.getBuiltinModule('node:path');
const { parseArgs } = process.getBuiltinModule('node:util');

/** Most clients let a call through when their own timeout passes, so we give up first. */
const DEADLINE_MS = 10_000;
/** With a reason on standard error, this status blocks the call in every client. */
const BLOCKED = 2;

async function readInput(): Promise<string> {
  setTimeout(() => process.stdin.destroy(new Problem('timeout', say.tooSlow)), DEADLINE_MS).unref();
  return Buffer.concat(await process.stdin.toArray()).toString();
}

function parseCall(input: string): ClientCall {
  const sent: unknown = attempt(() => JSON.parse(input));
  const tool = valueAt(sent, ['tool_name']);
  if (typeof tool !== 'string') throw new Problem('invalid_arguments', say.notACall);
  const server = valueAt(sent, ['mcp_server', 'name']) ?? valueAt(sent, ['mcp_context', 'server_name']);
  return { tool, input: tableAt(sent, ['tool_input']), server };
}

/** The policy's text, unparsed and perhaps unaccepted. Without its zero bytes, UTF-16 can be searched too. */
function skimPolicy({ root, policy }: { root?: string; policy?: string }): string {
  const file = () => policy ?? resolvePath(root ?? nearestProject(process.cwd()), POLICY_FILE);
  return attempt(() => readFileSync(file(), 'utf8').replaceAll('\0', '')) ?? '';
}

function block(reason: string): number {
  process.stderr.write(`${reason}\n`);
  return BLOCKED;
}

function deny(client: ClientName, reason: string): number {
  if (client === 'opencode') return block(reason);
  const decision = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason };
  const answer = client === 'gemini' ? { decision: 'deny', reason } : { hookSpecificOutput: decision };
  process.stdout.write(`${JSON.stringify(answer)}\n`);
  return 0;
}

/** `duckgate hook CLIENT`; gives the exit status. To let a call pass it says nothing, so the client's own rules still apply. */
export async function runHook(args: string[]): Promise<number> {
  let language = localeLanguage();
  try {
    const string = { type: 'string' } as const;
    const flag = { type: 'boolean' } as const;
    const options = { root: string, policy: string, lang: string, yes: flag, subfolder: flag };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const chosen = LANGUAGES.find((each) => each === values.lang);
    language = chosen ?? language;
    const [client, ...rest] = positionals;
    if (!isClientName(client) || rest.length > 0) throw new Problem('unknown_client', say.usage(CLIENT_NAMES));
    const input = await readInput();
    // As an answer and not a failure: there, no shell turns a failure into the status that blocks.
    if (process.platform === 'win32') return deny(client, say.couldNotCheck(say.needsWsl)[language]);

    const call = parseCall(input);
    const reason = await objection(client, call, async () => {
      const written = skimPolicy(values);
      language = chosen ?? languageNamedIn(written) ?? language;
      // A client's own tool passes only if the file lists it, so most denials need not open the store.
      const mayBeListed = call.tool.includes(SERVER_NAME) || written.includes(call.tool);
      return mayBeListed ? (await import('./extras.ts')).readExtras(values) : NO_EXTRAS;
    });
    return reason ? deny(client, sentences(reason, values.subfolder && say.startedBelow(process.cwd()))[language]) : 0;
  } catch (error) {
    // Not `instanceof`: the hook is bundled by itself, so a `Problem` from the store is of another class.
    const cause = (error as Partial<Problem>).text ?? verbatim(errorMessage(error));
    return block(say.couldNotCheck(cause)[language]);
  }
}
