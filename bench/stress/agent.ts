// One session. Only it changes its own files, so it knows exactly which errors they contain and can verify every
// result.
import type { Session } from '../../src/session/session';
import type { ToolName } from '../../src/tools/definitions';
import { runTool } from '../../src/tools/registry';
import type { ToolResult } from '../../src/base/result';
import { afterEdit, beforeEdit } from '../../src/tools/externalEdits';
import type { Random } from '../random';
import type { Statistics } from './statistics';
import {
  CALL_BUDGET_MS,
  EDIT_BUDGET_MS,
  languages,
  readOnlyFile,
  sharedFiles,
  type Language,
  type Fixture,
} from './fixture';

/** A budget covers the wait for servers. This is for the rest of a call, on a machine that 16 sessions keep busy. */
const GRACE_MS = 2000;

/** In an edit's new text, these make the write meet a full disk, or another program's change. */
export const FULL_DISK = 'meetsFullDisk';
export const CONCURRENT_WRITE = 'meetsConcurrentWrite';

export class Agent {
  readonly lifetime = new AbortController().signal;
  /** The lines that it was told it had added to the shared files. */
  readonly sharedLines: string[] = [];
  private readonly session: Session;
  private readonly delivered = new Set<string>();
  private nameCount = 0;

  constructor(
    private readonly name: string,
    private readonly fixture: Fixture,
    private readonly random: Random,
    private readonly statistics: Statistics,
  ) {
    this.session = fixture.sessions.open({ id: name, agent: name, view: random.pick(['editor', 'disk'] as const) });
  }

  async makeRandomCall(): Promise<void> {
    const language = this.random.pick(Object.keys(languages) as Language[]);
    const file = `${this.name}/main.${language}`;
    const percentile = this.random.nextInteger(100);
    if (percentile < 40) await this.edit(file, this.generateText(file, language));
    else if (percentile < 50) await this.editWithOwnTool(file, this.generateText(file, language));
    else if (percentile < 55) await this.edit(file, this.generateText(file, language), this.createTimedAbortSignal());
    else if (percentile < 60) await this.dryRun(file, language);
    else if (percentile < 72)
      await this.check(this.random.nextInteger(5) === 0 ? this.createTimedAbortSignal() : this.lifetime);
    else if (percentile < 87)
      await this.call('lsp', {
        operation: this.random.pick(['findReferences', 'hover']),
        symbol: 'anchor',
        filePath: file,
      });
    else if (percentile < 94) await this.addSharedLine();
    else await this.editWithWriteFault(file);
  }

  /** With healthy servers, every remaining error must have been reported by now. */
  async verifyDelivery(): Promise<void> {
    let result: ToolResult | undefined;
    for (let attempt = 0; attempt < 20; attempt++) {
      result = await this.check(this.lifetime);
      if (result?.verdict?.new.length === 0 && result.verdict.unverified.length === 0) break;
    }
    const lost = this.listAllErrors().filter((error) => !this.delivered.has(error));
    this.statistics.require(
      lost.length === 0,
      'problem lost',
      `${this.name} was never told of ${lost}. Its last check:\n${result?.text}`,
    );
  }

  private createUniqueName(prefix: string): string {
    return `${prefix}_${this.name}_${++this.nameCount}_`;
  }

  private createTimedAbortSignal(): AbortSignal {
    const cancel = new AbortController();
    setTimeout(() => cancel.abort(), this.random.nextInteger(30));
    return cancel.signal;
  }

  /** Adds an error or a note, or takes a line away. Files stay short, so that every problem fits in a result. */
  private generateText(file: string, language: Language): string {
    const { header, error, note } = languages[language];
    const lines = this.fixture
      .read(file)!
      .slice(header.length)
      .split(/(?<=\n)/)
      .filter(Boolean);
    if (lines.length > this.random.nextInteger(3)) lines.splice(this.random.nextInteger(lines.length), 1);
    else
      lines.splice(
        this.random.nextInteger(lines.length + 1),
        0,
        this.random.nextInteger(3) ? error(this.createUniqueName('bad')) : note(this.createUniqueName('note')),
      );
    return header + lines.join('');
  }

