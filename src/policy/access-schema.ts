import * as z from 'zod';
import { maskSecrets } from '../base/secrets.ts';
import { holdsSecret } from '../messages/access.ts';
import { notEnvName } from '../messages/secrets.ts';
import { isEnvName } from './env-files.ts';
import { commandPattern, complain, domains, envFile, list, ports } from './fields.ts';

/** Limits each list, so that the question can show all of a request. */
export const MOST_ITEMS = 20;

// Refuses a command that holds a secret, because what is given stays in the records as it was written.
const command = commandPattern.max(1000).check((context) => {
  if (maskSecrets(context.value) !== context.value) complain(context, holdsSecret);
});
const paths = list(z.string().min(1).max(1000));
const requestedEnvFile = envFile.check((context) => {
  if (!isEnvName(context.value.path)) complain(context, notEnvName);
});

/** Describes the arguments of `request_access`. Its paths are checked once they are spelled from the root. */
export const accessShape = {
  read_paths: paths.optional().describe('Files, folders or patterns to read. Commands see them too.'),
  write_paths: paths.optional().describe('Files, folders or patterns to change.'),
  commands: list(command).optional().describe('Exact words; a final * allows further words.'),
  domains: domains.optional().describe('Hosts for commands to reach, as host or host:port.'),
  ports: ports.optional().describe("Services on the person's localhost, for commands to reach."),
  publish_ports: ports.optional().describe("A job's ports, for the person to open."),
  env_files: list(requestedEnvFile).optional().describe('.env files for commands, even denied ones.'),
  toolchain_paths: paths
    .optional()
    .describe('Folders outside the project for commands to read, such as ~/.cache/tool.'),
};
