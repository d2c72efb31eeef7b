import { renderUnicodeCompact } from 'uqr';
import { verbatim } from '../../base/text.ts';
import * as words from '../../messages/hub-commands.ts';
import { isLoopback } from '../../network/destination.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import * as members from '../../store/hub/members.ts';
import type { Invocation } from '../../terminal/command.ts';
import { table } from '../../terminal/style.ts';
import { checkedName, issueToken } from '../server/tokens.ts';
import { withDatabase } from './database.ts';

// A camera needs these, whatever the terminal's own colours are.
const WHITE_ON_BLACK = '\x1b[97;40m$&\x1b[0m';

interface Who {
  readonly person?: string;
  readonly machine?: string;
  readonly owner?: string;
  readonly reviewer?: readonly string[];
}

function memberOf({ person, machine }: Who): members.Member {
  if (person !== undefined && machine === undefined) return { kind: 'person', name: checkedName(person) };
  if (machine !== undefined && person === undefined) return { kind: 'machine', name: checkedName(machine) };
  throw words.personOrMachine();
}

const answerersOf = ({ owner, reviewers }: members.Machine) => (owner === null ? [] : [owner, ...reviewers]);

async function enrol(database: HubDatabase, { kind, name }: members.Member, { owner, reviewer = [] }: Who) {
  if (reviewer.length > 0 && owner === undefined) throw words.goTogether('--reviewer', '--owner');
  if (kind === 'person' && owner !== undefined) throw words.goTogether('--owner', '--machine');
  if (kind === 'person') return members.allowPerson(database, name);
  const reviewers = reviewer.map(checkedName);
  return members.saveMachine(database, { name, owner: owner === undefined ? null : checkedName(owner), reviewers });
}

/** The token follows a `#`, so it reaches no proxy and no log. */
function showLink(url: string, token: string, { say }: Invocation): void {
  const link = `${url}/#key=${token}`;
  const isLocal = isLoopback(new URL(url).hostname);
  if (!isLocal) process.stdout.write(`${renderUnicodeCompact(link, { border: 2 }).replace(/.+/g, WHITE_ON_BLACK)}\n`);
  say(isLocal ? words.openHere : words.scanOrOpen);
  say(verbatim(link));
}

export const token = withDatabase<Who>(async (database, invocation) => {
  const { options, language, say, json } = invocation;
  const member = memberOf(options);
  await enrol(database, member, options);
  const token = await issueToken(database, member);
  if (options.json) return json({ token });

  // In a pipe only the token goes on, so that `hub join` can read it.
  const served = await members.savedUrl(database);
  // A hub that listens on every address, with no --public-url, has none that a link could name.
  const url = served && !/\/\/(0\.0\.0\.0|\[::\]):/.test(served) ? served : undefined;
  if (member.kind === 'person' && url && process.stdout.isTTY) showLink(url, token, invocation);
  else say(verbatim(token));
  const machine = (await members.listMembers(database)).machines.find(({ name }) => name === member.name);
  const advice =
    member.kind === 'machine' && machine
      ? words.machineToken(member.name, answerersOf(machine), url ?? 'URL')
      : words.personToken(member.name);
  process.stderr.write(`${advice[language]}\n`);
});

export const allow = withDatabase(async (database, { args: [email = ''], say }) => {
  const name = checkedName(email);
  await members.allowPerson(database, name);
  say(words.allowed(name));
});

export const list = withDatabase(async (database, { options, language, say, json }) => {
  const { people, machines } = await members.listMembers(database);
  if (options.json) return json({ people, machines });
  const rows = [
    ...people.map((name) => [words.KINDS.person[language], name, '']),
    ...machines.map((each) => [
      words.KINDS.machine[language],
      each.name,
      words.answeredBy(answerersOf(each))[language],
    ]),
  ];
  say(rows.length === 0 ? words.noMembers : verbatim(table(rows)));
});

export const revoke = withDatabase<Who>(async (database, { options, say }) => {
  const member = memberOf(options);
  if (!(await members.revokeMember(database, member))) throw words.noSuchMember(member.name);
  say(words.revoked(member.name));
});