  private listErrors(file: string): string[] {
    return this.fixture.read(file)!.match(/bad_\w+/g) ?? [];
  }

  private listAllErrors(): string[] {
    return Object.keys(languages).flatMap((language) => this.listErrors(`${this.name}/main.${language}`));
  }

  private async edit(filePath: string, newText: string, signal = this.lifetime): Promise<void> {
    const oldText = this.fixture.read(filePath)!;
    const result = await this.call('edit', { edits: [{ filePath, oldText, newText }] }, signal);
    const allowed = result === undefined ? [oldText, newText] : [newText];
    this.statistics.require(
      allowed.includes(this.fixture.read(filePath)!),
      'edit half applied or lost',
      `${filePath}: ${result?.text}`,
    );
    if (result) this.verifyCleanResult(result, filePath);
  }

  private async editWithOwnTool(file: string, text: string): Promise<void> {
    await this.runTimed('beforeEdit', EDIT_BUDGET_MS, () =>
      beforeEdit(this.session, [file], { signal: this.lifetime }),
    );
    this.fixture.write(file, text);
    const result = await this.runTimed('afterEdit', EDIT_BUDGET_MS, () =>
      afterEdit(this.session, [file], { signal: this.lifetime }),
    );
    this.recordResult(result);
    this.verifyCleanResult(result, file);
  }

  private async dryRun(filePath: string, language: Language): Promise<void> {
    const oldText = this.fixture.read(filePath)!;
    const edits = [
      { filePath, oldText, newText: oldText + languages[language].error(this.createUniqueName('badDry')) },
    ];
    const result = await this.runTimed('dryRun', CALL_BUDGET_MS, () =>
      runTool(this.session, 'edit', { edits, dryRun: true }),
    );
    this.statistics.require(
      result.verdict?.kind !== 'clean',
      'false Clean',
      `a dry run that breaks ${filePath}: ${result.text}`,
    );
    this.statistics.require(
      this.fixture.read(filePath) === oldText,
      'edit half applied or lost',
      `a dry run changed ${filePath}`,
    );
    this.recordResult(result, 'dry');
  }

  private async check(signal: AbortSignal): Promise<ToolResult | undefined> {
    const result = await this.call('check', {}, signal);
    const isFalse = result?.text.startsWith('Clean:') && this.listAllErrors().length > 0;
    this.statistics.require(
      !isFalse,
      'false Clean',
      `${this.name} has ${this.listAllErrors()}, and check said: ${result?.text}`,
    );
    return result;
  }

  private async addSharedLine(): Promise<void> {
    const line = this.createUniqueName('line');
    const edits = sharedFiles.map((filePath) => ({ filePath, oldText: 'anchor\n', newText: `anchor\n${line}\n` }));
    const result = await this.call('edit', { edits, scope: this.random.pick(['none', 'file']) });
    if (!result?.refused) this.sharedLines.push(line);
    this.statistics.count(`concurrent edit: ${result?.refused ? 'refused' : 'applied'}`);
  }

