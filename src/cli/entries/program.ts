import { COMMANDS } from '../catalog.ts';
import { runProgram } from '../program.ts';

void runProgram(process.argv, COMMANDS);
