import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { scratch, writeFiles } from './scratch.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const REVISIONS = ['2025-11-25', '2026-07-28'];

/** Elicitation replies, for `connect({ elicit })`. */
export const choose = (answer, comment?) => ({
  action: 'accept',
  content: { answer, ...(comment && { comment }) },
});

function agentOf(client, extras) {
  /** A tool's outcome: `{ status, id, code, exit_code, task_id, text, isError, result }`. */
  async function call(name, args = {}, options = {}) {
    const result = await client.callTool({ name, arguments: args }, options);
    const text = result.content.flatMap((block) => block.text ?? []).join('\n');
    return { ...result._meta?.['duckgate/outcome'], text, isError: result.isError, result };
  }
  /** Like `call`, but waits out `pending`. */
  async function finish(name, args = {}) {
    let outcome = await call(name, args);
    while (outcome.status === 'pending') outcome = await call('wait', { id: outcome.id });
    return outcome;
  }
  const tools = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, call, finish, tools, ...extras };
}

/** A real MCP client on any transport. `elicit` answers its dialogs, and `questions` collects them. */
export async function connectClient(transport, { revision = REVISIONS[0], elicit = undefined } = {}) {
  const questions = [];
  const client = new Client(
    { name: 'test-agent', version: '1.0.0' },
    {
      capabilities: elicit ? { elicitation: { form: {} } } : {},
      ...(revision === REVISIONS[1] && { versionNegotiation: { mode: { pin: revision } } }),
    },
  );
  if (elicit) {
    client.setRequestHandler('elicitation/create', ({ params }) => {
      questions.push(params);
      return elicit(params);
    });
  }
  onTestFinished(() => client.close());
  await client.connect(transport);
  return agentOf(client, { questions, transport });
}

/** A fresh project with a state folder of its own. `policy` is YAML or an object, and is accepted unless told otherwise. */
export async function project({ policy = undefined, files = {}, accept = true, env: extraEnv = {} } = {}) {
  const root = scratch(files);
  const state = scratch();
  const env = { PATH: process.env.PATH, HOME: scratch(), LANG: 'C.UTF-8', DUCKGATE_STATE_DIR: state, ...extraEnv };

  /** Runs the real command line: `{ status, stdout, stderr }`. */
  function run(args, { input = '', cwd = root, env: more = {} } = {}) {
    return new Promise((resolve) => {
      const options = { cwd, env: { ...env, ...more }, maxBuffer: 1 << 28 };
      const child = execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  /** Runs a command that must succeed, and gives its output. */
  async function cli(...args) {
    const { status, stdout, stderr } = await run(args);
    expect(status, `duckgate ${args.join(' ')}\n${stderr}`).toBe(0);
    return stdout;
  }

  const json = async (...args) => JSON.parse(await cli(...args, '--json'));
  const jsonLines = async (...args) =>
    (await cli(...args, '--json'))
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));

  async function setPolicy(next, { accept = true } = {}) {
    writeFiles(root, { 'duckgate.yaml': typeof next === 'string' || Buffer.isBuffer(next) ? next : stringify(next) });
    if (accept) await cli('policy', 'accept', '--yes');
  }

  /** Starts `duckgate serve`, with a real client. */
  function connect({ args = [], cwd = root, env: more = {}, launcher = [], ...options } = {}) {
    const [command, ...words] = [...launcher, process.execPath, CLI, 'serve', ...args];
    const server = {
      command,
      args: words,
      cwd,
      env: { ...env, ...more },
      stderr: 'ignore',
    };
    return connectClient(new StdioClientTransport(server), options);
  }

  /** Waits until a request is open, and gives the oldest. */
  async function request() {
    let open = [];
    await expect
      .poll(async () => {
        open = await json('pending');
        return open.length;
      })
      .toBeGreaterThan(0);
    return open[0];
  }

  if (policy !== undefined) await setPolicy(policy, { accept });
  return {
    ...{ root, state, env, run, cli, json, jsonLines, setPolicy, connect, request },
    path: (file) => join(root, file),
    read: (file, encoding = 'utf8') => readFileSync(join(root, file), encoding),
    exists: (file) => existsSync(join(root, file)),
    write: (more) => writeFiles(root, more),
  };
}
