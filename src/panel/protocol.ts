import type { FeedEntry, Status } from '../base/status';

/** From the extension to the page. */
export interface Update extends Omit<Status, 'feed'> {
  /** The ids of all feed entries, oldest first. */
  readonly feedIds: readonly number[];
  /** The entries that the page lacks, or whose problems have changed state. */
  readonly changed: readonly FeedEntry[];
  /** Resident bytes of each server's process tree, by the pid at its top. */
  readonly memory: Readonly<Record<number, number>>;
  readonly folders: readonly NamedFolder[];
}

export interface NamedFolder {
  readonly name: string;
  readonly path: string;
}

export const actions = ['check', 'query', 'doctor', 'connect', 'log', 'enable', 'trust', 'openFolder'] as const;
export type Action = (typeof actions)[number];

/**
 * From the page to the extension. It names things by id, so the page can reach no path or command of its own choosing.
 */
export type Request =
  | { readonly kind: 'ready' }
  | { readonly kind: 'action'; readonly action: Action }
  | { readonly kind: 'restart' | 'stop' | 'log'; readonly server: string }
  | { readonly kind: 'open'; readonly entry: number; readonly line: number }
  | { readonly kind: 'copy'; readonly entry: number };

export type Send = (request: Request) => void;

export const VIEW_TYPE = 'sightline.status';
