import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { CLI, env, startDuckgate } from './servers.mjs';

/** In the page: resolves with the time of day once `selector` is there and a frame has been drawn. */
export function drawn(selector) {
  return new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { childList: true, subtree: true });
    look();
  });
}

/** Calls `measure` with a project's page in the system's Chromium, and with an agent in another process. */
export async function withPage(cwd, measure) {
  const cleanUps = [];
  try {
    const server = spawn(process.execPath, [CLI, 'up', '--port', '0', '--json'], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(server, 'exit');
    cleanUps.push(() => server.kill() && exited);
    const [line] = await once(createInterface(server.stdout), 'line');

    const agent = await startDuckgate(cwd);
    cleanUps.push(agent.stop);

    const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
    const browser = await chromium.launch({ executablePath });
    cleanUps.push(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(JSON.parse(line).inbox_url);
    await page.locator('.empty').waitFor();
    await measure(page, agent);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
