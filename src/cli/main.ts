#!/usr/bin/env node

// Each face is loaded only when it is used: a client waits for this start, and a hook runs on every tool call.
const { runProgram } = await import('./program.ts');
await runProgram(process.argv);

export {};
