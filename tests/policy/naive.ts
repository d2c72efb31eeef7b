// A second path matcher and a second `decide`, written from the manual: slow, plain, and sharing no code with the real ones.

function withoutBraces(pattern) {
  const group = /\{([^{}]*)\}/.exec(pattern);
  if (!group) return [pattern];
  const [before, after] = [pattern.slice(0, group.index), pattern.slice(group.index + group[0].length)];
  return group[1].split(',').flatMap((choice) => withoutBraces(before + choice + after));
}

function nameFits([first, ...glob], name) {
  if (first === undefined) return name.length === 0;
  if (first === '*') return nameFits(glob, name) || (name.length > 0 && nameFits([first, ...glob], name.slice(1)));
  return name.length > 0 && (first === '?' || first === name[0]) && nameFits(glob, name.slice(1));
}

function pathFits([first, ...globs], names) {
  if (first === undefined) return names.length === 0;
  if (first !== '**') return names.length > 0 && nameFits([...first], [...names[0]]) && pathFits(globs, names.slice(1));
  // At the end it stands for one name or more; elsewhere also for none.
  if (globs.length === 0) return names.length > 0;
  return pathFits(globs, names) || (names.length > 0 && pathFits([first, ...globs], names.slice(1)));
}

/** Whether `pattern` covers the file at `path`. */
export function covers(style, pattern, path) {
  const plain = (text) => (style === 'deny' ? text.toLowerCase() : text).normalize('NFC');
  const names = plain(path).split('/');
  const folders = names.map((_, index) => names.slice(0, index)).slice(1);
  return withoutBraces(plain(pattern)).some((single) => {
    const globs = single.split('/').filter(Boolean);
    if (style === 'deny' && !single.slice(0, -1).includes('/')) globs.unshift('**');
    const canNameFolder = style === 'deny' || single.endsWith('/') || !/[*?]/.test(globs.at(-1));
    return pathFits(globs, names) || (canNameFolder && folders.some((folder) => pathFits(globs, folder)));
  });
}

const anyCovers = (style, patterns, path) => (patterns ?? []).some((pattern) => covers(style, pattern, path));

function onPath(policy, mode, { kind, path, asked = path }) {
  const entries = policy.allowed_tools.filter(({ name }) => name === `fs_${kind}`);
  const denying = policy.allowed_tools.filter(({ name }) => name === 'fs_read' || name === `fs_${kind}`);
  for (const spelling of [path, asked]) {
    const names = spelling.toLowerCase().split('/');
    if (names.includes('.git') || (kind === 'write' && names.includes('duckgate.yaml'))) return ['deny'];
    for (const { deny_paths, except_paths } of [policy, ...denying]) {
      if (anyCovers('deny', deny_paths, spelling) && !anyCovers('deny', except_paths, spelling)) return ['deny'];
    }
  }
  const allowing = entries.filter(({ paths }) => anyCovers('allow', paths, path));
  return allowing.length === 0 ? ['deny'] : allowing.map(({ ask }) => asking(mode, ask, kind === 'write'));
}

function onGit(policy, mode, { operation }) {
  const entries = policy.allowed_tools.filter(({ name }) => name === 'git');
  const allowing = entries.filter(({ allowed_operations }) => allowed_operations.includes(operation));
  if (allowing.length === 0 || entries.some(({ deny_operations }) => deny_operations.includes(operation)))
    return ['deny'];
  return allowing.map(({ ask }) => asking(mode, ask, operation !== 'status'));
}

function onCommand(policy, mode, { words }) {
  const entries = policy.allowed_tools.filter(({ name }) => name === 'shell_exec');
  if (entries.some(({ deny_commands }) => deny_commands.includes(words[0]))) return ['deny'];
  const line = words.join(' ');
  const fits = (rule) => (rule.endsWith(' *') ? `${line} `.startsWith(rule.slice(0, -1)) : rule === line);
  const allowing = entries.filter(({ allowed_commands }) => allowed_commands.some(fits));
  return allowing.length === 0 ? ['deny'] : allowing.map(({ ask }) => asking(mode, ask, true));
}

const shellValues = (policy, key) => policy.allowed_tools.flatMap((entry) => entry[key] ?? []);

function onConnect(policy, _mode, { host, port, planned }) {
  const labels = host.split('.');
  const names = [host, ...labels.slice(1).map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))];
  const spellings = names.flatMap((name) => [`${name}:${port}`, ...(port === 80 || port === 443 ? [name] : [])]);
  const lists = [shellValues(policy, 'domains'), planned];
  return [lists.every((list) => spellings.some((spelling) => list.includes(spelling))) ? 'allow' : 'deny'];
}

function onPort(policy, _mode, { direction, port }) {
  return [shellValues(policy, `${direction}_ports`).includes(port) ? 'allow' : 'deny'];
}

function asking(mode, ask, risky) {
  if (mode === 'strict' || ask === 'always') return 'ask';
  return mode === 'standard' && risky && ask !== 'never' ? 'ask' : 'allow';
}

export function naiveDecide(policy, mode, deeds) {
  const judges = { read: onPath, write: onPath, git: onGit, command: onCommand, connect: onConnect, port: onPort };
  const verdicts = deeds.flatMap((deed) => judges[deed.kind](policy, mode, deed));
  return ['deny', 'ask', 'allow'].find((verdict) => verdicts.includes(verdict)) ?? 'deny';
}
