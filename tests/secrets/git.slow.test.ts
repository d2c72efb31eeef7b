import { expect, test } from 'vitest';
import { daily } from '../drafts/daily.ts';
import { noSandbox } from '../sandbox/gated.ts';

test.skipIf(noSandbox())('git in a draft neither commits a generated file nor shows the real one', async () => {
  const { agent, ...home } = await daily({ files: { '.env.test': 'KEY=CANARY\n' } });
  await home.person('git switch -qc work; echo KEY=CANARY > .env.local');
  await home.setPolicy(home.read('duckgate.yaml').replace(/^( *)env_files:/m, '$&\n$1  - .env.local'));
  const committed = await agent.run('echo more >> src/a.js; git add -A; git commit -qm More; git ls-files; cat .env.*');
  expect([committed.status, committed.text.match(/KEY=standin/g)?.length], committed.text).toEqual(['done', 2]);
  const kept = await agent.run('git grep standin HEAD; git log -p --all | grep -c CANAR[Y]; git stash -uq; cat .env.*');
  expect(kept.text).toMatch(/Output:\n0\nKEY=standin\w+\nKEY=standin\w+\n$/);
  await agent.land({ despite_checks: true });
  expect(await home.person('git show --format= --name-only; cat .env.*')).toBe('src/a.js\nKEY=CANARY\nKEY=CANARY\n');
});
