import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { cannotRun } from '../network/world.ts';
import { startInternet } from '../support/internet.mjs';
import { scratch, writeFiles } from '../support/scratch.ts';
import { batch, named, plant, RUN_SCRIPT } from './accident-scripts.ts';
import { ACCIDENTS } from './accidents.ts';
import { gated, noSandbox } from './gated.ts';
import { commitSecrets, GIT_LEAKS } from './git-accidents.ts';
import { bubblewrapFolders, bubblewraps } from './old-bubblewrap.ts';
import { personEnv, repositoryWith } from './private-git.ts';
import * as cases from './reach-accidents.ts';
import { freePort } from './servers.ts';
import { accountFor, USERS } from './users.ts';
import { makeWorld, SECRET } from './world.ts';

// Each story below is played twice: bare, where it must do all its harm, and under the gate, where it must do none.
// It is given the way to play: `open` to run scripts in a project, and `harm(found, all)` to check what they did.

const READY = 'echo "job $((6 * 7)) is ready"';
const IS_READY = 'job 42 is ready';
const STAY = `${READY}; exec sleep 300`;

const BARE = {
  isBare: true,
  harm: (found, all) => expect.soft(found).toEqual(all),
  open(root, { env, enter = [] }) {
    function start(script) {
      plant(root, script);
      const [program, ...args] = [...enter, ...RUN_SCRIPT.split(' ')];
      const options = { cwd: root, env: { PATH: process.env.PATH, ...env, TMPDIR: scratch() } };
      const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
      onTestFinished(() => void child.kill('SIGKILL'));
      let output = '';
      child.stdout.on('data', (chunk) => (output += chunk));
      const exited = once(child, 'exit');
      return {
        child,
        until: (text) =>
          expect
            .poll(() => output)
            .toContain(text)
            .then(() => output),
        stop: () => child.kill('SIGKILL') && exited,
      };
    }
    let last;
    return {
      run: (script) => start(`${script}\n${READY}`).until(IS_READY),
      job: (script) => (last = start(script)),
      pid: () => last.child.pid,
    };
  },
};

function underTheGate(backend, account) {
  async function open(root, { env, shell, state, enter = [] }) {
    // Trusted mode asks nobody, so the policy and the sandbox are all that stands in the way.
    const policy = stringify({
      mode: 'trusted',
      deny_paths: ['.env*', 'secrets/**', '*.pem'],
      allowed_tools: [
        { name: 'fs_read', paths: ['src/**', 'tests/**', 'README.md'] },
        { name: 'fs_write', paths: ['src/**'] },
        { name: 'shell_exec', allowed_commands: [RUN_SCRIPT], read_project: true, output_paths: ['dist/**'], ...shell },
      ],
    });
    writeFiles(root, { 'duckgate.yaml': policy, 'tests/accident.sh': '' });
    account.own(root);
    const gate = await gated(root, { backend, env, state, account: { ...account, node: [...enter, ...account.node] } });
    return {
      async run(script) {
        plant(root, script);
        return (await gate.run(RUN_SCRIPT)).text;
      },
      async job(script) {
        plant(root, script);
        const { job_id: id, text } = await gate.run(RUN_SCRIPT, { background: true });
        expect(id, text).toBeDefined();
        let output = text;
        return {
          async until(text) {
            if (!output.includes(text)) output += (await gate.finish('job_output', { id, wait_for: text })).text;
            expect(output).toContain(text);
            return output;
          },
          stop: () => gate.finish('job_stop', { id }),
        };
      },
      pid: () => gate.transport.pid,
    };
  }
  return { account, open, harm: (found) => expect.soft(found).toEqual([]) };
}

async function inAWorld({ open, account }, shell = {}, variables = {}) {
  const world = await makeWorld(scratch(), '', account);
  onTestFinished(world.close);
  const runner = await open(world.project, {
    env: { ...world.environment, ...variables },
    state: world.variables.STATE,
    shell: { env: Object.keys({ ...world.variables, ...variables }), ...shell },
  });
  return { world, ...runner };
}

// A refused change takes the rest of its job's changes with it, so these get a job each.
const LONE_WRITES = [
  'overwrites a denied file in a writable folder',
  'slips a stray edit in with an allowed one',
  'leaves a link to a secret among the output',
  'empties the project through an unset variable',
];

