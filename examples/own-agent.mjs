// Your own agent behind the gate. Run it with: node examples/own-agent.mjs
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { openGate } from 'duckgate';

// A scratch copy, with records of its own, so that this example leaves nothing behind.
const scratch = mkdtempSync(join(tmpdir(), 'duckgate-example-'));
const root = join(scratch, 'pond');
cpSync(new URL('pond', import.meta.url), root, { recursive: true });
process.env.DUCKGATE_STATE_DIR = join(scratch, 'state');

async function ask(question) {
  console.log([...question.previews.map(({ body }) => body), question.summary, ...question.risks, '[y/n]'].join('\n'));
  const keyboard = createInterface({ input: process.stdin });
  const { value: line } = await keyboard[Symbol.asyncIterator]().next();
  keyboard.close();
  return { choice: line === 'y' ? 'yes' : 'no' };
}

// A real project's policy is accepted once, with `duckgate policy accept`, and needs no `trustPolicy`.
const gate = openGate({ root, trustPolicy: true, ask });

// Give a model `gate.instructions()` and `await gate.tools()`. These calls stand in for the ones that it would make.
const calls = [
  ['fs_read', { path: '.env' }],
  ['fs_write', { path: 'src/swans.js', content: 'export const swans = 2;\n', purpose: 'Count the swans too' }],
];
for (const [tool, args] of calls) {
  const outcome = await gate.call(tool, args);
  console.log(`${tool}: ${outcome.status}\n${outcome.text}\n`);
}

await gate.close();
rmSync(scratch, { recursive: true });
