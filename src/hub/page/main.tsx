import { render } from 'preact';
import { rememberKey, takeKeyFromAddress } from '../../web/page/client.ts';
import { keepFocusInPlace } from '../../web/page/focus.ts';
import { App } from './app.tsx';
import { finishSignIn } from './sign-in.tsx';

rememberKey();
takeKeyFromAddress();
keepFocusInPlace();
// Opening a pairing link in the same tab changes only the fragment.
addEventListener('hashchange', () => takeKeyFromAddress() && location.reload());
render(<App signInProblem={await finishSignIn()} />, document.body);
