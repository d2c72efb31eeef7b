import { useState } from 'preact/hooks';
import type { Text } from '../../base/text.ts';
import { wrongToken } from '../../messages/hub.ts';
import * as say from '../../messages/hub-page.ts';
import { post, reasonOf, setKey, takeKey, useLoaded } from '../../web/page/client.ts';
import { forgetKept } from '../../web/page/kept.ts';
import { Button, Empty, Notice } from '../../web/page/parts.tsx';
import { t } from '../../web/page/words.ts';

const STARTED = 'sign-in';

async function startSignIn(): Promise<void> {
  const { url, verifier } = await post('sign-in/start');
  sessionStorage.setItem(STARTED, JSON.stringify({ verifier, hash: location.hash }));
  location.assign(url);
}

/** If the provider has just sent this tab back, trades its code for a token. Gives what went wrong, if anything. */
export async function finishSignIn(): Promise<Text | undefined> {
  if (location.pathname === '/') return undefined;
  const { search } = location;
  const { verifier, hash = '' } = JSON.parse(sessionStorage.getItem(STARTED) ?? '{}');
  sessionStorage.removeItem(STARTED);
  history.replaceState(null, '', `/${hash}`);
  if (!verifier) return say.startedElsewhere;
  try {
    setKey((await post('sign-in/finish', { search, verifier })).token);
    return undefined;
  } catch (error) {
    return reasonOf(error);
  }
}

export function SignIn(props: Record<'problem' | 'refusal', Text | undefined>) {
  const provider = useLoaded<{ provider: string | null }>('sign-in').data?.provider;
  // A token that is still here has just been refused.
  const [problem, setProblem] = useState(() => (takeKey() ? (props.problem ?? props.refusal) : props.problem));

  function withToken(event: SubmitEvent) {
    event.preventDefault();
    const typed = String(new FormData(event.currentTarget as HTMLFormElement).get('token'));
    // A whole pairing link will do too.
    const token = /duckgate_[\w-]{43}/.exec(typed)?.[0];
    if (!token) return setProblem(wrongToken);
    setKey(token);
    location.reload();
  }

  return (
    <div class="sign-in">
      <Empty title={say.SIGN_IN.title} hint={provider ? say.SIGN_IN.either : say.SIGN_IN.byToken} />
      <Notice message={problem} />
      {provider && (
        <Button
          label={say.signInWith(provider)}
          class="primary"
          onClick={() => startSignIn().catch((error) => setProblem(reasonOf(error)))}
        />
      )}
      <form onSubmit={withToken}>
        <input
          name="token"
          type="password"
          required
          aria-label={t(say.SIGN_IN.token)}
          placeholder={t(say.SIGN_IN.token)}
        />
        <button type="submit">{t(say.SIGN_IN.useToken)}</button>
      </form>
    </div>
  );
}

export function Account({ person }: { person: string }) {
  const [problem, setProblem] = useState<Text>();

  async function signOut() {
    await post('sign-out');
    takeKey();
    // It holds unsent comments.
    forgetKept();
    location.replace('/');
  }

  return (
    <div class="sign-in">
      <Empty title={say.signedInAs(person)} hint={say.SIGN_IN.account} />
      <Notice message={problem} />
      <Button label={say.SIGN_IN.signOut} onClick={() => signOut().catch((error) => setProblem(reasonOf(error)))} />
    </div>
  );
}
