import { stringify } from 'yaml';
import { sha256 } from '../base/ids.ts';
import type { Question } from '../base/question.ts';
import { previewsOf } from '../files/diff.ts';
import * as say from '../messages/upstream.ts';
import type { Project } from '../project/project.ts';
import { saveDefinitions, savedDefinition } from '../store/definitions.ts';
import { logEvent } from '../store/log.ts';
import type { Catalog, Definition } from '../upstream/upstream.ts';
import { askInInbox } from './inbox-request.ts';
import { fingerprint, recall, valueKey } from './refusals.ts';
import { closeRequest, openRequests } from './requests.ts';

const TOOL = 'tool_definition';

interface Change {
  readonly tool: string;
  readonly before: Definition;
  readonly after: Definition;
}

export function acceptedDefinition({ store }: Project, server: string, tool: string): Definition | undefined {
  const saved = savedDefinition(store, server, tool);
  return saved === undefined ? undefined : JSON.parse(saved);
}

function questionAbout(server: string, changes: readonly Change[]): Question {
  const asFile = (definition: Definition) =>
    ({ type: 'file', bytes: Buffer.from(stringify(definition, { sortMapEntries: true })), mode: 0o644 }) as const;
  const files = changes.map(({ tool, before, after }) => ({
    path: tool,
    before: asFile(before),
    after: asFile(after),
  }));
  return {
    summary: say.askDefinitions(
      server,
      changes.map(({ tool }) => tool),
    ),
    purpose: '',
    risk: 'high',
    risks: [say.definitionsSteer],
    scope: say.definitionsScope,
    previews: previewsOf(files),
  };
}

/**
 * Keeps the model from seeing a definition that the person has not. The first one counts as accepted with
 * the policy that lists the tool. Any other becomes a request, in the inbox only: it takes a diff to judge.
 */
export class DefinitionWatch {
  private request: { serial: number; about: string } | undefined;

  constructor(
    private readonly project: Project,
    private readonly role: string,
    private readonly server: string,
  ) {}

  /** Returns the tools that are held back, each with the id of the person's no if they have said it. */
  review(listed: readonly string[], catalog: Catalog): Map<string, string | undefined> {
    const { store } = this.project;
    return store.transaction(() => {
      const changes = listed.flatMap((tool) => this.changeOf(tool, catalog.get(tool)) ?? []);
      const held = new Map(changes.map((change) => [change.tool, recall(store, [this.denialKeyOf(change)]).same?.id]));
      this.ask(changes.filter(({ tool }) => held.get(tool) === undefined));
      return held;
    });
  }

  withdraw(): void {
    if (this.request) closeRequest(this.project.store, this.request.serial, 'withdrawn');
    this.request = undefined;
  }

  private changeOf(tool: string, after: Definition | undefined): Change | undefined {
    const { project, server } = this;
    if (!after) return undefined;
    const before = acceptedDefinition(project, server, tool);
    if (before) return fingerprint(before) === fingerprint(after) ? undefined : { tool, before, after };
    const definition = JSON.stringify(after);
    saveDefinitions(project.store, { server, tools: [{ tool, definition }] });
    logEvent(project.store, { role: 'gate', tool: TOOL, subject: `${server}: ${tool}`, sha256: sha256(definition) });
    return undefined;
  }

  private denialKeyOf({ tool, after }: Change) {
    return valueKey([this.server, tool, after], `${this.server}: ${tool}`);
  }

  private ask(changes: readonly Change[]): void {
    const { project, server, role } = this;
    const about = fingerprint(changes);
    if (this.request?.about !== about) this.withdraw();
    if (changes.length === 0) return;

    const question = questionAbout(server, changes);
    const asked = fingerprint(question);
    if (openRequests(project.store).some((open) => open.tool === TOOL && fingerprint(open.question) === asked)) return;
    const tools = changes.map(({ tool, after }) => ({ tool, definition: JSON.stringify(after) }));
    const request = askInInbox(project, {
      role,
      tool: TOOL,
      question,
      terms: {
        subject: `${server}: ${tools.map(({ tool }) => tool).join(', ')}`,
        denialKeys: changes.map((change) => this.denialKeyOf(change)),
        rememberFor: project.accepted()?.data.approval.remember_denials ?? 0,
        acceptsDefinitions: { server, tools },
      },
    });
    this.request = { serial: request.serial, about };
  }
}
