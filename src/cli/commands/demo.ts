import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { acceptPolicy } from '../../approvals/acceptance.ts';
import { realOrNothing } from '../../files/paths.ts';
import { intro, outro, scripted, scriptedAnswer } from '../../messages/demo.ts';
import { POLICY_FILE } from '../../policy/names.ts';
import { installation, version } from '../../project/installation.ts';
import { Project } from '../../project/project.ts';
import { unfitMachine } from '../../run/agent.ts';
import { quoteWords } from '../../shell/quote.ts';
import { listDrafts } from '../../tasks/drafts.ts';
import type { Handler } from '../../terminal/command.ts';
import { hasTerminal } from '../../terminal/style.ts';
import { stageFor } from '../demo/play.ts';
import { agentScript, askToPublish, mendThroughMcp } from '../demo/story.ts';

const program = join(installation, 'dist', 'cli.js');

/** What the person has to type to run this Duckgate. */
function ownCommand(): string {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .some((folder) => realOrNothing(join(folder, 'duckgate')) === program);
  return onPath ? 'duckgate' : quoteWords(['node', program]);
}

export const demo: Handler = async ({ language, say }) => {
  const scratch = mkdtempSync(join(tmpdir(), 'duckgate-demo-'));
  const root = join(scratch, 'pond');
  cpSync(join(installation, 'examples', 'pond'), root, { recursive: true });
  writeFileSync(join(root, '.env'), 'POND_KEY=not-for-agents\n');
  process.env.DUCKGATE_STATE_DIR = join(scratch, 'state');

  const project = new Project({ root });
  const client = new Client({ name: 'duckgate-demo', version: version() });
  const interactive = hasTerminal();
  try {
    say(intro(root));
    if (!interactive) say(scripted);
    const canRun = !(await unfitMachine(project));
    const anyCommand = canRun ? '  - { name: shell_exec, allowed_commands: ["*"] }\nchecks: [npm test]\n' : '';
    // A call comes back as soon as it has a question, so that this one screen can put it to the person.
    appendFileSync(join(root, POLICY_FILE), `${anyCommand}mode: draft\napproval: { wait: 100ms }\n`);
    acceptPolicy(project, project.policyFile.valid(), { tool: 'demo' });
    const own = [program, '--root', root, '--lang', language];
    const duckgate = (...words: string[]) => spawnSync(process.execPath, [...own, ...words], { stdio: 'inherit' });
    if (canRun) duckgate('run', 'sh', '-c', agentScript(language));
    for (const { id } of interactive ? [] : listDrafts(project.store)) {
      duckgate('draft', 'show', id);
      say(scriptedAnswer);
      duckgate('draft', 'apply', id);
    }
    const args = [...own, 'serve'];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: process.env as Record<string, string> }),
    );
    const stage = stageFor(client, project, language);
    if (!canRun) await mendThroughMcp(stage);
    await askToPublish(stage);
    process.stdout.write('\n');
    say(outro(ownCommand(), canRun));
  } finally {
    await client.close();
    project.close();
    rmSync(scratch, { recursive: true, force: true });
  }
};
