// Preloaded into a real Duckgate process: its wall clock is off by the milliseconds that a file holds.
import { readFileSync } from 'node:fs';

const { now } = Date;
Date.now = () => now() + Number(readFileSync(process.env.CLOCK_SHIFT_FILE, 'utf8'));
