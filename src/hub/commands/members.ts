import { renderUnicodeCompact } from 'uqr';
import { sha256 } from '../../base/ids.ts';
import { verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as words from '../../messages/hub-commands.ts';
import { isLoopback } from '../../network/destination.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import * as members from '../../store/hub/members.ts';
import type { Invocation } from '../../terminal/command.ts';
import { table } from '../../terminal/style.ts';
import { isoTime } from '../server/headings.ts';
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

export const token = withDatabase<Who & { label?: string }>(async (database, invocation) => {
  const { options, language, say, json } = invocation;
  const member = memberOf(options);
  const label = options.label === undefined ? undefined : checkedName(options.label);
  await enrol(database, member, options);
  const token = await issueToken(database, { ...member, label });
  const id = members.tokenId(sha256(token));
  if (options.json) return json({ token, id });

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
  process.stderr.write(`${advice[language]}\n${words.revokeWith(id)[language]}\n`);
});

export const allow = withDatabase<{ account?: string }>(async (database, { args: [email = ''], options, say }) => {
  const [name, { account }] = [checkedName(email), options];
  if (account !== undefined && !/^https?:\/\/[^\s#]+#./.test(account)) throw words.badAccount();
  const holder = account && (await members.findPerson(database, 'account', account))?.name;
  if (holder && holder !== name) throw words.accountTaken(holder);
  await members.allowPerson(database, name, account);
  say(words.allowed(name));
});

const tokenJson = ({ hash, created, used, expires, ...token }: members.Token) => ({
  id: members.tokenId(hash),
  ...token,
  created: isoTime(created),
  used: isoTime(used),
  expires: isoTime(expires),
});

export const list = withDatabase(async (database, { options, language, say, json }) => {
  const { people, machines, tokens } = await members.listMembers(database);
  const accounts = people.filter(({ account }) => account !== null);
  if (options.json)
    return json({ people: people.map(({ name }) => name), machines, accounts, tokens: tokens.map(tokenJson) });
  const rowsOf = (kind: members.Member['kind'], name: string, note: string) => [
    [words.KINDS[kind][language], name, note],
    ...tokens
      .filter((token) => token.kind === kind && token.name === name)
      .map((token) => [
        `  ${words.KINDS.token[language]}`,
        members.tokenId(token.hash),
        words.tokenFacts(token)[language],
      ]),
  ];
  const rows = [
    ...people.flatMap(({ name, account }) => rowsOf('person', name, visibleLine(account ?? ''))),
    ...machines.flatMap((each) => rowsOf('machine', each.name, words.answeredBy(answerersOf(each))[language])),
  ];
  say(rows.length === 0 ? words.noMembers : verbatim(table(rows)));
});

export const revoke = withDatabase<Who & { token?: string }>(async (database, { options, say }) => {
  const { person, machine, token: id } = options;
  if ([person, machine, id].filter((given) => given !== undefined).length !== 1) throw words.oneToRevoke();
  // The token itself will do too, as when one has leaked.
  const what =
    id === undefined ? memberOf(options) : { id: id.startsWith('duckgate_') ? members.tokenId(sha256(id)) : id };
  const member = await members.revoke(database, what);
  if (!member) throw words.noSuchMember('id' in what ? what.id : what.name);
  say('id' in what ? words.tokenRevoked(what.id, member.name) : words.revoked(member.name));
});
