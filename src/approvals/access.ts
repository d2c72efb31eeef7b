import { readFileSync } from 'node:fs';
import { sha256 } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';
import * as say from '../messages/access.ts';
import { type Access, partsOf, withAccess } from '../policy/access.ts';
import type { AuthContext } from '../policy/effects.ts';
import { pathDenial } from '../policy/judge-paths.ts';
import { namesIgnored } from '../policy/naming.ts';
import type { Policy } from '../policy/parse.ts';
import { patternSet } from '../policy/patterns.ts';
import { mayRead } from '../policy/visibility.ts';
import { sourceWithAccess } from '../policy/write-access.ts';
import { contentsOf } from '../project/contents.ts';
import { type Contents, concernsAbout } from '../project/lint.ts';
import { type Project, sameMeaning } from '../project/project.ts';
import { acceptedSource } from '../store/policies.ts';
import type { AccessTerms, Saving } from './give-access.ts';

/** Returns what `policy lint` would say afterwards, and does not say now. Errors come first. */
function newWarnings(project: Project, contents: Contents, before: Policy, after: Policy) {
  const known = new Set(concernsAbout(project, before, contents).map(({ text }) => text.en));
  return concernsAbout(project, after, contents)
    .filter(({ text }) => !known.has(text.en))
    .sort((a, b) => Number(b.isError ?? false) - Number(a.isError ?? false))
    .map(({ text }) => say.lintWarns(text));
}

/** Finds the ignored files that access would show, as lint knows only the usual names of secrets. */
function ignoredShown(auth: AuthContext, { paths }: Contents, { read_paths = [] }: Access) {
  const wanted = patternSet('allow', read_paths);
  const shown = paths.filter(
    ({ path, isFolder, ignored }) =>
      ignored &&
      namesIgnored(wanted, path, auth.ignoredAt?.(path) ?? path, isFolder) &&
      !mayRead(auth, path) &&
      !pathDenial(auth, auth.policy.accepted, 'read', { real: path, label: path, isFolder }),
  );
  return shown.length > 0 ? [say.riskIgnoredShown(shown.map(({ path }) => path))] : [];
}

/** Plans the saving, if the file means just what a person has accepted: saving must not accept anything else. */
async function savingOf({ policyFile, store }: Project, role: string, access: Access): Promise<Saving | undefined> {
  const { path } = policyFile;
  const bytes = readFileSync(path);
  const written = policyFile.valid();
  const accepted = acceptedSource(store, path);
  if (accepted === undefined || !sameMeaning(written, policyFile.parse(accepted))) return undefined;
  const source = sourceWithAccess(written, role, access);
  const next = source === undefined ? undefined : attempt(() => policyFile.parse(source));
  // The file's encoding may have no place for a name.
  const content = next && attempt(() => policyFile.contentFor(bytes, next.source));
  if (!next || !content) return undefined;
  const before = { file: sha256(bytes), accepted: sha256(accepted) };
  return { path, before, content: content.toString('base64'), source: next.source, data: next.data };
}

/** Returns what a question about access has besides the tool's own words, and what a yes to it entails. */
export async function accessOffer(project: Project, auth: AuthContext, access: Access) {
  const { policy, role } = auth.policy.accepted;
  const contents = await contentsOf(project);
  await project.ignored.lookUp([], { anew: true });
  const saving = await savingOf(project, role, access);
  const terms: AccessTerms = { task: auth.tasks[0]?.id ?? '', role, access, label: say.label(partsOf(access)), saving };
  return {
    warnings: [
      ...newWarnings(project, contents, policy, withAccess(policy, role, access)),
      ...ignoredShown(auth, contents, access),
    ],
    save: saving && say.saveInto(policy.file),
    terms,
  };
}
