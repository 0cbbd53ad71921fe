import { render, type VNode } from 'preact';
import { useLayoutEffect, useReducer, useState } from 'preact/hooks';
import type { FeedEntry } from '../base/status';
import { App } from './app';
import { EMPTY_FILTER, type Filter } from './filter';
import type { Request, Update } from './protocol';

declare function acquireVsCodeApi(): {
  postMessage(request: Request): void;
  getState(): Filter | undefined;
  setState(filter: Filter): void;
};

interface PageState {
  readonly update: Update;
  readonly feed: readonly FeedEntry[];
}

const editor = acquireVsCodeApi();

function applyUpdate(pageState: PageState | undefined, update: Update): PageState {
  const entries = new Map([...(pageState?.feed ?? []), ...update.changed].map((entry) => [entry.id, entry]));
  return { update, feed: update.feedIds.flatMap((id) => entries.get(id) ?? []) };
}

function Page(): VNode | null {
  const [pageState, receive] = useReducer<PageState | undefined, Update>(applyUpdate, undefined);
  const [filter, setFilter] = useState(editor.getState() ?? EMPTY_FILTER);
  // The editor discards a hidden page, and restores this state in the next one.
  useLayoutEffect(() => editor.setState(filter), [filter]);
  useLayoutEffect(() => {
    addEventListener('message', (event: MessageEvent<Update>) => receive(event.data));
    editor.postMessage({ kind: 'ready' });
  }, []);
  return pageState ? (
    <App {...pageState} filter={filter} setFilter={setFilter} send={(request) => editor.postMessage(request)} />
  ) : null;
}

render(<Page />, document.body);
