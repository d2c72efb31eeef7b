// Turns help texts, JSON Schemas and JSON values into flat facts, so that "nothing has gone" is a test of subsets.

const isMapping = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Every field of a value, and its type unless it is null. The items of a list share one path. */
export function fieldsOf(path, value) {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return [`${path}: list`, ...value.flatMap((item) => fieldsOf(`${path}[]`, item))];
  if (!isMapping(value)) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (inner === undefined) return [];
    return [`${path}.${key}`, ...fieldsOf(`${path}.${key}`, inner)];
  });
}

/** Every key, type and choice that a schema accepts. Also the keys that it requires. */
export function acceptedBy(path, schema, root = schema) {
  if (schema.$ref) {
    const steps = schema.$ref.split('/').slice(1);
    const target = steps.reduce((node, step) => node[step], root);
    return acceptedBy(path, target, root);
  }
  const { properties = {}, required = [], items, additionalProperties } = schema;
  const variants = schema.oneOf ?? schema.anyOf ?? [];
  const choices = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  // Variants are told apart by their constant, such as an entry's `name`.
  const tagOf = (variant) => Object.values(variant.properties ?? {}).find((key) => key.const !== undefined)?.const;
  return [
    ...[schema.type ?? []].flat().map((type) => `${path}: ${type === 'string' && choices.length ? 'choice' : type}`),
    ...choices.map((choice) => `${path} = ${choice}`),
    ...variants.flatMap((variant) => acceptedBy(tagOf(variant) ? `${path}(${tagOf(variant)})` : path, variant, root)),
    ...(isMapping(items) ? acceptedBy(`${path}[]`, items, root) : []),
    ...(isMapping(additionalProperties) ? acceptedBy(`${path}.*`, additionalProperties, root) : []),
    ...Object.entries(properties).flatMap(([key, inner]) => acceptedBy(`${path}.${key}`, inner, root)),
    ...required.map((key) => `${path} requires ${key}`),
  ];
}

/** The entries under one heading of a help text, each as its term and its description. */
export function helpSection(help, heading) {
  const [, body = ''] = new RegExp(`^${heading}:\\n((?: .*\\n)*)`, 'm').exec(help) ?? [];
  const entries = body.replace(/\n {3,}/g, '  ').split('\n');
  return entries.filter(Boolean).map((entry) => {
    const [term, ...description] = entry.trim().split(/ {2,}/);
    return { term, description: description.join(' ') };
  });
}

/** A command's arguments by position, and each form of each flag with its choices. */
export function usageOf(command, help) {
  const [usage] = help.split('\n');
  const positions = (usage.match(/[<[][^>\]]+[>\]]/g) ?? []).filter((word) => !/^\[(options|command)\]$/.test(word));
  const flags = helpSection(help, 'Options').flatMap(({ term, description }) => {
    const value = /<.*>/.test(term) ? ` VALUE${term.includes('...') ? 'S' : ''}` : '';
    const choices = JSON.parse(`[${/\(choices: ([^)]*)\)/.exec(description)?.[1] ?? ''}]`);
    return term
      .match(/(?<!\S)--?[\w-]+/g)
      .flatMap((flag) => (choices.length ? choices.map((choice) => ` ${choice}`) : [value]).map((tail) => flag + tail));
  });
  return [
    `${command}: command`,
    ...positions.map((_, index) => `${command} takes argument ${index + 1}`),
    ...positions.flatMap((word, index) => (word.startsWith('<') ? `${command} requires argument ${index + 1}` : [])),
    ...flags.map((flag) => `${command} ${flag}`),
  ];
}

/** What would break a caller of the released program: a fact that has gone, or a new demand in an old place. */
export function breaches(released, today) {
  const [before, now] = [new Set(released), new Set(today)];
  const isNewDemand = (fact) => {
    const [place, demand] = fact.split(' requires ');
    return demand !== undefined && !before.has(fact) && released.some((old) => old.startsWith(`${place}: `));
  };
  return [
    ...released.filter((fact) => !now.has(fact) && !fact.includes(' requires ')).map((fact) => `gone: ${fact}`),
    ...[...now].filter(isNewDemand).map((fact) => `new: ${fact}`),
  ];
}
