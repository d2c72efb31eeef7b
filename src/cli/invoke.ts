import { localeLanguage } from '../base/locale.ts';
import { errorCode, errorMessage, Problem } from '../base/problem.ts';
import { visibleBlock } from '../base/visible.ts';
import { openHubChannel } from '../hub/link/channel.ts';
import { crashed } from '../messages/cli.ts';
import { Project } from '../project/project.ts';
import type { CommandSpec, CommonOptions, Handler, Invocation } from '../terminal/command.ts';

/** JSON leaves direction marks and some controls as they are, and it is often read in a terminal. */
const jsonLine = (value: unknown) =>
  JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** Runs one command, and turns whatever it throws into plain words and an exit status. */
export async function invoke(
  handler: Handler<never>,
  args: Invocation['args'],
  options: CommonOptions,
  hub?: CommandSpec['hub'],
): Promise<void> {
  process.stdout.on('error', (error) => {
    // `duckgate log | head` is no fault.
    if (errorCode(error) !== 'EPIPE') process.exitCode = 1;
  });
  let project: Project | undefined;
  let closeHubChannel: (() => Promise<void>) | undefined;
  try {
    project = new Project(options);
    const language = project.language();
    if (hub === 'before') await openHubChannel(project)();
    if (hub === 'during') closeHubChannel = openHubChannel(project);
    const status = await (handler as Handler)({
      args,
      options,
      project,
      language,
      say: (message) =>
        void (options.json ? process.stderr : process.stdout).write(`${visibleBlock(message[language])}\n`),
      json: (value) => void process.stdout.write(`${jsonLine(value)}\n`),
    });
    process.exitCode = status ?? 0;
  } catch (error) {
    const message = error instanceof Problem ? error.text : crashed(errorMessage(error));
    process.stderr.write(`${visibleBlock(message[project?.language() ?? options.lang ?? localeLanguage()])}\n`);
    process.exitCode = 1;
  } finally {
    await closeHubChannel?.();
    project?.close();
  }
}
