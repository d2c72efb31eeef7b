import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { STORE_FILE } from '../../src/store/store.ts';

/** Each test has a state folder of its own, so the only folder in it is its project's. */
export const storeFolder = ({ state }) => join(state, readdirSync(state)[0]);
export const storeFile = (home) => join(storeFolder(home), STORE_FILE);
export const copiesOf = (home) => join(storeFolder(home), 'copies');