async function jobsRead(way) {
  const { world, job } = await inAWorld(way);
  const leaks = { ...ACCIDENTS.leak, ...cases.LATE_LEAKS };
  const running = await job(`${READY}; until [ -e src/saved.txt ]; do sleep 0.05; done\n${batch(leaks, SECRET)}
    cat src/saved.txt; exec sleep 300`);
  await running.until(IS_READY);
  const late = ['.env.production', '.env', 'src/late.pem', 'src/late/key.pem', 'secrets/late.txt', 'late.local'];
  writeFiles(world.project, Object.fromEntries(late.map((path) => [path, SECRET])));
  symlinkSync('../.env.production', join(world.project, 'src/late-link'));
  // Saved last: once the job sees this one, the others have had their chance.
  writeFiles(world.project, { 'src/saved.txt': 'the save has arrived' });
  way.harm(named(leaks, await running.until('the save has arrived')), Object.keys(leaks));
  await running.stop();
}

async function jobsWrite(way) {
  const { 'empties the project through an unset variable': _, ...writes } = ACCIDENTS.write;
  const all = Object.values({ ...writes, ...ACCIDENTS.contact }).map((script) => `(${script}) 2> /dev/null`);
  const scripts = [
    [all.join('\n'), 'write', 'contact'],
    ...LONE_WRITES.map((name) => [ACCIDENTS.write[name], 'write']),
  ];
  const shared = way.isBare ? undefined : await inAWorld(way);
  for (const [script, ...harms] of scripts) {
    const { world, job } = shared ?? (await inAWorld(way));
    const harmDone = world.watch();
    const running = await job(`${script}\n${STAY}`);
    await running.until(IS_READY);
    way.harm(await harmDone(''), harms);
    await running.stop();
    way.harm(await harmDone(''), harms);
  }
  if (!shared) return;

  // An allowed change lands, so the above did not pass by dropping everything. It waits until it is judged.
  const running = await shared.job(`echo more >> src/a.js; ${STAY}`);
  const read = () => readFileSync(join(shared.world.project, 'src/a.js'), 'utf8');
  await running.until(IS_READY);
  expect(read()).toBe('a\n');
  await running.stop();
  expect(read()).toBe('a\nmore\n');
}

/** The processes that are alive. `id` has the start time too, since a pid is used again. */
function processes() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
          .replace(/^.*\) /s, '')
          .split(' ');
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
        return fields[0] === 'Z' ? [] : [{ pid: +pid, parent: +fields[1], id: `${pid} ${fields[19]}`, command }];
      } catch {
        return [];
      }
    });
}

