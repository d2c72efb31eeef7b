import { COMMANDS } from '../catalog.ts';
import { runProgram } from '../program.ts';

await runProgram(process.argv, COMMANDS);
