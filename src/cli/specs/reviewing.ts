import { text } from '../../base/text.ts';
import { HELP as EXPORT_HELP } from '../../messages/log-export.ts';
import { MODES } from '../../policy/names.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION, MODE_OPTION, ROLE_OPTION } from '../options.ts';

export const REVIEWING: readonly CommandSpec[] = [
  {
    usage: 'check [tool] [args]',
    help: text(
      'show the verdict on a call, and why, running nothing',
      '何も実行せずに、呼び出しの判定と理由を表示する',
    ),
    options: [ROLE_OPTION, MODE_OPTION, JSON_OPTION],
    examples: [`check fs_read '{"path": ".env"}'`, 'check --json < calls.jsonl'],
    load: async () => (await import('../commands/check.ts')).check,
  },
  {
    usage: 'mode [mode]',
    help: text(
      'show the mode, or change it in the policy file',
      'モードを表示する（指定するとポリシーファイルを変更）',
    ),
    choices: MODES,
    options: [JSON_OPTION],
    load: async () => (await import('../../terminal/commands/mode.ts')).mode,
  },
  {
    usage: 'undo [id]',
    help: text(
      "take back the last change, one call's, or a whole task's",
      '直前の変更、指定した呼び出し、またはタスク全体を元に戻す',
    ),
    options: [
      { flags: '--task <id>', help: text('undo this task, with its subtasks', 'このタスクをサブタスクごと元に戻す') },
      { flags: '--dry-run', help: text('only show what would change', '何が変わるかを表示するだけにする') },
      {
        flags: '--skip-changed',
        help: text(
          'leave files that were changed since, and save their old content beside them',
          'その後に変更されたファイルはそのままにして、元の内容を隣に保存する',
        ),
      },
      JSON_OPTION,
    ],
    load: async () => (await import('../../terminal/commands/undo.ts')).undo,
  },
  {
    usage: 'recover',
    help: text('take back a change that a crash left half applied', '異常終了で途中まで反映された変更を元に戻す'),
    options: [
      {
        flags: '--as-is',
        help: text('give up, and go on with the files as they are', '元に戻さず、今のファイルのまま続ける'),
      },
    ],
    load: async () => (await import('../commands/recover.ts')).recover,
  },
  {
    usage: 'log',
    help: text('show what agents did and tried', 'エージェントが行ったこと・試みたことを表示する'),
    options: [
      {
        flags: '-n, --limit <count>',
        help: text(
          'only the newest rows (default: 50; all with --json)',
          '新しいものから指定件数だけ（既定：50、--json では全件）',
        ),
      },
      { flags: '-f, --follow', help: text('keep printing new rows', '新しい記録を表示し続ける') },
      {
        flags: '--steps',
        help: text('also show when a call was asked, answered and started', '確認・回答・開始の記録も表示する'),
      },
      { flags: '--id <id>', help: text('only this call', 'この呼び出しだけ') },
      { flags: '--task <id>', help: text('only this task, with its subtasks', 'このタスクとそのサブタスクだけ') },
      {
        flags: '--file <text>',
        help: text('only calls whose paths or command hold this text', 'パスやコマンドにこの文字列を含む呼び出しだけ'),
      },
      { flags: '--tool <tool>', help: text('only this tool', 'このツールだけ') },
      { flags: '--changed', help: text('only calls that changed files', 'ファイルを変更した呼び出しだけ') },
      { flags: '--role <role>', help: text('only this role', 'このロールだけ') },
      { flags: '--status <status>', help: text('only this status, such as denied', 'この結果だけ（例：denied）') },
      JSON_OPTION,
    ],
    load: async () => (await import('../commands/log.ts')).log,
    subcommands: [
      {
        usage: 'verify',
        help: text(
          'check that no row was changed or removed, and print the head hash',
          '記録の改変や削除がないか検証し、先頭ハッシュを表示する',
        ),
        options: [
          { flags: '--head <hash>', help: text('a hash that you kept earlier', '以前に控えたハッシュ') },
          JSON_OPTION,
        ],
        load: async () => (await import('../commands/log.ts')).verify,
      },
      {
        usage: 'export',
        help: EXPORT_HELP.export,
        options: [
          { flags: '--endpoint <url>', help: EXPORT_HELP.endpoint },
          { flags: '--header <name=value>', help: EXPORT_HELP.header, repeats: true },
          { flags: '--after <seq>', help: EXPORT_HELP.after },
          { flags: '-f, --follow', help: EXPORT_HELP.follow },
          JSON_OPTION,
        ],
        load: async () => (await import('../commands/log-export.ts')).exportLog,
      },
    ],
  },
];
