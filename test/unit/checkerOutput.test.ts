import assert from 'node:assert/strict';
import path from 'node:path';
import { outputFormatSchema } from '../../src/config/checkerSchema';
import { parseOutput } from '../../src/diagnostics/checkers/outputFormats';

const cwd = path.resolve('/project');

function listProblems(format, stdout: string) {
  return parseOutput(outputFormatSchema.parse(format), { stdout, stderr: '', exitCode: 1, cwd }).problems.map(
    ({ file, range: { start }, severity, code, message }) =>
      [
        file && path.relative(cwd, file).replaceAll('\\', '/'),
        start.line + 1,
        start.character + 1,
        severity,
        code,
        message,
      ].join('|'),
  );
}

describe("a checker's output", () => {
  it('is matched as gcc prints it, with colors and CRLF', () => {
    const output = 'a.c:3:5: \x1b[35mwarning:\x1b[m unused [-Wunused]\r\nb c.h:7: fatal error: gone\r\nld: failed\r\n';
    assert.deepEqual(listProblems({ problemMatcher: '$gcc' }, output), [
      'a.c|3|5|2|-Wunused|unused',
      'b c.h|7|1|1||gone',
    ]);
  });

  it('is matched by a multiline pattern that loops', () => {
    const pattern = [
      { regexp: '^(\\S.*)$', file: 1 },
      { regexp: '^ +(\\d+,\\d+) (.*)$', location: 1, message: 2, loop: true },
    ];
    const problemMatcher = { pattern, severity: 'warning', fileLocation: ['relative', '${workspaceFolder}/src'] };
    assert.deepEqual(listProblems({ problemMatcher }, 'banner\na.js\n 1,2 one\n 3,4 two\nb.js\n 5,6 three\n'), [
      'src/a.js|1|2|2||one',
      'src/a.js|3|4|2||two',
      'src/b.js|5|6|2||three',
    ]);
  });

  it('is read as SARIF, with base URIs, default levels and suppressions', () => {
    const locate = (artifactLocation) => [{ physicalLocation: { artifactLocation, region: { startLine: 2 } } }];
    const run = {
      tool: { driver: { rules: [{ id: 'R1', defaultConfiguration: { level: 'error' } }] } },
      originalUriBaseIds: { SRC: { uri: 'src/' } },
      artifacts: [{ location: { uri: 'indexed.c' } }],
      results: [
        { ruleId: 'R1', message: { text: 'one' }, locations: locate({ uri: 'a%20b.c', uriBaseId: 'SRC' }) },
        { ruleId: 'R2', message: { text: 'two' }, locations: locate({ index: 0 }) },
        { level: 'error', message: { text: 'three' } },
        { message: { text: 'suppressed' }, suppressions: [{ kind: 'inSource' }] },
        { message: { text: 'passed' }, kind: 'pass' },
      ],
    };
    assert.deepEqual(listProblems('sarif', JSON.stringify({ runs: [run] })), [
      'src/a b.c|2|1|1|R1|one',
      'indexed.c|2|1|2|R2|two',
      '|1|1|1||three',
    ]);
  });
});
