import { fingerprint } from '../../approvals/refusals.ts';
import type { Tool } from '../../gate/tool.ts';
import type { Permissions } from '../../policy/permissions.ts';
import type { Project } from '../../project/project.ts';
import { GuardedServer } from './guarded-server.ts';
import { listedTools } from './listed.ts';
import { proxiedTool } from './tool.ts';

/** Runs the servers that the accepted policy lists for one role, and no others. */
export class Servers {
  private readonly running = new Map<string, GuardedServer>();
  private readonly closing = new Set<Promise<void>>();
  private isClosed = false;

  constructor(
    private readonly project: Project,
    private readonly role: string,
    private readonly onChange: () => void,
  ) {}

  async tools(accepted: Permissions | undefined): Promise<Tool[]> {
    this.follow(accepted);
    await Promise.all([...this.running.values()].map((server) => server.catchUp()));
    return [...(accepted ? listedTools(accepted).values() : [])].flatMap(({ name, server, tool }) => {
      const guarded = this.running.get(server);
      return guarded && !guarded.lacks(tool) ? [proxiedTool(name, guarded)] : [];
    });
  }

  tool(name: string, accepted: Permissions): Tool | undefined {
    this.follow(accepted);
    const guarded = this.running.get(listedTools(accepted).get(name)?.server ?? '');
    return guarded && proxiedTool(name, guarded);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.follow(undefined);
    await Promise.all(this.closing);
  }

  /** Ends each server that the policy has dropped or set up differently, and makes room for the new ones. */
  private follow(accepted: Permissions | undefined): void {
    const wanted = new Map<string, string[]>();
    for (const { server, tool } of accepted && !this.isClosed ? listedTools(accepted).values() : []) {
      wanted.set(server, [...(wanted.get(server) ?? []), tool]);
    }
    const settingsOf = (name: string) => accepted?.policy.data.servers?.[name];

    for (const [name, server] of this.running) {
      if (wanted.has(name) && fingerprint(settingsOf(name)) === fingerprint(server.settings)) continue;
      this.running.delete(name);
      const closed: Promise<void> = server.close().finally(() => this.closing.delete(closed));
      this.closing.add(closed);
    }
    for (const [name, tools] of wanted) {
      const settings = settingsOf(name);
      if (!settings) continue;
      const server =
        this.running.get(name) ?? new GuardedServer(this.project, this.role, name, settings, this.onChange);
      server.listed = tools;
      this.running.set(name, server);
    }
  }
}
