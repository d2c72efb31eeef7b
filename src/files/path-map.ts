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
    for (const name of namesOf(path)) {
      node.children ??= new Map();
      const child = node.children.get(name) ?? new PathMap();
      node.children.set(name, child);
      node = child;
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
    const [name = '', ...rest] = namesOf(path);
    const child = this.children?.get(name);
    child?.delete(rest.join('/'), { below });
    if (child?.isEmpty) this.children?.delete(name);
  }

  /** Returns all that is at or below `path`, parents first. */
  entries(path = ''): [path: string, value: Value][] {
    const found: [string, Value][] = [];
    const visit = (node: PathMap<Value>, at: string) => {
      if (node.value !== undefined) found.push([at, node.value]);
      for (const [name, child] of node.children ?? []) visit(child, at === '' ? name : `${at}/${name}`);
    };
    const top = this.at(path);
    if (top) visit(top, path);
    return found;
  }

  /** Goes down to `path`, and adds the values on the way. Most lookups end early, so the path is not split up front. */
  private descend(path: string, values?: Value[]): PathMap<Value> | undefined {
    let node: PathMap<Value> | undefined = this;
    for (let start = 0, end = 0; node && end < path.length; start = end + 1) {
      end = path.includes('/', start) ? path.indexOf('/', start) : path.length;
      node = node.children?.get(path.slice(start, end));
      if (node?.value !== undefined) values?.push(node.value);
    }
    return node;
  }
}

const namesOf = (path: string) => (path === '' ? [] : path.split('/'));
