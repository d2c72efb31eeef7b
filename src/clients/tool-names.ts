// The hook loads this on every tool call, so it imports nothing heavy.
import { type ClientName, SERVER_NAME } from './names.ts';

/** The tools that Duckgate has whatever the policy proxies. A test compares this with what the server lists. */
export const GATE_TOOLS = [
  ...['fs_read', 'fs_list', 'fs_search', 'fs_write', 'fs_edit', 'fs_move', 'fs_delete', 'fs_batch'],
  ...['shell_exec', 'job_output', 'job_stop', 'submit', 'git', 'pr_create', 'wait', 'task_status'],
  ...['request_access', 'handoff', 'task_accept', 'task_report', 'task_review'],
];

/** A client's tools, spelled as its hook is told them. */
interface Vocabulary {
  /** The client's name for one of Duckgate's tools. */
  gateTool(tool: string): string;
  /** These touch nothing on the machine. A sub-agent's own calls come to the hook one by one. */
  harmless: readonly string[];
  /** The part of this call, if any, with which a sub-agent tool would touch the machine by itself. */
  reachesOut?(tool: string, input: Record<string, unknown>): string | undefined;
  /** For each of Duckgate's tools, the built-in ones whose job it does. */
  replaced: Record<string, readonly string[]>;
}

export const VOCABULARIES: Record<ClientName, Vocabulary> = {
  claude: {
    gateTool: (tool) => `mcp__${SERVER_NAME}__${tool}`,
    harmless: [
      ...['TodoWrite', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate', 'ReportFindings'],
      ...['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode', 'ToolSearch', 'StructuredOutput'],
      ...['Agent', 'Task', 'TaskOutput', 'TaskStop', 'ListAgents'],
    ],
    // It makes a git worktree, or moves the work to another machine.
    reachesOut: (tool, input) => (['Agent', 'Task'].includes(tool) && input.isolation ? 'isolation' : undefined),
    replaced: {
      shell_exec: ['Bash', 'PowerShell', 'Monitor'],
      fs_read: ['Read'],
      fs_search: ['Glob', 'Grep'],
      fs_write: ['Write'],
      fs_edit: ['Edit', 'MultiEdit', 'NotebookEdit'],
    },
  },
  codex: {
    gateTool: (tool) => `mcp__${SERVER_NAME}__${tool.replaceAll('-', '_')}`,
    // Codex joins a namespace and a name with nothing between them.
    harmless: [
      ...['update_plan', 'tool_search', 'request_user_input', 'message_userrequest_user_input'],
      ...['request_user_input_async', 'send_message_to_user_async', 'clocksleep', 'clockcurr_time'],
      ...['create_goal', 'get_goal', 'update_goal'].flatMap((name) => [name, `goals${name}`]),
      ...['spawn_agent', 'wait_agent', 'list_agents', 'send_message', 'followup_task', 'interrupt_agent'].flatMap(
        (name) => [name, `collaboration${name}`],
      ),
      'list_agent_models',
    ],
    replaced: { shell_exec: ['Bash'], fs_read: ['view_image'], fs_edit: ['apply_patch'] },
  },
  gemini: {
    gateTool: (tool) => `mcp_${SERVER_NAME}_${tool}`,
    harmless: [
      ...['write_todos', 'update_topic', 'ask_user', 'exit_plan_mode'],
      ...['invoke_agent', 'complete_task', 'get_internal_docs'],
    ],
    replaced: {
      shell_exec: ['run_shell_command'],
      fs_read: ['read_file', 'read_many_files'],
      fs_list: ['list_directory'],
      fs_search: ['glob', 'grep_search'],
      fs_write: ['write_file'],
      fs_edit: ['replace'],
    },
  },
  opencode: {
    gateTool: (tool) => `${SERVER_NAME}_${tool}`,
    harmless: ['todowrite', 'question'],
    reachesOut: (tool, input) => (tool === 'task' && /(?<![\w`])@/.test(String(input.prompt)) ? '@FILE' : undefined),
    replaced: {
      shell_exec: ['bash'],
      fs_read: ['read'],
      fs_list: ['list'],
      fs_search: ['glob', 'grep'],
      fs_write: ['write'],
      fs_edit: ['edit', 'apply_patch'],
    },
  },
};
