import type * as vscode from 'vscode';
import type { ToolResult } from '../../../base/result';
import { escapeMarkdown, toMarkdown } from './markdown';

const MAX_TRANSCRIPT = 4000;

/** Writes to the chat, and keeps the plain text for a model to read in later turns. */
export class Reply {
  private transcript = '';
  private hasProblems = false;

  constructor(private readonly stream: vscode.ChatResponseStream) {}

  get metadata(): { transcript: string; hasProblems: boolean } {
    return { transcript: this.transcript.trim().slice(0, MAX_TRANSCRIPT), hasProblems: this.hasProblems };
  }

  showProgress(message: string): void {
    this.stream.progress(escapeMarkdown(message));
  }

  /** Appends model output, which is Markdown. */
  appendMarkdown(text: string): void {
    this.transcript += text;
    this.stream.markdown(text);
  }

  appendResult(result: ToolResult): void {
    this.transcript += `\n${result.text}\n`;
    if (result.verdict) this.hasProblems = result.verdict.new.length + result.verdict.open.length > 0;
    this.stream.markdown(`\n\n${toMarkdown(result)}\n\n`);
  }
}
