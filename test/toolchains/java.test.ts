import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { runCase } from '../support/cases';
import { createTemporaryDirectory } from '../support/projects';
import { getJavaEnvironment, getJavaPrefix } from '../support/tools';

const classes = `
-- src/app/Lens.java --
package app;

public class Lens {}
-- src/app/Main.java --
package app;

public class Main { Lens lens = new Lens(); }
`;

describe('Java on jdtls', function () {
  this.timeout(300_000);

  it('names the moved file of a renamed class, follows changes on disk, and writes nothing into the project', () =>
    runCase(
      `
> refactor {"operation":"rename","filePath":"src/app/Lens.java","symbol":"Lens","newName":"ZoomLens"}
= ^Renamed Lens to ZoomLens, moving src/app/Lens.java to src/app/ZoomLens.java, editing 1 file: src/app/Main.java\\nClean:
$ sed -i 's/{}/{ ZoomLens(int factor) {} }/' src/app/ZoomLens.java
> check {}
= ^src/app/Main.java:3:\\d+ error The constructor
$ git checkout -q . && rm src/app/ZoomLens.java
> check {}
= ^Clean:
> edit {"edits":[{"filePath":"src/app/Zoom.java","content":"package app; class Zoom {}"},{"filePath":"src/app/Main.java","oldText":"{ Lens","newText":"{ Zoom zoom; Lens"}],"dryRun":true}
! ^New problems:(?![^]*Unverified:)
$ git status --short --ignored
! \\S
${classes}`,
      { server: 'jdtls' },
    ));

  it('checks across two source roots, whichever is opened first', () =>
    runCase(
      `
> lsp {"operation":"documentSymbol","filePath":"test/app/LensTest.java"}
> edit {"edits":[{"filePath":"test/app/LensTest.java","oldText":"{}","newText":"{ Object lens = new Lens(); }"}]}
= ^Clean:
> edit {"edits":[{"filePath":"src/app/Lens.java","oldText":"{}","newText":"{ Lens(int factor) {} }"}]}
> check {}
= ^src/app/Main.java:3:
= ^test/app/LensTest.java:3:
-- test/app/LensTest.java --
package app;

class LensTest {}
${classes}`,
      { server: 'jdtls' },
    ));

  it('writes no metadata into a Maven project, and reports a break in it', () =>
    runCase(
      `
> lsp {"operation":"documentSymbol","filePath":"src/main/java/app/Lens.java"}
> edit {"edits":[{"filePath":"src/main/java/app/Lens.java","oldText":"{}","newText":"{ Lens(int factor) {} }"}]}
= ^src/main/java/app/Main.java:3:\\d+ error
$ git status --short --ignored
= ^ M src/main/java/app/Lens.java
! ^[?!]
-- pom.xml --
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId><artifactId>demo</artifactId><version>1</version>
</project>
${classes.replaceAll('src/', 'src/main/java/')}`,
      {
        server: 'jdtls',
        entry: { initializationOptions: { settings: { java: { import: { maven: { offline: { enabled: true } } } } } } },
      },
    ));

  it('runs from the layout of the Java extension, on an Eclipse project', async () => {
    const directory = createTemporaryDirectory('extension');
    mkdirSync(path.join(directory, 'jre'));
    symlinkSync(path.join(getJavaPrefix(), 'libexec', 'jdtls'), path.join(directory, 'server'));
    symlinkSync(path.join(getJavaPrefix(), 'lib', 'jvm'), path.join(directory, 'jre', '25'));
    const editor = {
      inspectSetting: () => undefined,
      findExtension: (id) => (id === 'redhat.java' ? { directory } : undefined),
    };
    const env = { JAVA_TOOL_OPTIONS: getJavaEnvironment().JAVA_TOOL_OPTIONS };
    await runCase(
      `
# Unlike an edit, a query waits until the server has started.
> lsp {"operation":"documentSymbol","filePath":"src/app/Lens.java"}
> edit {"edits":[{"filePath":"src/app/Lens.java","oldText":"{}","newText":"{ Lens(int factor) {} }"}]}
= ^src/app/Main.java:3:\\d+ error
$ git status --short --ignored
= ^ M src/app/Lens.java\\n$
! ^[?!]
-- .project --
<projectDescription><name>demo</name><natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>
-- .classpath --
<classpath>
  <classpathentry kind="src" path="src"/>
  <classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>
  <classpathentry kind="output" path="bin"/>
</classpath>
${classes}`,
      { editor, servers: { jdtls: { env, diagnosticWaitTimeout: 60_000, requestTimeout: 120_000 } } },
    ).finally(() => rmSync(directory, { recursive: true }));
  });
});
