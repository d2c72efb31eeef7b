import { render } from 'preact';
import { replaceToken } from '../../messages/hub-page.ts';
import { rememberKey, takeKeyFromAddress } from '../../web/page/client.ts';
import { keepFocusInPlace } from '../../web/page/focus.ts';
import { browserLanguage } from '../../web/page/words.ts';
import { App } from './app.tsx';
import { finishSignIn } from './sign-in.tsx';

// Anyone can send a link, and it must not sign this browser out, or in as someone else, unasked.
const mayReplace = () => confirm(replaceToken[browserLanguage()]);

rememberKey();
takeKeyFromAddress(mayReplace);
keepFocusInPlace();
// Opening a pairing link in the same tab changes only the fragment.
addEventListener('hashchange', () => takeKeyFromAddress(mayReplace) && location.reload());
render(<App signInProblem={await finishSignIn()} />, document.body);
