import { equal } from 'node:assert';
import { countDucks } from '../src/ducks.js';

equal(countDucks([{ parents: 2, ducklings: 5 }]), 7);
console.log('ok: all 7 ducks are counted');
