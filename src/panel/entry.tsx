import type { VNode } from 'preact';
import type { Severity, VerdictKind } from '../base/status';
import { Button, Heading, Icon, Time } from './controls';
import { splitLocation, getVisibleBlocks, type Block, type Filter, type DisplayedEntry } from './filter';
import { describeEmptyVerdict, formatCount } from './format';
import type { Send } from './protocol';

const verdictIcons: Record<VerdictKind, string> = {
  new: 'error',
  open: 'issue-reopened',
  unverified: 'unverified',
  pending: 'clock',
  clean: 'pass',
};
const severityIcons: Record<Severity, string> = {
  error: 'error',
  warning: 'warning',
  information: 'info',
  hint: 'lightbulb',
};

export function Entry({
  entry,
  name,
  filter,
  send,
}: {
  entry: DisplayedEntry;
  name: string;
  filter: Filter;
  send: Send;
}): VNode {
  const { blocks, hidden } = getVisibleBlocks(entry, filter);
  const firstLink = blocks.find(({ line }) => line.position);
  const states = entry.lines.flatMap((line) => line.problem?.state ?? []);
  const fixed = states.filter((state) => state === 'fixed').length;
  const open = entry.isTracked ? states.length - fixed : 0;
  const stateCounts = [open > 0 && `${open} open`, fixed > 0 && `${fixed} fixed`].filter(Boolean).join(', ');
  return (
    <li class={`entry row ${entry.verdict} ${fixed > 0 && fixed === states.length ? 'all-fixed' : ''}`}>
      <Icon name={verdictIcons[entry.verdict]} />
      <Heading
        name={name}
        state={<span class="dim">{entry.lines.length > 0 ? stateCounts : describeEmptyVerdict(entry.verdict)}</span>}
      >
        {entry.lines.length > 0 && (
          <Button
            icon="copy"
            label={`Copy what ${name} was told`}
            onClick={() => send({ kind: 'copy', entry: entry.id })}
          />
        )}
        <Time at={entry.at} />
      </Heading>
      {blocks.length > 0 && (
        <div class="verdict-text">
          {blocks.map((block) => (
            <Line
              key={block.index}
              block={block}
              isTracked={entry.isTracked}
              isTabStop={block === firstLink}
              open={() => send({ kind: 'open', entry: entry.id, line: block.index })}
            />
          ))}
        </div>
      )}
      {hidden > 0 && (
        <p class="aside dim">
          <Icon name="filter" />
          {formatCount(hidden, 'problem')} hidden by your filters
        </p>
      )}
      {entry.omitted.map(({ count, reason }) => (
        <p class="aside held-back dim">
          <Icon name="eye-closed" />
          {count} held back: {reason}
        </p>
      ))}
    </li>
  );
}

interface LineProps {
  readonly block: Block;
  readonly isTracked: boolean;
  readonly isTabStop: boolean;
  readonly open: () => void;
}

function Line({ block: { line, rest }, isTracked, isTabStop, open }: LineProps): VNode {
  const { location, after } = splitLocation(line.text);
  const { problem } = line;
  const continuation = rest.length > 0 && <span class="dim">{`\n${rest.join('\n')}`}</span>;
  return (
    <div class={`line ${problem ? `${problem.severity} ${problem.state}` : ''}`}>
      {problem && <Icon name={problem.state === 'fixed' ? 'check' : severityIcons[problem.severity]} />}
      {line.position ? (
        // Not an anchor: the editor takes over clicks on those, and their text is hard to select.
        <span
          class="text"
          role="link"
          tabIndex={isTabStop ? 0 : -1}
          onClick={() => getSelection()?.type !== 'Range' && open()}
          onKeyDown={(event) => event.key === 'Enter' && open()}
        >
          <span class="place">{location}</span>
          {after}
          {continuation}
        </span>
      ) : (
        <span class="text">
          {line.text}
          {continuation}
        </span>
      )}
      {problem && (isTracked || problem.state === 'fixed') && (
        <span class={`tag ${problem.state}`}>{problem.state}</span>
      )}
    </div>
  );
}
