/** Maps paths to values, and knows what lies in each folder. Each node is the map of what is below it. */
export class PathMap<Value> {
  value: Value | undefined;
  private children: Map<string, PathMap<Value>> | undefined;

  get isEmpty(): boolean {
    return this.value === undefined && !this.children?.size;
  }

  /** Returns the node of a path that has a value, or lies on the way to one. */
  at(path: string): PathMap<Value> | undefined {
    return this.descend(path);
  }

  get(path: string): Value | undefined {
    return this.at(path)?.value;
  }

  /** Returns the values of the folders above `path` and of itself, outermost first. */
  along(path: string): Value[] {
    const values: Value[] = [];
    this.descend(path, values);
    return values;
  }

  namesIn(folder: string): string[] {
    return [...(this.at(folder)?.children?.keys() ?? [])];
  }

  set(path: string, value: Value): void {
    let node: PathMap<Value> = this;
    for (let start = 0, end = 0; end < path.length; start = end + 1) {
      end = endOfName(path, start);
      const name = path.slice(start, end);
      node.children ??= new Map();
      if (!node.children.has(name)) node.children.set(name, new PathMap());
      node = node.children.get(name) ?? node;
    }
    node.value = value;
  }

  /** Removes the value of `path`, and with `below` also all that lies in it. */
  delete(path: string, { below = false } = {}): void {
    if (path === '') {
      this.value = undefined;
      if (below) this.children = undefined;
      return;
    }
    const name = path.slice(0, endOfName(path, 0));
    const child = this.children?.get(name);
    child?.delete(path.slice(name.length + 1), { below });
    if (child?.isEmpty) this.children?.delete(name);
  }

  /** Returns all that is at or below `path`, parents first. */
  entries(path = ''): [path: string, value: Value][] {
    const found: [string, Value][] = [];
    this.at(path)?.walk((at, value) => found.push([at, value]), path);
    return found;
  }

  /** Visits all that it holds, parents first, and keeps no list. The paths start with `path`. */
  walk(visit: (path: string, value: Value) => unknown, path = ''): void {
    if (this.value !== undefined) visit(path, this.value);
    for (const [name, child] of this.children ?? []) child.walk(visit, path === '' ? name : `${path}/${name}`);
  }

  /** Goes down to `path`, and adds the values on the way. Most lookups end early, so the path is not split up front. */
  private descend(path: string, values?: Value[]): PathMap<Value> | undefined {
    let node: PathMap<Value> | undefined = this;
    for (let start = 0, end = 0; node && end < path.length; start = end + 1) {
      end = endOfName(path, start);
      node = node.children?.get(path.slice(start, end));
      if (node?.value !== undefined) values?.push(node.value);
    }
    return node;
  }
}

function endOfName(path: string, start: number): number {
  const slash = path.indexOf('/', start);
  return slash === -1 ? path.length : slash;
}
