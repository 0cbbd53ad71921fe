// Mocha's usual report, with the totals also sent to the process that started the run.
const { reporters } = require('mocha');

module.exports = class extends reporters.Spec {
  done(failures, finish) {
    process.send({ passes: this.stats.passes, failures: this.stats.failures }, () => finish(failures));
  }
};