  /** A two-file edit whose second file cannot be written must leave both as they were. */
  private async editWithWriteFault(file: string): Promise<void> {
    const { fixture } = this;
    const secondFile = `${this.name}/typed.pull`;
    const writeFault = this.random.pick([
      'a read-only file',
      'a full disk',
      'a concurrent write',
      'unsaved typing',
    ] as const);
    const second = {
      'a read-only file': { filePath: readOnlyFile, oldText: 'anchor', newText: 'anchor more' },
      'a full disk': { filePath: secondFile, oldText: 'anchor', newText: `anchor ${FULL_DISK}` },
      'a concurrent write': { filePath: secondFile, oldText: 'anchor', newText: `anchor ${CONCURRENT_WRITE}` },
      'unsaved typing': { filePath: secondFile, content: 'replaced\n' },
    }[writeFault];
    const [before, secondBefore] = [fixture.read(file)!, fixture.read(second.filePath)!];
    if (writeFault === 'unsaved typing') fixture.type(secondFile, 'anchor typed\n');
    const result = await this.call('edit', {
      edits: [{ filePath: file, oldText: before, newText: `${before}\n` }, second],
    });
    const expected = writeFault === 'a concurrent write' ? `${secondBefore}concurrent\n` : secondBefore;
    const isUnchanged = result?.refused && fixture.read(file) === before && fixture.read(second.filePath) === expected;
    this.statistics.require(
      isUnchanged,
      'edit half applied or lost',
      `${this.name} met ${writeFault}: ${result?.text}`,
    );
    this.statistics.count(`write fault: ${writeFault}`);
    fixture.unsaved.delete(fixture.file(secondFile));
  }

  /** Resolves to nothing if the call was cancelled. */
  private async call(tool: ToolName, input: object, signal = this.lifetime): Promise<ToolResult | undefined> {
    try {
      const budget = tool === 'edit' ? EDIT_BUDGET_MS : CALL_BUDGET_MS;
      const result = await this.runTimed(tool, budget, () => runTool(this.session, tool, input, { signal }));
      this.recordResult(result);
      return result;
    } catch (error) {
      this.statistics.require(
        signal.aborted,
        'unhandled rejection or exception',
        `${tool} threw ${(error as Error).stack}`,
      );
      this.statistics.count('result: cancelled');
      return undefined;
    }
  }

  private async runTimed<Result>(callName: string, budget: number, call: () => Promise<Result>): Promise<Result> {
    this.statistics.count('calls');
    const start = performance.now();
    try {
      return await call();
    } finally {
      const elapsedMs = Math.round(performance.now() - start);
      this.statistics.require(
        elapsedMs <= budget + GRACE_MS,
        'call past its deadline',
        `${callName} took ${elapsedMs} ms of ${budget}`,
      );
    }
  }

  /** An edit result with no problem, `Unverified:` or `Pending:` line claims that the edit is clean. */
  private verifyCleanResult({ text, refused }: ToolResult, file: string): void {
    if (refused || /^(New problems|Still open|Unverified|Pending):/m.test(text)) return;
    const known = [...this.listErrors(file), ...this.listAllErrors().filter((error) => this.delivered.has(error))];
    this.statistics.require(
      known.length === 0,
      'false Clean',
      `${this.name} has ${known}, and an edit of ${file} said: ${text}`,
    );
  }

  /** Reads only the text, which is all that a model receives. */
  private recordResult({ text }: ToolResult, run?: 'dry'): void {
    this.statistics.count(
      `result: ${/^(New problems|Still open|Unverified|Pending|Clean|Incomplete|Refused):/m.exec(text)?.[1] ?? 'plain'}`,
    );
    this.statistics.require(!/^Refused:.*(internal|unexpected)/im.test(text), 'unhandled rejection or exception', text);
    let heading = '';
    for (const line of text.split('\n')) {
      heading = /^([A-Z][a-z ]+):/.exec(line)?.[1] ?? heading;
      const error = /^\S+:\d+:\d+ error .*?(bad(Dry)?_\w+)/.exec(line)?.[1];
      if (error === undefined || (run === 'dry' && error.startsWith('badDry'))) continue;
      const isOwn = error.includes(`_${this.name}_`);
      const isStale = error.startsWith('badDry') || (isOwn && !this.listAllErrors().includes(error));
      this.statistics.require(!isStale, 'stale problem', `${this.name} was told of ${error}:\n${text}`);
      if (run === 'dry') continue;
      const isRepeat = heading === 'New problems' && this.delivered.has(error);
      this.statistics.require(
        !isRepeat,
        'problem delivered twice',
        `${this.name} was told twice of ${error}:\n${text}`,
      );
      this.delivered.add(error);
    }
  }
}
