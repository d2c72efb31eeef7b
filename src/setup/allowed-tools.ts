import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { LANGUAGES, type Language, type Text } from '../base/text.ts';
import { statOrNothing } from '../files/paths.ts';
import { replaceFile } from '../files/replace.ts';
import * as say from '../messages/allowed-tools.ts';
import { fileFault } from '../messages/files.ts';
import { describePolicy } from '../policy/describe.ts';
import { ALLOWED_TOOLS_FILE as PAGE } from '../policy/names.ts';
import type { Policy } from '../policy/parse.ts';
import type { Project } from '../project/project.ts';

const markFor = (language: Language) => `<!-- Written by Duckgate (${language}). Edits here are lost. -->`;

export interface AllowedToolsPage {
  /** `foreign` is a page that a person wrote. */
  readonly state: 'current' | 'stale' | 'foreign';
  write(): void;
}

function readPage(path: string): string | undefined {
  // A cloned project could point either of them at any file of the machine.
  if ([dirname(path), path].some((each) => statOrNothing(each)?.isSymbolicLink())) {
    throw new Problem('page_linked', say.pageIsLinked(PAGE));
  }
  try {
    // git may have checked it out with other line endings.
    return statOrNothing(path) && readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  } catch (error) {
    throw fileFault(PAGE, error);
  }
}

function writePage(path: string, content: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, content);
  } catch (error) {
    throw fileFault(PAGE, error);
  }
}

/** How ai/allowed-tools.md stands against `policy`. */
export function allowedToolsPage(project: Project, policy: Policy): AllowedToolsPage {
  const path = join(project.root, PAGE);
  const found = readPage(path);
  const writtenIn = LANGUAGES.find((language) => found?.includes(markFor(language)));
  // Where the policy names no language the page keeps its own, so a check does not depend on who runs it.
  const language = policy.data.language ?? writtenIn ?? project.language();
  const content = `${markFor(language)}\n\n${describePolicy(policy)[language]}`;
  const isForeign = Boolean(found?.trim()) && !writtenIn;
  return {
    state: found === content ? 'current' : isForeign ? 'foreign' : 'stale',
    write: () => writePage(path, content),
  };
}

/** Follows a change of the policy that has been made already, so it never throws: it returns what to tell the person. */
export function refreshAllowedTools(project: Project, policy: Policy): Text {
  try {
    const page = allowedToolsPage(project, policy);
    if (page.state === 'foreign') return say.pageIsForeign(PAGE);
    if (page.state === 'current') return say.pageCurrent(PAGE);
    page.write();
    return say.pageWritten(PAGE);
  } catch (error) {
    if (error instanceof Problem) return error.text;
    throw error;
  }
}
