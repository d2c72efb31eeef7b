import { appendFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { realOrNothing } from '../../files/paths.ts';
import { intro, outro, scripted } from '../../messages/demo.ts';
import { POLICY_FILE } from '../../policy/names.ts';
import { installation, version } from '../../project/installation.ts';
import { Project } from '../../project/project.ts';
import { quoteWords } from '../../shell/rules.ts';
import type { Handler } from '../../terminal/command.ts';
import { stageFor } from '../demo/play.ts';
import { playStory } from '../demo/story.ts';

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
  // A call comes back as soon as it has a question, so that this one screen can put it to the person.
  appendFileSync(join(root, POLICY_FILE), 'mode: draft\napproval: { wait: 100ms }\n');
  process.env.DUCKGATE_STATE_DIR = join(scratch, 'state');

  const project = new Project({ root });
  const client = new Client({ name: 'duckgate-demo', version: version() });
  const interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  try {
    say(intro(root));
    if (!interactive) say(scripted);
    const args = [program, 'serve', '--root', root, '--lang', language, '--trust-policy'];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: process.env as Record<string, string> }),
    );
    await playStory(stageFor(client, project, language, interactive));
    process.stdout.write('\n');
    say(outro(ownCommand()));
  } finally {
    await client.close();
    project.close();
    rmSync(scratch, { recursive: true, force: true });
  }
};
