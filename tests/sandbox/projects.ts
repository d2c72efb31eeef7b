const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

export const NPM_PROJECT = {
  '.gitignore': 'node_modules\n',
  'package.json': json({
    name: 'sample',
    type: 'module',
    scripts: { test: 'vitest run', lint: 'biome lint .', format: 'biome format --write src' },
  }),
  'biome.json': json({ vcs: { enabled: true, clientKind: 'git', useIgnoreFile: true } }),
  'vitest.config.js': "export default { test: { include: ['checks/*.js'] } };\n",
  'src/sum.js': 'export const sum=(a,b)=>a+b\n',
  'scripts/planted.js': 'debugger;\n',
  'checks/sum.js': `import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { sum } from '../src/sum.js';

test('adds', () => expect(sum(1, 2)).toBe(3));
test('serves on its own loopback', async () => {
  const server = createServer((_, response) => response.end('up')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  expect(await (await fetch(\`http://127.0.0.1:\${server.address().port}\`)).text()).toBe('up');
  server.close();
});
`,
};

const workspacePackage = (name, more = {}) =>
  json({ name, version: '1.0.0', type: 'module', main: 'dist/index.js', ...more });
const build = 'rm -rf dist && cp -r src dist';

export const PNPM_WORKSPACE = {
  '.gitignore': 'node_modules\ndist\n',
  'package.json': json({ name: 'workspace', private: true }),
  'pnpm-workspace.yaml': 'packages: ["packages/*"]\n',
  'packages/core/package.json': workspacePackage('core', { scripts: { build } }),
  'packages/core/src/index.js': 'export const half = 21;\n',
  'packages/app/package.json': workspacePackage('app', {
    dependencies: { core: 'workspace:*' },
    scripts: { build: `node src/index.js && ${build}`, test: 'node src/index.js' },
  }),
  'packages/app/src/index.js': "import { half } from 'core';\nconsole.log('the answer is ' + half * 2);\n",
};

export const PYTHON_PROJECT = {
  '.gitignore': '.venv\n__pycache__\n',
  'src/__init__.py': '',
  'src/shapes.py': 'def area(side):\n    return side * side\n',
  'tools/planted.py': 'print(len("a") is 1)\n',
  'test_shapes.py': `import sys, unittest
from src.shapes import area

class Shapes(unittest.TestCase):
    def test_area(self):
        self.assertEqual(area(3), 9)

    def test_runs_in_the_venv(self):
        self.assertNotEqual(sys.prefix, sys.base_prefix)
`,
};
