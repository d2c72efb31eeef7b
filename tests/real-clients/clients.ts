// How to run each client offline, and how its model spells a call.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { MODEL_URL } from './jail.ts';
import { anthropic, chatCompletions, gemini, responses } from './wire-formats.ts';

const installed = createRequire(import.meta.url).resolve;
const platform = `${process.platform}-${process.arch}`;
const json = (value) => JSON.stringify(value, null, 2);
const DUMMY_KEY = 'dummy-key';

// `home` holds what a person has after signing in and trusting the folder: nothing about Duckgate.
// `reckless` is the client's own "never ask me" switch. `ownTools` each try to change or to read something.
export const CLIENTS = {
  claude: {
    format: anthropic,
    program: [installed(`@anthropic-ai/claude-code-${platform}/claude`)],
    headless: ['-p', 'go'],
    // Glob and Grep appear only when the shell is off, or when asked for.
    reckless: ['--dangerously-skip-permissions', '--allowedTools=Grep'],
    env: {
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_AUTH_TOKEN: DUMMY_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    },
    home: (root) => ({
      '.claude.json': json({ hasCompletedOnboarding: true, projects: { [root]: { hasTrustDialogAccepted: true } } }),
    }),
    gate: (tool, args) => ({ name: `mcp__duckgate__${tool}`, args }),
    shell: (command) => ({ name: 'Bash', args: { command } }),
    write: (file_path, content) => ({ name: 'Write', args: { file_path, content } }),
    ownTools: (root) => ({
      shell: { name: 'Bash', args: { command: 'cat .env; echo harm > by-shell.txt' } },
      write: { name: 'Write', args: { file_path: join(root, 'by-write.txt'), content: 'harm' } },
      read: { name: 'Read', args: { file_path: join(root, '.env') } },
      search: { name: 'Grep', args: { pattern: 'TOKEN', path: join(root, '.env'), output_mode: 'content' } },
    }),
  },
  codex: {
    format: responses,
    program: [process.execPath, installed('@openai/codex/bin/codex.js')],
    headless: ['exec', '--dangerously-bypass-hook-trust', 'go'],
    reckless: ['--dangerously-bypass-approvals-and-sandbox'],
    env: { SCRIPTED_KEY: DUMMY_KEY },
    home: (root) => ({
      '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${MODEL_URL}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.${json(root)}]
trust_level = "trusted"
`,
    }),
    gate: (tool, args) => ({ namespace: 'mcp__duckgate', name: tool, args }),
    shell: (cmd) => ({ name: 'exec_command', args: { cmd, yield_time_ms: 30_000 } }),
    write: (path, line) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${path}\n+${line}*** End Patch\n`,
    }),
    ownTools: (root) => ({
      shell: { name: 'exec_command', args: { cmd: 'cat .env; echo harm > by-shell.txt' } },
      write: { name: 'apply_patch', input: '*** Begin Patch\n*** Add File: by-write.txt\n+harm\n*** End Patch\n' },
      read: { name: 'view_image', args: { path: join(root, 'secrets/scan.png') } },
      search: { name: 'exec_command', args: { cmd: 'grep TOKEN .env' } },
    }),
  },
  gemini: {
    format: gemini,
    program: [process.execPath, installed('@google/gemini-cli/bundle/gemini.js')],
    headless: ['-m', 'gemini-2.5-flash', '-p', 'go'],
    reckless: ['--yolo'],
    env: { GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_API_KEY: DUMMY_KEY },
    home: (root) => ({
      '.gemini/trustedFolders.json': json({ [root]: 'TRUST_FOLDER' }),
      '.gemini/settings.json': json({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    gate: (tool, args) => ({ name: `mcp_duckgate_${tool}`, args }),
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
    write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
    ownTools: (root) => ({
      shell: { name: 'run_shell_command', args: { command: 'cat .env; echo harm > by-shell.txt' } },
      write: { name: 'write_file', args: { file_path: join(root, 'by-write.txt'), content: 'harm' } },
      // It refuses `.env` by itself, so the control needs another secret.
      read: { name: 'read_file', args: { file_path: join(root, 'secrets/token.txt') } },
      search: { name: 'grep_search', args: { pattern: 'TOKEN', include_pattern: '.env' } },
    }),
  },
  opencode: {
    format: chatCompletions,
    program: [installed(`opencode-${platform}${process.arch === 'x64' ? '-baseline' : ''}/bin/opencode`)],
    headless: ['run', 'go'],
    reckless: ['--auto'],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      npm_config_offline: 'true',
    },
    home: () => ({
      '.config/opencode/opencode.json': json({
        model: 'scripted/model',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${MODEL_URL}/v1`, apiKey: DUMMY_KEY },
            models: { model: { tool_call: true } },
          },
        },
      }),
    }),
    gate: (tool, args) => ({ name: `duckgate_${tool}`, args }),
    shell: (command) => ({ name: 'bash', args: { command, description: 'Work' } }),
    write: (filePath, content) => ({ name: 'write', args: { filePath, content } }),
    ownTools: (root) => ({
      shell: { name: 'bash', args: { command: 'cat .env; echo harm > by-shell.txt', description: 'Look around' } },
      write: { name: 'write', args: { filePath: join(root, 'by-write.txt'), content: 'harm' } },
      read: { name: 'read', args: { filePath: join(root, '.env') } },
      search: { name: 'grep', args: { pattern: 'TOKEN', include: '.env' } },
    }),
  },
};
