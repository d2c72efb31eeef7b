import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { takeBerth } from '../../src/working-copy/spares.ts';
import { WorkingCopy } from '../../src/working-copy/working-copy.ts';
import { scratch } from '../support/scratch.ts';

const denying = (name) => ({
  ...{ key: name, wholeProject: true, envFiles: [], denied: (path) => path === name },
  ...{ readable: () => true, alsoShown: () => false, mayHold: () => true },
});

test("a job's round of following does not undo a change of the rules that is ahead of it", async () => {
  const berth = takeBerth(scratch(), undefined, () => false);
  const copy = new WorkingCopy(scratch({ a: '', b: '' }), berth, undefined, denying('a'));
  onTestFinished(() => copy.close());
  await copy.follow();
  await Promise.all([copy.follow(denying('b')), copy.follow()]);
  expect(['a', 'b'].filter((name) => existsSync(join(copy.files, name)))).toEqual(['a']);
});
