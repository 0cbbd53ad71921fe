import type { TargetedKeyboardEvent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button, Section } from './controls';
import { Entry } from './entry';
import { isFiltering, EMPTY_FILTER, isEntryVisible, type Filter, type DisplayedEntry } from './filter';
import { describeEmptyVerdict, formatCount, type SessionName } from './format';
import type { Send } from './protocol';

const PAGE_SIZE = 40;

interface FilterProps {
  readonly names: ReadonlyMap<string, SessionName>;
  readonly filter: Filter;
  readonly setFilter: (filter: Filter) => void;
}

export function Feed({
  feed,
  names,
  filter,
  setFilter,
  send,
}: FilterProps & { feed: readonly DisplayedEntry[]; send: Send }): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const entries = feed.filter((entry) => isEntryVisible(entry, filter)).reverse();
  const getSessionLabel = (entry: DisplayedEntry): string => entry.agent + (names.get(entry.sessionId)?.tag ?? '');
  const latest = feed.at(-1);
  return (
    <Section title="Feed" count={feed.length}>
      {latest ? (
        <Filters names={names} filter={filter} setFilter={setFilter} />
      ) : (
        <p class="dim">
          No verdict yet. After an edit or a check, the exact text that the agent was given appears here.
        </p>
      )}
      <p class="matches dim" role="status">
        {latest && isFiltering(filter) && `${entries.length} of ${formatCount(feed.length, 'verdict')} shown`}
      </p>
      <div class="visually-hidden" role="status">
        {latest && (
          <span key={latest.id}>
            {getSessionLabel(latest)}: {latest.lines[0]?.text ?? describeEmptyVerdict(latest.verdict)}
          </span>
        )}
      </div>
      <ol onKeyDown={moveBetweenLinks}>
        {entries.slice(0, limit).map((entry) => (
          <Entry key={entry.id} entry={entry} name={getSessionLabel(entry)} filter={filter} send={send} />
        ))}
      </ol>
      {entries.length > limit && (
        <Button variant="secondary" onClick={() => setLimit(limit + PAGE_SIZE)}>
          Show Older ({entries.length - limit})
        </Button>
      )}
    </Section>
  );
}

function Filters({ names, filter, setFilter }: FilterProps): VNode {
  const updateFilter = (part: Partial<Filter>): void => setFilter({ ...filter, ...part });
  return (
    <div class="filters" role="search" aria-label="Filter the feed">
      <input
        type="text"
        aria-label="File"
        placeholder="Filter by file"
        spellcheck={false}
        value={filter.file}
        onInput={(event) => updateFilter({ file: event.currentTarget.value })}
      />
      <select
        aria-label="Session"
        value={filter.session}
        onChange={(event) => updateFilter({ session: event.currentTarget.value })}
      >
        <option value="">All sessions</option>
        {[...names].map(([id, { agent, tag }]) => (
          <option key={id} value={id}>
            {agent + tag}
          </option>
        ))}
      </select>
      <select
        aria-label="Severity"
        value={filter.severity}
        onChange={(event) => updateFilter({ severity: event.currentTarget.value as Filter['severity'] })}
      >
        <option value="">All severities</option>
        <option value="error">Errors</option>
        <option value="warning">Warnings</option>
        <option value="information">Information</option>
        <option value="hint">Hints</option>
      </select>
      <label>
        <input
          type="checkbox"
          checked={filter.openOnly}
          onChange={(event) => updateFilter({ openOnly: event.currentTarget.checked })}
        />
        Open only
      </label>
      <Button
        icon="clear-all"
        label="Clear filters"
        disabled={!isFiltering(filter)}
        onClick={() => setFilter(EMPTY_FILTER)}
      />
    </div>
  );
}

/** Tab stops once in each verdict, and the arrow keys go from problem to problem. */
function moveBetweenLinks(event: TargetedKeyboardEvent<HTMLOListElement>): void {
  const links = [...event.currentTarget.querySelectorAll<HTMLElement>('[role=link]')];
  const currentIndex = links.findIndex((link) => link === event.target);
  const nextIndex = { ArrowUp: currentIndex - 1, ArrowDown: currentIndex + 1, Home: 0, End: links.length - 1 }[
    event.key
  ];
  if (currentIndex < 0 || nextIndex === undefined) return;
  event.preventDefault();
  links[nextIndex]?.focus();
}
