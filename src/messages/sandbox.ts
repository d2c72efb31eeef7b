import { sentences, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

const IN_USE = {
  copy: text(
    'Commands run in bubblewrap, on a working copy of the project.',
    'コマンドは bubblewrap の中で、プロジェクトの作業コピーの上で動きます。',
  ),
  srt: text(
    'Commands run in sandbox-runtime, on a working copy of the project.',
    'コマンドは sandbox-runtime の中で、プロジェクトの作業コピーの上で動きます。',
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

export const runtimeFailed = (reason: Text | undefined) =>
  sentences(
    text(
      'sandbox-runtime is installed, but its trial run failed.',
      'sandbox-runtime は入っていますが、試しに動かしたところ失敗しました。',
    ),
    reason,
    text(
      'It cannot start inside another sandbox, so check that your client does not confine Duckgate.',
      'ほかのサンドボックスの中では起動できないため、クライアントが Duckgate をサンドボックス内で動かしていないか確認してください。',
    ),
  );

export const getLinux = text(
  'To get a sandbox, run Duckgate on Linux (WSL 2 on Windows) with bubblewrap installed.',
  'サンドボックスを使うには、bubblewrap を入れた Linux（Windows なら WSL 2）で Duckgate を動かしてください。',
);

export const switchedOffByVariable = text(
  'DUCKGATE_SANDBOX=none switches the sandbox off. To get one, unset it; Linux needs bubblewrap: `sudo apt-get install bubblewrap`.',
  'DUCKGATE_SANDBOX=none のため、サンドボックスを使っていません。使うには、この変数を外してください。Linux では bubblewrap が必要です: `sudo apt-get install bubblewrap`',
);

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
      'To get a sandbox, let bubblewrap make user namespaces (sysctl user.max_user_namespaces, or in Docker `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`). If this machine is a throwaway anyway, set `sandbox: off` in the policy.',
      'サンドボックスを使うには、bubblewrap がユーザー名前空間を作れるようにしてください（sysctl の user.max_user_namespaces や、Docker の `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`）。もともと使い捨ての環境なら、ポリシーに `sandbox: off` と書けます。',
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

export const filledTheDisk = (home: string) =>
  text(
    `The disk has lost half of its free room, and the agent's files take that much, so I stopped it. Its draft is kept, and so is its HOME, ${home}. Free some room.`,
    `ディスクの空きが半分になり、エージェントのファイルがそれと同じ量を使っているため、停止しました。下書きと HOME（${home}）は残っています。空きを作ってください。`,
  );

export function wroteTooMuch(megabytes: number): Text {
  return text(
    `The command wrote more than ${megabytes} MB, so I stopped it and kept nothing. DUCKGATE_LAYER_MB sets this limit, up to half of the free disk.`,
    `コマンドの書き込みが ${megabytes} MB を超えたため、止めて何も反映していません。上限は DUCKGATE_LAYER_MB で変えられます（空き容量の半分まで）。`,
  );
}

export function tooManyProcesses(limit: number): Text {
  return text(
    `The command reached ${limit} processes and threads, so I stopped it. Run less at once, or ask the person to raise max_processes.`,
    `コマンドのプロセスとスレッドが ${limit} 個に達したため、止めました。同時に動かす数を減らすか、max_processes を増やしてもらってください。`,
  );
}

export function tooMuchMemory(megabytes: number): Text {
  return text(
    `The command used more than ${megabytes} MB of memory, so I stopped it. Run less at once, or ask the person to raise max_memory.`,
    `コマンドのメモリ使用量が ${megabytes} MB を超えたため、止めました。同時に動かす数を減らすか、max_memory を増やしてもらってください。`,
  );
}

export function noFilter(processor: string): Text {
  return text(
    `There is no system call filter for ${processor} processors, so commands run without one.`,
    `${processor} のプロセッサー向けのシステムコールフィルターがないため、コマンドはフィルターなしで動きます。`,
  );
}

export function needsBubblewrap(keys: readonly string[], sandboxed: boolean): Text {
  const [en, ja] = [keys.join(', '), keys.join('、')];
  return sentences(
    sandboxed
      ? text(`sandbox-runtime cannot provide ${en}.`, `sandbox-runtime では ${ja} を使えません。`)
      : text(`Without a sandbox I cannot provide ${en}.`, `サンドボックスなしでは ${ja} を使えません。`),
    text(
      'Leave that out of the call or the policy, or run Duckgate on Linux with bubblewrap.',
      '呼び出しやポリシーから外すか、bubblewrap のある Linux で Duckgate を動かしてください。',
    ),
  );
}

export function folderHidden(path: string): Text {
  const shown = visibleLine(path);
  return text(
    `Commands cannot see ${shown}, so none can start there. Add it to read_paths, or pick another cwd.`,
    `${shown} はコマンドから見えないため、そこでは実行できません。read_paths に加えるか、別の cwd を選んでください。`,
  );
}
