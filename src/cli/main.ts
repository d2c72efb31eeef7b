#!/usr/bin/env node
// The `duckgate` program runs one bundle, whose compiled code is saved beside it. A client waits for `serve` to start,
// and runs `hook` before every tool call, so each of those has a smaller bundle of its own.
import { join } from 'node:path';
import { loadBundle } from './bundle.ts';

const [command = '', ...rest] = process.argv.slice(2);
const hasOwnBundle = ['serve', 'hook'].includes(command) && !rest.includes('--help') && !rest.includes('-h');
const bundle = hasOwnBundle ? command : 'program';

// This file is built as CommonJS, which Node starts sooner than a module.
loadBundle(join(__dirname, `${bundle}.bundle`), require).run();

// A server lives long and holds little, yet the engine would let its heap grow to several times that. This comes
// after the saved code is loaded, as that only fits the flags that it was made with.
if (bundle === 'serve') {
  setTimeout(() => require('node:v8').setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=20'));
}
