import { Problem } from '../../base/problem.ts';
import { visibleBlock } from '../../base/visible.ts';
import { serveOverStdio } from '../../mcp/stdio.ts';
import type { Handler } from '../../terminal/command.ts';
import { gateFor } from '../../tools/index.ts';

export const serve: Handler = async ({ project, options, language }) => {
  const gate = gateFor(project, options);
  try {
    gate.session.auth();
  } catch (error) {
    // The server starts all the same, and denies. This is for whoever reads the client's log.
    if (error instanceof Problem) process.stderr.write(`duckgate: ${visibleBlock(error.text[language])}\n`);
  }
  await serveOverStdio(gate);
  process.stdin.destroy();
};
