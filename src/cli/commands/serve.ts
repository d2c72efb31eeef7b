import { serveOverStdio } from '../../mcp/stdio.ts';
import { Problem } from '../../messages/problem.ts';
import { visibleBlock } from '../../messages/visible.ts';
import { gateFor } from '../../tools/index.ts';
import type { Handler } from '../command.ts';

export const serve: Handler = async ({ project, options, language }) => {
  const gate = gateFor(project, options);
  try {
    gate.seat.standing();
  } catch (error) {
    // The server starts all the same, and denies. This is for whoever reads the client's log.
    if (error instanceof Problem) process.stderr.write(`duckgate: ${visibleBlock(error.text[language])}\n`);
  }
  await serveOverStdio(gate);
  process.stdin.destroy();
};
