#!/usr/bin/env node

// Each face is loaded only when it is used: a client waits for this start, and a hook runs on every tool call.
if (process.argv[2] === 'hook' && !process.argv.includes('--help') && !process.argv.includes('-h')) {
  const { runHook } = await import('../clients/hook.ts');
  process.exitCode = await runHook(process.argv.slice(3));
} else {
  const { runProgram } = await import('./program.ts');
  await runProgram(process.argv);
}

export {};
