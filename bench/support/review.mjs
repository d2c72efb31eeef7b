import { reportAlone, summarise } from './measure.mjs';
import { drawn, withPage } from './page.mjs';
import { makeProject, writeFile } from './servers.mjs';

const FILES = 500;

/** Sixty lines, three of which hold `word`. Each makes a hunk. */
const source = (word) =>
  Array.from(
    { length: 60 },
    (_, line) => `export const v${line} = ${line % 20 === 5 ? word : 'same'}(${line}, 'x');\n`,
  ).join('');

/** From going to the inbox until a waiting review has its whole tree, its first diffs and its buttons on screen. */
export async function measureReview() {
  const root = makeProject({ mode: 'draft', mostFiles: FILES });
  const paths = Array.from({ length: FILES }, (_, index) => `src/part${Math.floor(index / 20)}/file${index}.ts`);
  for (const path of paths) writeFile(root, path, source('before'));
  await withPage(root, async (page, agent) => {
    await page.evaluate(() => location.assign('#tasks'));
    for (const path of paths) await agent.call('fs_write', { path, content: source('after'), purpose: 'Measure' });
    const submitted = agent.call('submit', { summary: 'Measure' });
    await page.evaluate(drawn, 'nav .count');
    const times = [];
    for (let round = 0; round < 7; round++) {
      await page.evaluate(() => location.assign('#tasks'));
      await page.evaluate(drawn, 'main > .page');
      const shown = page.evaluate(drawn, '.request:has(.primary) .drafted .line');
      const start = await page.evaluate(() => {
        location.assign('#inbox');
        return Date.now();
      });
      times.push((await shown) - start);
    }
    reportAlone(`A review of ${FILES} files opens`, summarise(times), { goal: 500 });
    await page.getByRole('button', { name: 'Apply all' }).click();
    await submitted;
  });
}
