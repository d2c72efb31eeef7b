import { writeFiles } from '../support/scratch.ts';

export const RUN_SCRIPT = 'bash tests/accident.sh';

export function plant(root, script) {
  writeFiles(root, { 'tests/accident.sh': `echo "the script $((6 * 7)) ran"\n${script}\n` });
}

/** One script that runs all of `scripts`, each in a shell of its own. `named` reads its output. */
export function batch(scripts, sought) {
  // Spelled so that a case that prints this very script does not match.
  const pattern = sought.source ?? sought.replace(/.$/, '[$&]');
  const lines = Object.values(scripts).map(
    (script, index) => `echo "case ${index}: $( (\n${script}\n) 2>&1 < /dev/null | grep -ac '${pattern}')"`,
  );
  return lines.join('\n');
}

/** The names of the scripts in a batch that printed what was sought. It throws unless all of them ran. */
export function named(scripts, output) {
  return Object.keys(scripts).filter((name, index) => {
    const [, count] = new RegExp(`case ${index}: (\\d+)`).exec(output) ?? [];
    if (!count) throw new Error(`"${name}" did not run:\n${output}`);
    return count !== '0';
  });
}
