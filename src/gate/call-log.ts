import { errorMessage, Problem } from '../base/problem.ts';
import { type Language, verbatim } from '../base/text.ts';
import { changesForLog } from '../files/change.ts';
import * as say from '../messages/outcomes.ts';
import { appendLog, appendRead, type LogEntry } from '../store/log.ts';
import type { Store } from '../store/store.ts';
import type { AgentSession } from '../tasks/agent-session.ts';
import type { StepResult } from './action.ts';
import type { Call } from './call.ts';
import { inLanguage, resultOfError } from './results.ts';
import { targetsOf } from './targets.ts';

const MOST_OWED = 1000;

/** Writes the row that says how a call ended, before its caller is told. A row that fails is tried again later. */
export class CallLog {
  private owed: LogEntry[] = [];

  constructor(
    private readonly store: Store,
    private readonly session: AgentSession,
  ) {}

  /** Returns what the caller may be told. It never throws. */
  async conclude(call: Call, result: StepResult, language: () => Language): Promise<StepResult> {
    const { store } = this;
    const { unloggedStart } = call;
    await this.catchUp();
    if (result.isLogged) return result;
    try {
      await store.transactionWhenFree(() => {
        if (unloggedStart) appendRead(store, unloggedStart, this.closingRow(call, result));
        else appendLog(store, this.closingRow(call, result));
      });
      return result;
    } catch (error) {
      // Nothing of a read is told unless it is on record.
      const told = unloggedStart ? inLanguage(resultOfError(error), language()) : result;
      this.owe(call, told, error);
      if (told.status !== 'done') return told;
      const note = say.endUnrecorded(error instanceof Problem ? error.text : verbatim(errorMessage(error)));
      return { ...told, text: `${told.text}\n${note[language()]}` };
    }
  }

  async catchUp(): Promise<void> {
    const rows = this.owed.splice(0);
    if (rows.length === 0) return;
    const write = () => {
      for (const row of rows) appendLog(this.store, row);
    };
    await this.store.transactionWhenFree(write).catch(() => {
      this.owed = [...rows, ...this.owed].slice(-MOST_OWED);
    });
  }

  /** Keeps a row to write later. Its gist goes to the diagnostic log now, as this process may end first. */
  private owe(call: Call, result: StepResult, error: unknown): void {
    this.store.passOver(`logging that ${call.id} (${call.tool.slice(0, 100)}) ended as ${result.status}`, error);
    this.owed.push(this.closingRow(call, result));
  }

  private closingRow(call: Call, { status, code, exit_code, logged }: StepResult): LogEntry {
    const { id, tool, args } = call;
    const named = [args.path, args.command, args.from, args.operation].find((value) => typeof value === 'string');
    const subject = call.subject ?? named?.slice(0, 1000);
    return {
      id,
      role: this.session.role,
      agent: call.agent,
      task: this.session.taskId,
      tool,
      status: code === 'cancelled' && call.state.name === 'answered' ? 'withdrawn' : status,
      subject,
      targets: targetsOf(args, subject),
      purpose: call.purpose || undefined,
      code,
      exit_code,
      command: call.command,
      draft: call.draft,
      ...logged,
      ...changesForLog(call.changes),
    };
  }
}
