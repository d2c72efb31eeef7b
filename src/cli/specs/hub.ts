import { text } from '../../base/text.ts';
import type { Commands, OptionSpecs } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

const DATABASE: OptionSpecs = {
  '--database <url>': text(
    'PostgreSQL, or DUCKGATE_HUB_DATABASE (default: SQLite in the state folder)',
    'PostgreSQL の URL。DUCKGATE_HUB_DATABASE でも指定可（既定：状態フォルダーの SQLite）',
  ),
};
const WHO: OptionSpecs = {
  '--person <name>': text('someone who answers', '回答する人'),
  '--machine <name>': text('a machine that asks', '確認を送るマシン'),
};

export const HUB: Commands = {
  hub: {
    help: text(
      'one inbox for every project and machine',
      'すべてのプロジェクトとマシンの確認を 1 つの受信箱にまとめる',
    ),
  },
  'hub serve': {
    help: text("serve the hub's page and API", 'ハブのページと API を公開する'),
    options: {
      '--port <number>': text('0 takes any free one (default: 8470)', '0 なら空いているポートを使う（既定：8470）'),
      '--listen <host>': text('where to listen (default: 127.0.0.1)', '待ち受けるアドレス（既定：127.0.0.1）'),
      '--public-url <url>': text('the address that people and machines use', '人とマシンが接続に使うアドレス'),
      '--tls-cert <file>': text('a certificate chain, in PEM', '証明書チェーン（PEM）'),
      '--tls-key <file>': text('its private key', 'その秘密鍵'),
      '--oidc-issuer <url>': text(
        'an OpenID Connect provider to sign in with',
        'サインインに使う OpenID Connect プロバイダー',
      ),
      '--oidc-client <id>': text(
        "the hub's client id there; any secret goes in DUCKGATE_OIDC_SECRET",
        'そのプロバイダーでのクライアント ID（シークレットは DUCKGATE_OIDC_SECRET で指定）',
      ),
      ...DATABASE,
      ...JSON_OPTION,
    },
    examples: [
      'hub serve',
      'hub serve --public-url https://hub.example.com --database postgres://hub@db.example.com/hub',
    ],
    load: async () => (await import('../../hub/commands/serve.ts')).serve,
  },
  'hub token': {
    help: text('make a token for a person or a machine', '人またはマシンのトークンを作る'),
    options: {
      ...WHO,
      '--owner <name>': text('only this person answers for the machine', 'このマシンの確認に答えられる人を限定する'),
      '--reviewer <name>': {
        ...text('someone who answers besides the owner', 'オーナーのほかに答えられる人'),
        repeats: true,
      },
      '--label <text>': text('tells this token apart in `hub list`', '`hub list` でトークンを見分けるためのラベル'),
      ...DATABASE,
      ...JSON_OPTION,
    },
    examples: ['hub token --person me --label phone', 'hub token --machine laptop --owner me'],
    load: async () => (await import('../../hub/commands/members.ts')).token,
  },
  'hub allow <email>': {
    help: text('let a person sign in with OpenID Connect', 'OpenID Connect でサインインできる人を追加する'),
    options: {
      '--account <id>': text(
        "the provider's account for this name, as a refused sign-in shows it",
        'この名前でサインインするアカウント（サインインできなかったときに表示されます）',
      ),
      ...DATABASE,
    },
    load: async () => (await import('../../hub/commands/members.ts')).allow,
  },
  'hub list': {
    help: text("show the hub's people, machines and tokens", 'ハブに登録された人、マシン、トークンを表示する'),
    options: { ...DATABASE, ...JSON_OPTION },
    load: async () => (await import('../../hub/commands/members.ts')).list,
  },
  'hub revoke': {
    help: text(
      'shut a person, a machine or one token out, at once',
      '人やマシンの登録、またはトークン 1 つをすぐに取り消す',
    ),
    options: {
      ...WHO,
      '--token <id>': text('one token, by its id in `hub list`', '取り消すトークンの ID（`hub list` で確認）'),
      ...DATABASE,
    },
    load: async () => (await import('../../hub/commands/members.ts')).revoke,
  },
  'hub join <url>': {
    help: text(
      'connect this machine to a hub; its token comes on standard input',
      'このマシンをハブに参加させる（トークンは標準入力で渡す）',
    ),
    examples: ['hub join https://hub.example.com < token.txt'],
    load: async () => (await import('../../hub/commands/join.ts')).join,
  },
  'hub leave': {
    help: text('disconnect this machine from its hub', 'このマシンをハブから外す'),
    load: async () => (await import('../../hub/commands/join.ts')).leave,
  },
};
