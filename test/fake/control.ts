// Scripts the fake server, and reads what happened to it.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { listLiveProcesses } from '../../scripts/support/processes';
import { createTemporaryDirectory, writeFiles } from '../support/projects';

export type Fault =
  | 'diesBeforeInitialize'
  | 'diesDuringInitialize'
  | 'diesAfterInitialize'
  | 'diesMidRequest'
  | 'diesAtShutdown'
  | 'hangsInInitialize'
  /** Reads every message, and reacts to none. */
  | 'hangs'
  /** Says nothing about documents, but is alive. */
  | 'staysSilent'
  /** Returns no diagnostics for any text. */
  | 'reportsNothing'
  /** Sends `workspace/diagnostic/refresh` before each hover response. */
  | 'requestsRefresh'
  | 'stopsReading'
  | 'ignoresSigterm'
  /** Outlives `shutdown`, `exit` and its closed stdin. */
  | 'ignoresExit'
  | 'leavesGrandchildren'
  | 'writesNoise'
  | 'sendsBrokenJson'
  | 'sendsShortLength'
  | 'sendsLongLength'
  /** 100 MB. */
  | 'floodsStderr'
  /** 100,000 for a file with an error. */
  | 'floodsDiagnostics'
  | 'answersTwice'
  /** By the script's `delay`. */
  | 'answersLate'
  | 'publishesOldVersion'
  | 'sendsWrongShapes'
  | 'respellsUris'
  /** Sends every kind of request, an unknown one too, and does no work until all are answered. */
  | 'asksClient'
  /** Unasked at start-up, and in each rename. */
  | 'editsOutside'
  /** Reports progress, and gives partial references and empty pulls, until this fault is taken away. */
  | 'indexesSlowly';

export interface Script {
  /** How it gives diagnostics. Read at `initialize`. */
  evidence: 'pull' | 'push' | 'pushWithoutVersion';
  faults: readonly Fault[];
  delay: number;
  /** What it writes to stderr as it dies. */
  lastWords: string;
  /** Each process fails its first `times` requests of this method. */
  error?: { method: string; code: number; times: number };
  /** Whether to record every message, and not only each start. */
  journal: boolean;
}

export interface JournalEntry {
  pid: number;
  method: string;
  id?: number;
  params?: any;
}

export class FakeServer {
  private readonly directory = createTemporaryDirectory('fake');
  /** The file that `editsOutside` aims at. It holds `untouched`. */
  readonly outsideFile = path.join(this.directory, 'outside.fake');
  private script: Script = {
    evidence: 'pull',
    faults: [],
    delay: 0,
    lastWords: 'the fake server gave up',
    journal: true,
  };

  constructor(script: Partial<Script> = {}) {
    writeFiles(this.directory, { 'journal.jsonl': '', 'outside.fake': 'untouched' });
    this.set(script);
  }

  /** Its configuration entry, for `.fake` files. */
  entry(fields: object = {}) {
    return {
      command: process.execPath,
      args: [path.join(__dirname, 'server.mjs'), this.directory],
      extensionToLanguage: { '.fake': 'fake' },
      // In a desktop extension host, `execPath` is Electron.
      env: { ELECTRON_RUN_AS_NODE: 'true' },
      ...fields,
    };
  }

  /** Changes the script. Running processes follow it from their next message on. */
  set(changes: Partial<Script>): void {
    this.script = { ...this.script, ...changes };
    writeFileSync(path.join(this.directory, 'next.json'), JSON.stringify(this.script));
    renameSync(path.join(this.directory, 'next.json'), path.join(this.directory, 'script.json'));
  }

  /**
   * The journal, or its entries for one method. A start is `started`, and the client's reply is `reply to <method>`.
   */
  journal(method?: string): JournalEntry[] {
    const lines = readFileSync(path.join(this.directory, 'journal.jsonl'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((entry) => method === undefined || entry.method === method);
  }

  /** The id of each process that has been started. */
  starts(): number[] {
    return this.journal('started').map((entry) => entry.pid);
  }

  /** Its live processes, and their children. */
  processes(): number[] {
    return listLiveProcesses()
      .filter((each) => each.command.includes(this.directory))
      .map((each) => each.pid);
  }

  dispose(): void {
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 10 });
  }
}
