import { statSync } from 'node:fs';
import { buildVsix, vsix } from './support/vsix';

buildVsix();
console.log(`Wrote ${vsix} (${(statSync(vsix).size / 1e6).toFixed(2)} MB)`);
