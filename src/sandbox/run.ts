import type { Text } from '../base/text.ts';
import type { Tree } from '../files/tree.ts';
import { type CommandRepository, PrivateRepository } from '../git/private/private-repository.ts';
import { type ConnectionJudge, TaskNetworks } from './command-network.ts';
import type { Backend } from './launch.ts';
import { replacePath } from './relocate.ts';
import { type Command, type Finished, sandboxOf, type TaskSandbox } from './task-sandbox.ts';

/** A plan, and the caller's hold on its run. */
export interface PlannedCommand extends Omit<Command, 'enter' | 'proxyVariables' | 'judge' | 'attach'> {
  readonly connections: ConnectionJudge;
}

export interface FinishedCommand extends Omit<Finished, 'alias' | 'release'> {
  /** What its git repository leaves out. */
  readonly gitLimits: readonly Text[];
  /** Lets the task's later commands have the stash and the index that it left. Returns notes for the reply. */
  keepGit(): Promise<readonly Text[]>;
  /** Turns the path at which the command saw the project into the real one. */
  respell(output: string): string;
  release(): Promise<void>;
}

export interface Site {
  readonly tree: Tree;
  readonly stateFolder: string;
  /** Takes the way to clear away what the task's commands left. */
  onEnd(close: () => void): void;
}

const companions = new WeakMap<TaskSandbox, { networks: TaskNetworks; repository: PrivateRepository }>();

/** Runs a command in its task's sandbox, with the network and the git repository that its plan gives it. */
export async function runConfined(
  { tree, stateFolder, onEnd }: Site,
  task: string,
  backend: Backend,
  { connections, ...command }: PlannedCommand,
): Promise<FinishedCommand> {
  const { root } = tree;
  const sandbox = sandboxOf(task, backend, tree, stateFolder, onEnd);
  const { networks, repository } = companions.get(sandbox) ?? {
    networks: new TaskNetworks(root),
    repository: new PrivateRepository(root, sandbox.folder, { mounts: backend !== 'srt' }),
  };
  companions.set(sandbox, { networks, repository });
  sandbox.holdsWork = () => repository.hasStash;

  const { close, ...network } = await networks.open(command, connections);
  let git: CommandRepository | undefined;
  try {
    const { alias, ...finished } = await sandbox.run({
      ...command,
      ...network,
      judge: async (host, port) => (await import('../network/foreign-proxy.ts')).mayConnect(connections, host, port),
      async attach(view) {
        git = await repository.prepare(view, { history: command.gitHistory, fresh: command.fresh });
        return git;
      },
    });
    return {
      ...finished,
      gitLimits: git?.notes ?? [],
      keepGit: async () => (await git?.keep()) ?? [],
      respell: (output) => (alias ? replacePath(output, alias, root) : output),
      release: async () => git?.release().finally(finished.release) ?? finished.release(),
    };
  } catch (error) {
    await git?.release();
    throw error;
  } finally {
    await close();
  }
}
