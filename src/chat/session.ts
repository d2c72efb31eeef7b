import { errorMessage, Problem } from '../base/problem.ts';
import * as say from '../messages/chat.ts';
import { crashed } from '../messages/cli.ts';
import type { Invocation } from '../terminal/command.ts';
import { QUIT } from '../terminal/keyboard.ts';
import { paint } from '../terminal/style.ts';
import { gateFor } from '../tools/index.ts';
import { Agent } from './agent.ts';
import type { Controls } from './controls.ts';
import { mentionDrafts } from './drafts.ts';
import type { Endpoint } from './endpoint.ts';
import { Keys } from './keys.ts';
import { ModelSession } from './model-session.ts';
import { Person } from './person.ts';
import { Screen } from './screen.ts';
import { completionsFor, isSlashCommand, LEAVE, runSlashCommand } from './slash.ts';
import { Team } from './team.ts';

export interface Settings {
  readonly endpoint: Endpoint;
  /** By role, where one has a model of its own. */
  readonly models: ReadonlyMap<string, string>;
  /** Tokens. */
  readonly context: number;
  readonly plan: boolean;
  readonly atTerminal: boolean;
}

const INTERRUPTED = 130;

/** One conversation. */
export class Session {
  private readonly controls: Controls;
  private readonly keys: Keys | undefined;
  private readonly ending = new AbortController();
  private person: Person | undefined;

  constructor(
    invocation: Invocation,
    private readonly settings: Settings,
  ) {
    const { project, language, options } = invocation;
    const { endpoint, models, context, plan } = settings;
    const screen = new Screen(language);
    const override = { mode: options.mode };
    const team = new Team(project, screen, plan ? 'root_planner' : 'worker', (role) => {
      const session = {
        role,
        client: 'chat',
        get mode() {
          return override.mode;
        },
      };
      const model = new ModelSession({ ...endpoint, model: models.get(role) ?? endpoint.model }, context, screen);
      return new Agent(gateFor(project, session), model, screen);
    });
    this.controls = { invocation, screen, team, override, news: [] };
    if (settings.atTerminal) this.keys = new Keys((line) => completionsFor(line, project.store));

    // Commands are stopped and questions withdrawn before the program ends. A closing terminal can hang up twice.
    const end = () => {
      this.ending.abort();
      this.person?.interrupt();
    };
    process.once('SIGINT', end).once('SIGTERM', end).on('SIGHUP', end);
  }

  /** Works on one message, and gives the exit status that it deserves. */
  async turn(message: string): Promise<number> {
    const { invocation, screen, team, news } = this.controls;
    const person = new Person(invocation.project, screen, this.keys);
    this.person = person;
    const began = Date.now();
    try {
      const end = await team.turn([...news.splice(0), message].join('\n'), person);
      if (!person.signal.aborted) return end === 'failed' ? 1 : 0;
      screen.say(say.interrupted);
      return INTERRUPTED;
    } finally {
      await person.leave();
      mentionDrafts(this.controls, began, this.keys !== undefined);
      screen.handOver();
    }
  }

  /** Until the person leaves. Whatever goes wrong in a turn is explained, and the next can follow. */
  async converse(): Promise<number> {
    const { keys, controls } = this;
    const { screen, team } = controls;
    const { gate, model } = team.listener;
    screen.heading(say.banner(model.endpoint.model, model.endpoint.url.host, gate.session.auth().mode));
    screen.say(say.greeting(gate.session.auth().mode, this.settings.plan));

    let warned = false;
    while (keys && !this.ending.signal.aborted) {
      screen.handOver();
      const name = this.settings.plan ? `${team.listener.gate.session.role} ` : '';
      const line = await keys.read(paint('bold', `${name}› `), this.ending.signal);
      if (line === QUIT || (line === undefined && warned)) break;
      warned = line === undefined;
      if (warned) screen.note(say.againToLeave);
      if (line && (await this.handle(line)) === LEAVE) break;
    }
    screen.say(say.goodbye);
    return this.ending.signal.aborted ? INTERRUPTED : 0;
  }

  close(): Promise<void> {
    return this.controls.team.close();
  }

  private async handle(line: string): Promise<unknown> {
    const { screen, team } = this.controls;
    try {
      if (isSlashCommand(line)) return await runSlashCommand(line, this.controls);
      await this.turn(line);
      if (team.agents.length > 1 && !this.ending.signal.aborted)
        screen.note(say.stillOnTask(team.listener.gate.session.role));
    } catch (error) {
      screen.say(error instanceof Problem ? error.text : crashed(errorMessage(error)), 'yellow');
    }
    return undefined;
  }
}
