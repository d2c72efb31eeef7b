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

interface Contact {
  /** When its gate was last heard from, in ISO 8601. */
  readonly heard: string | null;
  /** Its gate is in touch. Otherwise it may have ended on its machine. */
  readonly current: boolean;
}

/** `serial` is the hub's own. */
export type Listed = Heading & Contact & Pick<HubRequestRow, 'serial' | 'machine'>;

type Row = Pick<HubRequestRow, 'serial' | 'machine' | 'heading'> & Record<'heard' | 'until', number | null>;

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

export const isoTime = (time: number | null) => (time === null ? null : new Date(time).toISOString());

export const contactOf = ({ heard, until }: Row): Contact => ({
  heard: isoTime(heard),
  current: (until ?? 0) > Date.now(),
});

export const listed = (row: Row): Listed => ({
  ...JSON.parse(row.heading),
  ...contactOf(row),
  serial: row.serial,
  machine: row.machine,
});
