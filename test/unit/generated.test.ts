import assert from 'node:assert/strict';
import { listGeneratedFiles } from '../../scripts/generate';

describe('generated files', () => {
  for (const { name, text, onDisk } of listGeneratedFiles()) {
    it(`${name} agrees with the schemas (npm run generate)`, () => assert.equal(onDisk, text));
  }
});
