import { runProgram } from '../program.ts';
import { SERVE } from '../specs/serve.ts';

void runProgram(process.argv, SERVE);
