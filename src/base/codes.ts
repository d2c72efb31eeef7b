/** Sorts the codes. With `undecided` the gate cannot tell whether a call is allowed, so it denies without a rule. */
type CodeKind = 'done' | 'declined' | 'denied' | 'undecided' | 'failed';

/** Lists every `code` that an outcome can have, with its kind and meaning. The reference is generated from this. */
export const OUTCOME_CODES = {
  no_change: ['done', 'What was asked for is so already.'],
  already_declined: ['declined', 'The person said no to this earlier.'],
  not_allowed: ['denied', 'No rule allows it.'],
  denied_path: ['denied', '`deny_paths` names the path.'],
  protected_path: ['denied', 'No policy can allow the path.'],
  outside_project: ['denied', 'The path leads out of the project.'],
  outside_task: ['denied', "The task's `paths` or `commands` leave it out."],
  budget_exceeded: ['denied', 'It would pass `max_files` or `max_lines_per_file`.'],
  denied_command: ['denied', '`deny_commands` names the command.'],
  command_unknowable: ['denied', 'What the line would run cannot be known beforehand.'],
  use_git_tool: ['denied', 'That git command goes through the `git` tool.'],
  use_submit: ['denied', 'In a draft, `submit` makes commits and branches.'],
  protected_branch: ['denied', 'The branch takes no commit, merge or push.'],
  no_sandbox: ['denied', 'The command needs a sandbox that does not work here.'],
  no_task: ['denied', 'There is no task to work on or to report.'],
  task_ended: ['denied', 'The task is reported or closed.'],
  needs_person: ['denied', 'Only a person can allow it, and nobody is asked in this mode.'],
  bad_branch: ['denied', 'That is no usable branch name.'],
  bad_ref: ['denied', 'That names no single commit.'],
  switch_out_of_reach: ['denied', 'The switch or the merge reaches what only the person can see to.'],
  git_config_writable: ['denied', 'Git takes settings from a file that the role may write.'],
  policy_invalid: ['undecided', 'The policy file has a mistake.'],
  policy_unaccepted: ['undecided', 'Nobody has accepted the policy yet.'],
  unknown_role: ['undecided', 'The policy has no such role.'],
  store_unavailable: ['undecided', 'The records cannot be read or written.'],
  approval_failed: ['undecided', 'The person could not be asked.'],
  too_many_requests: ['undecided', 'Too many questions are open.'],
  command_syntax: ['undecided', 'The line is not valid bash.'],
  definition_changed: ['undecided', "Another server's tool has changed, and waits for the person."],
  recovery_failed: ['undecided', 'A change is half applied, and could not be taken back.'],
  internal_error: ['undecided', 'Something unforeseen went wrong.'],
  stale: ['failed', 'A file, a branch or the policy changed after the call was worked out.'],
  cancelled: ['failed', 'The caller cancelled it.'],
  server_gone: ['failed', 'Its server ended before it was answered.'],
  rolled_back: ['failed', 'Its server died while applying it, and it was taken back.'],
  unknown_id: ['failed', '`wait` knows no such call.'],
  invalid_arguments: ['failed', 'The arguments do not fit the tool.'],
  bad_pattern: ['failed', 'A path pattern cannot be used.'],
  too_large: ['failed', 'It passes a limit, which the reply names.'],
  not_found: ['failed', 'There is no such file, folder or task.'],
  not_a_file: ['failed', 'The path is no ordinary file.'],
  not_a_folder: ['failed', 'The path is no folder.'],
  binary_file: ['failed', 'The file is not text.'],
  already_exists: ['failed', 'The destination exists.'],
  no_match: ['failed', '`old_text` does not occur.'],
  ambiguous_match: ['failed', '`old_text` occurs more than once.'],
  encoding: ['failed', "The file's encoding cannot hold the text."],
  io_error: ['failed', 'The file system refused.'],
  timeout: ['failed', 'It took too long, and was stopped.'],
  sandbox_failed: ['failed', 'The sandbox did not start.'],
  port_unavailable: ['failed', 'A port that the command needs is taken.'],
  too_many_jobs: ['failed', 'As many jobs are running as may.'],
  conflict: ['failed', 'The draft and the project changed the same lines or files. Nothing landed.'],
  check_failed: ['failed', "One of the policy's `checks` failed, so the person was not asked."],
  cwd_hidden: ['failed', 'Commands cannot see that folder.'],
  bad_name: ['failed', 'The command made a name that cannot be handled.'],
  unsafe_output: ['failed', 'The output would lead or land outside what the command saw.'],
  linked_dependencies: ['failed', 'The dependency folder is a link, and cannot be written.'],
  task_state: ['failed', 'The task is not in the state that this needs.'],
  git_missing: ['failed', 'Git is not installed.'],
  not_a_repository: ['failed', 'The project is no git repository.'],
  git_failed: ['failed', 'Git reported an error.'],
  too_much_output: ['failed', 'Git printed more than can be handled.'],
  git_busy: ['failed', 'Another git holds a lock.'],
  git_unfinished: ['failed', 'A merge, rebase or the like is in progress, or a `git rm --cached` awaits its commit.'],
  git_filter: ['failed', 'A file needs a git filter, and the gate runs none.'],
  hook_failed: ['failed', 'A git hook refused.'],
  detached_head: ['failed', 'No branch is checked out.'],
  not_current_branch: ['failed', 'That branch is not the one checked out.'],
  no_commit: ['failed', 'The branch has no commit yet.'],
  nothing_to_commit: ['failed', 'No file that the role may commit has changed.'],
  uncommitted_work: ['failed', 'The switch or the merge would overwrite uncommitted work.'],
  unknown_remote: ['failed', 'No such remote is configured.'],
  fetch_failed: ['failed', 'The remote could not be reached, or refused.'],
  push_rejected: ['failed', 'The remote has commits that the branch lacks.'],
  push_failed: ['failed', 'The remote could not be reached, or refused.'],
  not_pushed: ['failed', "The remote lacks the branch's latest commit."],
  same_branch: ['failed', 'The pull request would merge a branch into itself.'],
  unknown_forge: ['failed', 'The remote is neither GitHub nor Gitea.'],
  no_token: ['failed', "The forge's token is not set."],
  bad_token: ['failed', 'The forge does not take the token.'],
  forge_forbidden: ['failed', 'The token lacks a permission.'],
  forge_not_found: ['failed', 'The forge knows no such repository.'],
  forge_moved: ['failed', 'The repository has moved.'],
  forge_refused: ['failed', 'The forge refused the pull request.'],
  forge_reply: ['failed', "The forge's reply made no sense."],
  forge_unreachable: ['failed', 'The forge could not be reached.'],
  rate_limited: ['failed', 'The forge, or another server, asks us to wait.'],
  variable_unset: ['failed', "A variable that a server's settings name is not set."],
  login_needed: ['failed', 'Another server needs `duckgate login SERVER`.'],
  upstream_failed: ['failed', 'Another server did not start, or broke off.'],
  upstream_error: ['failed', "Another server's tool reported an error."],
} as const satisfies Record<string, readonly [CodeKind, string]>;

