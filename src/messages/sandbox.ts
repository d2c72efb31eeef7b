import { sentences, type Text, text } from './text.ts';
import { visibleLine } from './visible.ts';

const IN_USE = {
  overlay: text(
    'Commands run in bubblewrap, on an overlay of the project.',
    'コマンドは bubblewrap の中で、プロジェクトに重ねた使い捨ての層の上で動きます。',
  ),
  copy: text(
    'Commands run in bubblewrap, on a copy of the project.',
    'コマンドは bubblewrap の中で、プロジェクトのコピーの上で動きます。',
  ),
  srt: text(
    'Commands run in sandbox-runtime, on a copy of the project.',
    'コマンドは sandbox-runtime の中で、プロジェクトのコピーの上で動きます。',
  ),
  none: text('No sandbox works here.', 'この環境では、使えるサンドボックスが見つかりませんでした。'),
};

export const backendInUse = (backend: keyof typeof IN_USE): Text => IN_USE[backend];

export const getBubblewrap = text(
  'To get a sandbox, install bubblewrap: `sudo apt-get install bubblewrap` (or the same with dnf or pacman).',
  'サンドボックスを使うには、bubblewrap を入れてください: `sudo apt-get install bubblewrap`（dnf や pacman でも同じ名前です）。',
);

export const getRuntime = text(
  'To get a sandbox, install Duckgate again with its optional dependency @anthropic-ai/sandbox-runtime (`--include=optional`).',
  'サンドボックスを使うには、オプションの依存 @anthropic-ai/sandbox-runtime を含めて（`--include=optional`）Duckgate を入れ直してください。',
);

export const getLinux = text(
  'To get a sandbox, run Duckgate on Linux (WSL 2 on Windows) with bubblewrap installed.',
  'サンドボックスを使うには、bubblewrap を入れた Linux（Windows なら WSL 2）で Duckgate を動かしてください。',
);

export function chosenByVariable(value: string): Text {
  const setting = `DUCKGATE_SANDBOX=${visibleLine(value)}`;
  return text(
    `${setting} picks no sandbox. To get one, unset it (or use overlay, copy or srt); Linux needs bubblewrap: \`sudo apt-get install bubblewrap\`.`,
    `${setting} のため、サンドボックスを使っていません。使うには、この変数を外すか overlay・copy・srt のどれかにしてください。Linux では bubblewrap が必要です: \`sudo apt-get install bubblewrap\``,
  );
}

export function allowInAppArmor(bwrap: string): Text {
  const profile = `profile bwrap ${bwrap} flags=(unconfined) { userns, }`;
  const command = `echo 'abi <abi/4.0>, ${profile}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`;
  return text(
    `AppArmor keeps bubblewrap from making user namespaces (Ubuntu 24.04 and later). To get a sandbox, allow it: \`${command}\``,
    `AppArmor が bubblewrap のユーザー名前空間を止めています（Ubuntu 24.04 以降）。サンドボックスを使うには、次のコマンドで許可してください: \`${command}\``,
  );
}

export function allowNamespaces(reason: Text | undefined): Text {
  return sentences(
    reason,
    text(
      'To get a sandbox, let bubblewrap make user namespaces (sysctl user.max_user_namespaces, or the container’s seccomp profile). If this machine is a throwaway anyway, set `sandbox: off` in the policy.',
      'サンドボックスを使うには、bubblewrap がユーザー名前空間を作れるようにしてください（sysctl の user.max_user_namespaces や、コンテナの seccomp 設定）。もともと使い捨ての環境なら、ポリシーに `sandbox: off` と書けます。',
    ),
  );
}

export function oldBubblewrap(version: string): Text {
  return text(
    `bubblewrap ${version} is older than 0.12, which closed a way out through symlinks. Please update it when you can.`,
    `bubblewrap ${version} は、シンボリックリンク経由の抜け道が直った 0.12 より古い版です。できれば更新してください。`,
  );
}

export function otherNodeInside(outside: string, inside: string): Text {
  const [yours, theirs] = [visibleLine(outside), visibleLine(inside)];
  return text(
    `Your node is ${yours}, but commands find ${theirs || 'none'}. Add its installation to toolchain_paths.`,
    `お使いの node は ${yours} ですが、コマンドからは${theirs ? ` ${theirs} が見えています` : '見つかりません'}。インストール先を toolchain_paths に加えてください。`,
  );
}

export function programMissing(name: string): Text {
  return text(
    `I could not find ${name} on PATH. Please install it.`,
    `PATH に ${name} が見つかりません。インストールをお願いします。`,
  );
}

export function didNotStart(cause: string): Text {
  const shown = visibleLine(cause);
  return text(
    `The command could not be started (${shown}). \`duckgate doctor\` checks the sandbox.`,
    `コマンドを起動できませんでした（${shown}）。\`duckgate doctor\` でサンドボックスを確認できます。`,
  );
}

export function ignoreRulesUnreadable(cause: string): Text {
  const shown = visibleLine(cause);
  return text(
    `git could not tell me which files it ignores (${shown}). Please check that \`git status\` works here.`,
    `git が無視するファイルを調べられませんでした（${shown}）。ここで \`git status\` が動くか確かめてみてください。`,
  );
}

export function nameNotText(folder: string): Text {
  const shown = visibleLine(folder);
  return text(
    `The command made a file in ${shown} whose name is not UTF-8, so I kept nothing. Please use another name.`,
    `コマンドが ${shown} に UTF-8 でない名前のファイルを作ったため、何も反映していません。別の名前にしてください。`,
  );
}
