/** Matches `file:line:column: severity: message [option]`, which gcc, clang and many other tools print. */
export const gccProblemMatcher = {
  pattern: {
    regexp: String.raw`^((?:[A-Za-z]:)?[^:]+):(\d+):(?:(\d+):)? (?:fatal )?(error|warning): (.*?)(?: \[(-W\S+)\])?$`,
    file: 1,
    line: 2,
    column: 3,
    severity: 4,
    message: 5,
    code: 6,
  },
};
