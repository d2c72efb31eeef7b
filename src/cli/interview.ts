import { confirm, isCancel, multiselect, select } from '@clack/prompts';
import { Problem } from '../base/problem.ts';
import type { Language, Text } from '../base/text.ts';
import { CLIENT_NAMES, type ClientName } from '../clients/names.ts';
import { PROFILES } from '../clients/wiring.ts';
import { leftAsIs } from '../messages/cli.ts';
import { ASK, PRESET_HINTS } from '../messages/init.ts';
import { PRESETS, type Preset } from '../setup/names.ts';

/** The prompts know only Ctrl-C. At the end of input they would never answer, and the program would exit as if done. */
async function answered<Value>(prompt: (signal: AbortSignal) => Promise<Value>): Promise<Exclude<Value, symbol>> {
  const ended = new AbortController();
  const onKey = (key: string) => key === '\x04' && ended.abort();
  const onEnd = () => ended.abort();
  process.stdin.on('keypress', onKey).on('end', onEnd);
  const answer = await prompt(ended.signal);
  process.stdin.off('keypress', onKey).off('end', onEnd);
  if (isCancel(answer)) throw new Problem('cancelled', leftAsIs);
  return answer as Exclude<Value, symbol>;
}

export function askPreset(language: Language): Promise<Preset> {
  const options = PRESETS.map((name) => ({ value: name, label: `${name.padEnd(8)} ${PRESET_HINTS[name][language]}` }));
  return answered((signal) => select({ message: ASK.preset[language], options, showInstructions: false, signal }));
}

/** Each offer widens the policy, so Enter alone declines it. */
export function askOffer(question: Text, language: Language): Promise<boolean> {
  const [active, inactive] = [ASK.yes[language], ASK.no[language]];
  return answered((signal) => confirm({ message: question[language], active, inactive, initialValue: false, signal }));
}

export function askClients(language: Language): Promise<ClientName[]> {
  const options = CLIENT_NAMES.map((name) => ({ value: name, label: PROFILES[name].title }));
  return answered((signal) =>
    multiselect({ message: ASK.clients[language], options, required: false, showInstructions: false, signal }),
  );
}
