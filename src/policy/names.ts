// This file holds the words of the policy that other parts need without loading its parser.

export const POLICY_FILE = 'duckgate.yaml';
export const ALLOWED_TOOLS_FILE = 'ai/allowed-tools.md';

export const MODES = ['strict', 'standard', 'draft', 'trusted'] as const;
export type Mode = (typeof MODES)[number];

export const BUILT_IN_ROLES = ['root_planner', 'sub_planner', 'worker'] as const;
export const isPlanner = (role: string) => role === 'root_planner' || role === 'sub_planner';

export const GIT_OPERATIONS = ['status', 'diff', 'log', 'show', 'fetch', 'branch', 'commit', 'merge', 'push'] as const;
export type GitOperation = (typeof GIT_OPERATIONS)[number];

export const ACCESS_KINDS = ['paths', 'commands', 'domains', 'ports', 'secrets', 'toolchains'] as const;
export type AccessKind = (typeof ACCESS_KINDS)[number];

export type Risk = 'low' | 'high';

/** Names the folders that commands see whole. What they write there is never part of a changeset. */
export const DEPENDENCY_FOLDERS: ReadonlySet<string> = new Set(['node_modules', '.venv', 'venv']);

/** Returns the outermost dependency folder that `path` is, or lies in. */
export const dependencyFolderOf = (path: string) => /^(?:.*?\/)??(?:node_modules|\.?venv)(?=\/|$)/s.exec(path)?.[0];
