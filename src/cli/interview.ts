import { confirm, isCancel, multiselect, select } from '@clack/prompts';
import { Problem } from '../base/problem.ts';
import type { Language, Text } from '../base/text.ts';
import { CLIENT_NAMES, type ClientName } from '../clients/names.ts';
import { PROFILES } from '../clients/wiring.ts';
import { leftAsIs } from '../messages/cli.ts';
import { ASK, STAGE_HINTS } from '../messages/init.ts';
import { FIRST_STAGES, type FirstStage } from '../setup/policy-text.ts';

function answered<Value>(answer: Value): Exclude<Value, symbol> {
  if (isCancel(answer)) throw new Problem('cancelled', leftAsIs);
  return answer as Exclude<Value, symbol>;
}

export async function askStage(language: Language): Promise<FirstStage> {
  const options = FIRST_STAGES.map((name) => ({
    value: name,
    label: `${name.padEnd(8)} ${STAGE_HINTS[name][language]}`,
  }));
  return answered(await select({ message: ASK.stage[language], options, showInstructions: false }));
}

/** Each offer widens the policy, so Enter alone declines it. */
export async function askOffer(question: Text, language: Language): Promise<boolean> {
  const [active, inactive] = [ASK.yes[language], ASK.no[language]];
  return answered(await confirm({ message: question[language], active, inactive, initialValue: false }));
}

export async function askClients(language: Language): Promise<ClientName[]> {
  const options = CLIENT_NAMES.map((name) => ({ value: name, label: PROFILES[name].title }));
  return answered(
    await multiselect({ message: ASK.clients[language], options, required: false, showInstructions: false }),
  );
}
