#!/usr/bin/env node
// The `duckgate` program. A client waits for `serve` to start, and runs `hook` before every tool call, so each
// of those is one bundle with its compiled code saved beside it. All else loads late, in chunks.
import { join } from 'node:path';
import { loadBundle } from './bundle.ts';

const [command = '', ...rest] = process.argv.slice(2);
const hasBundle = ['serve', 'hook'].includes(command) && !rest.includes('--help') && !rest.includes('-h');

// This file is built as CommonJS, which Node starts sooner than a module.
if (hasBundle) loadBundle(join(__dirname, `${command}.bundle`), require).run();
else void import('./entries/program.ts');

// A server lives long and holds little, yet the engine would let its heap grow to several times that. This comes
// after the saved code is loaded, as that only fits the flags that it was made with.
if (hasBundle && command === 'serve') {
  setTimeout(() => require('node:v8').setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=20'));
}
