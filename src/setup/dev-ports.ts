import { childOf, nameOf, parentOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { isPort } from '../policy/domains.ts';
import { PYTHON_MANIFESTS } from '../toolchains/python.ts';
import { readJson } from '../toolchains/row.ts';

const MOST_PORTS = 4;
const SERVING_SCRIPT = /^(\w+:)?(dev|start|serve)(:\w+)?$/;
const PORT_IN_A_SCRIPT = /(?:--port[= ]|\s-p |\bPORT=)(\d{4,5})\b/;
const SERVER_SETTINGS = /^(vite|astro|nuxt|webpack)\.config\./;

const USUAL_PORTS: readonly [program: RegExp, port: number][] = [
  [/\b(vite|vitepress)(?! (build|preview))(\s|$)|\breact-router dev\b/, 5173],
  [/\b(next|nuxt|nuxi) dev\b|\b(react-scripts|nest|docusaurus) start\b/, 3000],
  [/\bastro dev\b/, 4321],
  [/\bng serve\b/, 4200],
  [/\bwebpack(-dev-server| serve)\b|\bvue-cli-service serve\b/, 8080],
];

function nodePorts(tree: ProjectTree, folder: string): number[] {
  const scripts = Object.entries(readJson(tree, childOf(folder, 'package.json')).scripts ?? {});
  const configured = () =>
    tree.files
      .filter((file) => parentOf(file) === folder && SERVER_SETTINGS.test(nameOf(file)))
      .flatMap((file) => /\bport: *(\d{4,5})\b/.exec(tree.read(file))?.[1] ?? []);
  return scripts
    .flatMap(([name, body]) => (SERVING_SCRIPT.test(name) ? String(body) : []))
    .flatMap((script) => {
      const usual = USUAL_PORTS.find(([program]) => program.test(script))?.[1];
      const port = PORT_IN_A_SCRIPT.exec(script)?.[1] ?? (usual && (configured()[0] ?? String(usual)));
      return port && isPort(port) ? Number(port) : [];
    });
}

function pythonPorts(tree: ProjectTree, folder: string): number[] {
  const manifests = PYTHON_MANIFESTS.map((name) => tree.read(childOf(folder, name))).join('\n');
  const requires = (names: string) => new RegExp(`(^|["'])(${names})(?![\\w-])`, 'im').test(manifests);
  if (tree.has(childOf(folder, 'manage.py')) || requires('fastapi')) return [8000];
  return requires('flask') ? [5000] : [];
}

/** The ports that the project's development servers listen on. */
export function findDevPorts(tree: ProjectTree, packages: readonly string[]): number[] {
  const ports = packages.flatMap((folder) => [...nodePorts(tree, folder), ...pythonPorts(tree, folder)]);
  return [...new Set(ports)].slice(0, MOST_PORTS);
}
