import type { Toolchain, ToolchainContext } from './projectSupport';
import type { ServerDefinition } from './serverDefinition';

/** A catalog entry whose use or command depends on what a project configures and installs. */
export interface ProjectServerDefinition extends ServerDefinition {
  /** Set if the editor's support for these file types has other rules, and so must not answer for a missing server. */
  readonly excludesEditor?: boolean;
  /** Replaces the toolchain's lookup of the command. */
  readonly findCommand?: Toolchain['findCommand'];
  /**
   * `required`: no other server may replace it for `file`, so the file is unverified while it cannot run.
   * `excluded`: it is not considered. Undefined: it is ranked like any other server.
   */
  getUsage?(file: string, context: ToolchainContext): 'required' | 'excluded' | undefined;
}
