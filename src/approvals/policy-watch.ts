import { type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { InvalidPolicy, type Policy } from '../policy/parse.ts';
import type { Project } from '../project/project.ts';
import { requestAcceptance, withdrawOutdated } from './acceptance.ts';

// Editors save in several steps.
const SETTLE = 50;

/** Notices edits to the policy and acceptances. Verdicts never depend on it: each call reads the file itself. */
export class PolicyWatch {
  private written: Policy | undefined;
  private accepted: Policy | undefined;
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stopListening: (() => void) | undefined;
  private onChange: (() => void) | undefined;

  constructor(
    private readonly project: Project,
    private readonly role: string,
  ) {}

  /** Asks the person about a file that would widen the policy, once for each version of it. */
  look(): void {
    const { project } = this;
    try {
      const { policy } = project.policyFile.read();
      const written = policy instanceof InvalidPolicy ? undefined : policy;
      const accepted = project.accepted(policy);
      if (written === this.written && accepted === this.accepted) return;
      [this.written, this.accepted] = [written, accepted];
      this.onChange?.();
      withdrawOutdated(project, written);
      if (written) requestAcceptance(project, written, this.role);
    } catch (error) {
      // The next look tries again.
      project.store.passOver('asking about an edit to the policy', error);
      this.written = undefined;
    }
  }

  start(onChange: () => void): void {
    this.stop();
    this.look();
    this.onChange = onChange;
    const soon = () => {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.look();
      }, SETTLE).unref();
    };
    const { name, path } = this.project.policyFile;
    this.stopListening = this.project.store.notifier.listen(soon);
    try {
      this.watcher = watch(dirname(path), { persistent: false }, (_event, changed) => changed === name && soon());
      this.watcher.on('error', soon);
    } catch (error) {
      // Edits are then noticed at the next call.
      this.project.store.passOver('watching the policy file', error);
    }
  }

  stop(): void {
    this.watcher?.close();
    this.stopListening?.();
    clearTimeout(this.timer);
    this.timer = undefined;
    this.onChange = undefined;
  }
}
