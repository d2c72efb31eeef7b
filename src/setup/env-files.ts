import { nameOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { type EnvFile, isEnvName } from '../policy/env-files.ts';
import { parseEnv } from '../secrets/env-text.ts';
import { isPlainName } from './names.ts';

const MOST_FILES = 40;
const SETTING =
  /^((APP_|SERVER_|DB_|DATABASE_|POSTGRES_|PG|REDIS_)?PORT|(NODE|APP|RAILS|RACK|FLASK)_ENV|LOG_LEVEL|TZ)$/;

/** The project's `.env` files, tracked or not, each with those of its keys that are never secret. */
export function findEnvFiles(tree: ProjectTree, templates: readonly string[]): EnvFile[] {
  return [...tree.files, ...tree.ignoredFiles]
    .filter((path) => isEnvName(path) && nameOf(path).startsWith('.env') && isPlainName(path))
    .filter((path) => !templates.includes(nameOf(path)))
    .sort((a, b) => a.length - b.length)
    .slice(0, MOST_FILES)
    .map((path) => {
      const parsed = parseEnv(tree.read(path));
      const keys = typeof parsed === 'number' ? [] : parsed.map(({ key }) => key);
      return { path, reveal: keys.filter((key) => SETTING.test(key)) };
    });
}
