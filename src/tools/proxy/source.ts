import type { SourceContext, Tool, ToolSource } from '../../gate/tool.ts';
import { listedTools } from './listed.ts';
import type { Servers } from './servers.ts';

/** Offers the tools of other MCP servers. With none in the policy, nothing more than this file is loaded. */
export class ProxySource implements ToolSource {
  private servers: Promise<Servers> | undefined;
  private listener: (() => void) | undefined;

  async list(context: SourceContext): Promise<Tool[]> {
    const { accepted } = context;
    if (!this.servers && !(accepted && listedTools(accepted).size > 0)) return [];
    return (await this.load(context)).tools(accepted);
  }

  async find(name: string, context: SourceContext): Promise<Tool | undefined> {
    if (!name.includes('__')) return undefined;
    const { accepted } = context;
    // With no accepted policy the tool can be judged, and has no server that it could start.
    if (!accepted) return (await import('./tool.ts')).proxiedTool(name);
    if (!listedTools(accepted).has(name)) return undefined;
    return (await this.load(context)).tool(name, accepted);
  }

  onChange(listener: () => void): void {
    this.listener = listener;
  }

  async close(): Promise<void> {
    await (await this.servers)?.close();
  }

  private load({ project, session }: SourceContext): Promise<Servers> {
    const notify = () => this.listener?.();
    this.servers ??= import('./servers.ts').then(({ Servers }) => new Servers(project, session.role, notify));
    return this.servers;
  }
}
