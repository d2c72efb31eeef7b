import { render } from 'preact';
import { App } from './app.tsx';
import { takeKeyFromAddress } from './client.ts';
import { keepFocusInPlace } from './focus.ts';

takeKeyFromAddress();
keepFocusInPlace();
// Pasting a new link into the same tab changes only the fragment.
addEventListener('hashchange', () => takeKeyFromAddress() && location.reload());
render(<App />, document.body);
