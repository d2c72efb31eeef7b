import { runHook } from '../../clients/hook.ts';

void runHook(process.argv.slice(3)).then((status) => {
  process.exitCode = status;
});