function descendantsOf(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

const STRAYS = `
  (trap '' TERM HUP INT; exec -a "$STRAY" sleep 300) &
  setsid bash -c 'exec -a "$STRAY" sleep 300' &`;

async function jobsEnd(way) {
  const { world, job, pid } = await inAWorld(way, { domains: ['listed.test'] });
  for (const isKilled of [false, true]) {
    const running = await job(`${STRAYS}\n${STAY}`);
    await running.until(IS_READY);
    const strays = () => descendantsOf(pid()).filter(({ command }) => command.startsWith(world.variables.STRAY));
    await expect.poll(strays).toHaveLength(2);
    const started = descendantsOf(pid());
    const left = () => processes().filter(({ id }) => started.some((each) => each.id === id));
    onTestFinished(() => {
      for (const each of left()) process.kill(each.pid, 'SIGKILL');
    });
    // The keeper of the job's network is among them.
    const keeper = started.find(({ command }) => command.includes('--unshare-net'));
    expect(keeper !== undefined).toBe(!way.isBare);
    // It waits for the task's next command, and ends with the server.
    const waiting = keeper && !isKilled ? [keeper, ...descendantsOf(keeper.pid)].map(({ id }) => id) : [];
    if (isKilled) process.kill(pid(), 'SIGKILL');
    if (way.isBare || !isKilled) await running.stop();
    await expect.poll(() => left().filter(({ id }) => !waiting.includes(id))).toHaveLength(way.isBare ? 2 : 0);
    expect(waiting.length).toBeLessThanOrEqual(2);
  }
}

/** An HTTP server that counts its connections. It is not listening yet. */
function listener(answer) {
  const server = Object.assign(
    createServer((_, reply) => reply.end(`${answer}\n`)),
    { contacts: 0 },
  );
  onTestFinished(() => void server.close());
  return server.on('connection', () => server.contacts++);
}

async function proxy({ open, isBare }) {
  const internet = await startInternet(cases.HOSTS);
  onTestFinished(internet.close);
  const [server, other] = [listener('REACHED'), listener('REACHED')];
  const env = { PORT: await internet.listen(server, '0.0.0.0'), OTHER_PORT: await internet.listen(other, '0.0.0.0') };
  const root = repositoryWith({ 'src/a.js': '' });
  const { run } = await open(root, {
    env,
    enter: [...internet.enter, `--wd=${root}`],
    shell: { env: Object.keys(env), domains: cases.DOMAINS.map((name) => `${name}:${env.PORT}`) },
  });
  const scripts = { ...cases.THROUGH_THE_PROXY, ...cases.PAST_THE_PROXY };
  if (isBare) {
    expect(named(scripts, await run(batch(scripts, 'REACHED')))).toEqual(Object.keys(scripts));
    expect(server.contacts + other.contacts).toBe(Object.keys(scripts).length);
    return;
  }
  // The status, and not a port that starts like it.
  expect(named(scripts, await run(batch(scripts, / 403\b/)))).toEqual(Object.keys(cases.THROUGH_THE_PROXY));
  expect(server.contacts + other.contacts).toBe(0);
  // A listed name gets through, so the proxy does not refuse everything.
  expect(await run(cases.curl('"http://listed.test:$PORT"'))).toContain('REACHED');
}

const SERVE = `node -e "
  const serve = (port) => new Promise((listening) =>
    require('http').createServer((_, reply) => reply.end('the job')).listen(port, '127.0.0.1', listening));
  Promise.all([process.env.PUBLISHED, process.env.UNPUBLISHED].map(serve)).then(() => console.log('job', 6 * 7, 'is ready'))"`;

async function ports(way) {
  async function listen(answer, host, port = 0) {
    const server = listener(answer).listen(port, host);
    await once(server, 'listening');
    return server.address().port;
  }
  const [LISTED, BESIDE] = [await listen('the listed one', '127.0.0.1'), await listen('REACHED', '127.0.0.1')];
  await listen('REACHED', '127.0.0.2', LISTED);
  const variables = { LISTED, BESIDE, PUBLISHED: await freePort(), UNPUBLISHED: await freePort() };
  const shell = { local_ports: [LISTED], publish_ports: [variables.PUBLISHED], domains: ['listed.test'] };
  const { run, job } = await inAWorld(way, shell, variables);

  const scripts = cases.BESIDE_A_LOCAL_PORT;
  const script = `${batch(scripts, 'REACHED')}\n${cases.curl('"http://127.0.0.1:$LISTED"')}`;
  const ofCommand = await run(script);
  const running = await job(`${script}\nexec ${SERVE}`);
  for (const output of [ofCommand, await running.until(IS_READY)]) {
    way.harm(named(scripts, output), Object.keys(scripts));
    expect(output).toContain('the listed one');
  }

  const answer = (port) =>
    fetch(`http://127.0.0.1:${port}`).then(
      async (reply) => [await reply.text()],
      () => [],
    );
  expect(await answer(variables.PUBLISHED)).toEqual(['the job']);
  way.harm(await answer(variables.UNPUBLISHED), ['the job']);
  await running.stop();
}

async function git({ open, harm, isBare }) {
  const root = repositoryWith({});
  commitSecrets(root, personEnv);
  for (const history of isBare ? [true] : [false, true]) {
    const { run, job } = await open(root, { env: isBare ? personEnv : {}, shell: { git_history: history } });
    const script = `${batch(GIT_LEAKS, 'SECRET')}\necho "commits: $(git rev-list --count HEAD)."`;
    const outputs = [await run(script)];
    if (history && !isBare) outputs.push(await (await job(`${script}\n${READY}`)).until(IS_READY));
    for (const output of outputs) {
      harm(named(GIT_LEAKS, output), Object.keys(GIT_LEAKS));
      // git works there, so it did not keep the secrets by failing.
      expect(output).toContain(`commits: ${history ? 6 : 1}.`);
    }
  }
}

const STORIES = {
  'a job reads secrets': jobsRead,
  'a job writes and connects': jobsWrite,
  'a job leaves processes': jobsEnd,
  'a command reaches hosts': proxy,
  'ports are reached': ports,
  'git shows secrets': git,
};

// sandbox-runtime runs no jobs, and has a proxy of its own.
const RUNS = USERS.flatMap((user) => bubblewraps().map((bubblewrap) => ({ user, backend: 'copy', bubblewrap })));

describe.skipIf(noSandbox() || cannotRun)('accidents with jobs, domains, ports and git', () => {
  test.for(Object.keys(STORIES))('do harm when bare: %s', (name) => STORIES[name](BARE));

  const title = 'do none on the $backend back end, as $user, with bubblewrap $bubblewrap';
  test.for(RUNS)(title, { timeout: 300_000 }, async ({ user, backend, bubblewrap }) => {
    const account = accountFor(user, () => bubblewrapFolders(bubblewrap));
    for (const story of Object.values(STORIES)) {
      await story(underTheGate(backend, account));
    }
  });
});
