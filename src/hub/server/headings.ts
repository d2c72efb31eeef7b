import { maskSecrets } from '../../base/secrets.ts';
import { compose, type Text } from '../../base/text.ts';
import type { HubRequestRow } from '../../store/hub/requests.ts';
import { referenceOf, type SentRequest } from '../protocol.ts';

const LONGEST_SUMMARY = 300;

/** What a list shows of a request. It is all that the history keeps, so its summary is masked. */
interface Heading extends Pick<SentRequest, 'id' | 'project' | 'role' | 'agent' | 'tool' | 'expires'> {
  /** `ID.SERIAL`, as its machine names it. */
  readonly request: string;
  readonly summary: Text;
  readonly draft?: string;
}

/** `serial` is the hub's own. */
export type Listed = Heading & Pick<HubRequestRow, 'serial' | 'machine'>;

function shortened(summary: string): string {
  // Masked before it is cut: half a token would no longer be recognised.
  const masked = maskSecrets(summary.slice(0, 50 * LONGEST_SUMMARY));
  return masked.length > LONGEST_SUMMARY ? `${masked.slice(0, LONGEST_SUMMARY)}…` : masked;
}

export function headingOf(sent: SentRequest): string {
  const { id, project, role, agent, tool, expires, question } = sent;
  const summary = compose((language) => shortened(question.summary[language]));
  const heading = { id, request: referenceOf(sent), project, role, agent, tool, expires, summary };
  return JSON.stringify({ ...heading, draft: question.review?.draft } satisfies Heading);
}

export const listed = ({
  serial,
  machine,
  heading,
}: Pick<HubRequestRow, 'serial' | 'machine' | 'heading'>): Listed => ({
  ...JSON.parse(heading),
  serial,
  machine,
});