/** Lists the codes that only a person's own commands and the page give. */
type CommandCode =
  | 'answer_refused'
  | 'bad_key'
  | 'bad_mode'
  | 'bad_port'
  | 'bad_provider'
  | 'bad_request'
  | 'bad_url'
  | 'cannot_listen'
  | 'export_failed'
  | 'export_running'
  | 'hub_refused'
  | 'model_failed'
  | 'needs_yes'
  | 'login_failed'
  | 'no_endpoint'
  | 'no_grant'
  | 'no_model'
  | 'no_project'
  | 'unsupported_platform'
  | 'no_stages'
  | 'no_such_stage'
  | 'no_terminal'
  | 'not_a_project'
  | 'not_open'
  | 'nothing_to_undo'
  | 'page_linked'
  | 'page_stale'
  | 'policy_exists'
  | 'role_by_token'
  | 'server_foreign'
  | 'settings_invalid'
  | 'settings_linked'
  | 'settings_unreadable'
  | 'settings_unwritable'
  | 'unknown_client'
  | 'unknown_command'
  | 'usage'
  | 'wrong_channel'
  | 'wrong_key';

/** Says why a command's connection was not made. The log has these. */
type ConnectionCode = 'address_local' | 'address_private' | 'unreachable';

type OutcomeCode = keyof typeof OUTCOME_CODES;
export type Code = OutcomeCode | CommandCode | ConnectionCode;

export function kindOf(code: Code): CodeKind {
  return Object.hasOwn(OUTCOME_CODES, code) ? OUTCOME_CODES[code as OutcomeCode][0] : 'failed';
}

/** Gives a code's status. An action that is being performed has been allowed, so whatever stops it is a failure. */
export function statusOf(code: Code, { performing = false } = {}) {
  const kind = kindOf(code);
  if (kind !== 'denied' && kind !== 'undecided') return kind;
  return performing ? 'failed' : 'denied';
}
