import { execFileSync } from 'node:child_process';

/** Tests drive the built program, so it must be as new as the source. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
