import { listOf, sentences, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What a command may reach, in a question, and what it did not get to, in a reply.

interface Reach {
  readonly domains: readonly string[];
  readonly localPorts: readonly number[];
  readonly publishPorts: readonly number[];
}

/** All of them: a question must not hide one behind "and 3 more". */
const all = (items: readonly (string | number)[]) => someOf(items.map(String), items.length);

/** Nothing, if it reaches nothing. */
export function reachOf({ domains, localPorts }: Omit<Reach, 'publishPorts'>): Text | undefined {
  const ports = all(localPorts);
  const parts = [
    domains.length > 0 && all(domains),
    localPorts.length > 0 && text(`port ${ports.en} of your machine`, `このマシンのポート ${ports.ja}`),
  ];
  return parts.some(Boolean) ? listOf(parts) : undefined;
}

export const riskReaches = (reach: Text) =>
  text(
    `It can connect to ${reach.en}. It can send there what it sees, and what it does there cannot be undone.`,
    `${reach.ja} に接続できます。見えているものを送ることができ、接続先で行ったことは元に戻せません。`,
  );

export function riskPublishes(ports: readonly number[]): Text {
  const names = all(ports.map((port) => `localhost:${port}`));
  return text(
    `You can open it at ${names.en}. A page that it serves runs in your browser, outside the sandbox.`,
    `${names.ja} で開けるようになります。配信されるページは、サンドボックスの外、あなたのブラウザーで動きます。`,
  );
}

export function grantReaches(label: Text, reach: Reach): Text {
  const reached = reachOf(reach);
  const ports = all(reach.publishPorts);
  const extent = listOf([
    reached && text(`connections to ${reached.en}`, `${reached.ja} への接続`),
    reach.publishPorts.length > 0 &&
      text(`jobs that publish port ${ports.en}`, `ジョブによるポート ${ports.ja} の公開`),
  ]);
  return text(
    `${label.en}; with ${extent.en}, where nothing can be undone`,
    `${label.ja}。${extent.ja}を含みます（そこで行ったことは元に戻せません）`,
  );
}

export const connectionAllowed = text('Allowed.', '許可しました。');

const ADD_DOMAIN = text(
  "If one is needed, ask the person to add it to `domains`, of the shell_exec entry or of this command's rule.",
  '必要なら、shell_exec かこのコマンドのルールの `domains` に追加してもらってください。',
);

export function hostsRefused(destinations: readonly string[], advice = ADD_DOMAIN): Text {
  const names = someOf(destinations.map(visibleLine), 20);
  const refused = text(
    `I refused its connections to ${names.en}; a program may report that as error 403.`,
    `${names.ja} への接続は止めました（プログラムによっては 403 エラーと表示されます）。`,
  );
  return sentences(refused, advice);
}

export const notConnected = (destination: string, why: Text) =>
  sentences(
    text(`No connection to ${visibleLine(destination)}:`, `${visibleLine(destination)} には接続していません。`),
    why,
  );

export const tooManyHosts = (most: number) =>
  text(
    `It tried more than ${most} different hosts and ports. I refused the rest, and logged none of them.`,
    `接続先が ${most} か所を超えたため、それ以降はすべて止めました（ログにも残していません）。`,
  );

export const ownPort = (port: number) =>
  text(
    `Port ${port} is Duckgate's own, so it is never forwarded.`,
    `ポート ${port} は Duckgate 自身が使っているため、転送しません。`,
  );
