import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { DiagnosticSeverity } from 'vscode-languageserver-protocol';
import { FileContent } from '../base/fileContent';
import type { DiagnosticResult } from '../base/languageService';
import type { ExclusionRule, FilePredicate } from '../languages/serverDefinition';
import type { FileStore } from '../workspace/store';
import type { ServerConnection } from './serverConnection';

/** Invalid in programming, template and data languages alike. */
const SYNTAX_ERROR = ') ] } <{ : : "\n';
const MAX_CACHE_ENTRIES = 20_000;

/**
 * Detects the files for which one server process reports nothing. Its response for such a file equals that for a
 * correct one, so only a probe distinguishes them: a syntax error in place of the file's text. A change of settings
 * starts a new process, so the cached results stay valid.
 */
export class ExcludedFileDetector {
  /** Whether the server is known to report errors: it has a profile, or it has reported one. */
  isServerVerified: boolean;
  private readonly rule: ExclusionRule | undefined;
  private readonly settingsPredicate: FilePredicate | undefined;
  private readonly probeResults = new LRUCache<string, boolean>({ max: MAX_CACHE_ENTRIES });
  private readonly predicatesByDirectory = new LRUCache<string, FilePredicate[]>({ max: MAX_CACHE_ENTRIES });

  constructor(
    private readonly connection: ServerConnection,
    private readonly store: FileStore,
  ) {
    const { profile, launch } = connection;
    this.isServerVerified = profile !== undefined;
    this.rule = profile?.exclusion;
    this.settingsPredicate = this.rule?.parseSettings(JSON.stringify([launch.settings, launch.initializationOptions]));
  }

  /** Returns undefined if only a probe can determine the answer. */
  isExcluded(content: FileContent): boolean | undefined {
    if (!this.isServerVerified) return undefined;
    return this.mayBeExcluded(content) && this.probeResults.get(this.getCacheKey(content));
  }

  createProbe(content: FileContent): FileContent {
    return new FileContent(content.file, this.getProbeText(content));
  }

  /** Returns `result`, marked as incomplete if an unverified server missed a probe. A problem makes a probe redundant. */
  recordResult(content: FileContent, result: DiagnosticResult): DiagnosticResult {
    if (result.incompleteReason !== undefined) return result;
    // A directive does not suppress hints.
    const hasProblems = result.diagnostics.some(({ severity = 1 }) => severity <= DiagnosticSeverity.Warning);
    const isProbe = typeof content.content === 'string' && content.content === this.getProbeText(content);
    this.isServerVerified ||= hasProblems;
    if (this.rule && (hasProblems || isProbe)) this.probeResults.set(this.getCacheKey(content), !hasProblems);
    if (this.isServerVerified || !isProbe) return result;
    const { name } = this.connection.launch;
    return { ...result, incompleteReason: `${name} did not report a syntax error that was sent to it as a test` };
  }

  private mayBeExcluded(content: FileContent): boolean {
    if (!this.rule) return false;
    const { file } = content;
    const { root } = this.connection.launch;
    return (
      this.getDirective(content) !== '' ||
      this.rule.defaultPattern?.test(path.relative(root, file)) === true ||
      this.settingsPredicate?.(file) === true ||
      [path.dirname(file), root].some((directory) => this.listPredicates(directory).some((matches) => matches(file)))
    );
  }

  private getProbeText(content: FileContent): string {
    return `${this.getDirective(content)}\n${SYNTAX_ERROR}`;
  }

  private getCacheKey(content: FileContent): string {
    return `${content.file}\0${this.getDirective(content)}`;
  }

  private getDirective(content: FileContent): string {
    return this.rule?.directive?.exec(content.getTextOrNull() ?? '')?.[0] ?? '';
  }

  /** Returns the predicates of the project files in `directory` and its ancestors. */
  private listPredicates(directory: string): FilePredicate[] {
    const cached = this.predicatesByDirectory.get(directory);
    if (cached) return cached;
    const predicates = (this.connection.profile?.projectFiles ?? []).flatMap((name) => {
      const settingsFile = path.join(directory, name);
      const text = this.store.getDiskContent(settingsFile).getTextOrNull();
      return text === null ? [] : (this.rule?.parseSettings(text, settingsFile) ?? []);
    });
    const parent = path.dirname(directory);
    if (parent !== directory) predicates.push(...this.listPredicates(parent));
    this.predicatesByDirectory.set(directory, predicates);
    return predicates;
  }
}
