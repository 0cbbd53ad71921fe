import type { VNode } from 'preact';
import type { FeedEntry } from '../base/status';
import { Button, Icon } from './controls';
import { Feed } from './feed';
import type { Filter } from './filter';
import { getSessionNames } from './format';
import { Notice } from './notice';
import type { Action, Send, Update } from './protocol';
import { Servers } from './servers';
import { Sessions } from './sessions';
import { getSummary } from './summary';

interface Props {
  readonly update: Update;
  readonly feed: readonly FeedEntry[];
  readonly filter: Filter;
  readonly setFilter: (filter: Filter) => void;
  readonly send: Send;
}

export function App({ update, feed: entries, filter: saved, setFilter, send }: Props): VNode {
  const { availability, servers, sessions } = update;
  const feed = entries.map((entry) => ({
    ...entry,
    isTracked: sessions.some(({ id }) => id === entry.sessionId) && !entry.agent.endsWith('(dry run)'),
  }));
  const names = getSessionNames(
    new Map([
      ...feed.map((entry) => [entry.sessionId, entry.agent] as const),
      ...sessions.map(({ id, agent }) => [id, agent] as const),
    ]),
  );
  // A filter on a closed session would hide every entry, with no visible selection as the cause.
  const filter = names.has(saved.session) ? saved : { ...saved, session: '' };
  const isEmpty = servers.length + sessions.length + feed.length === 0;
  return (
    <>
      <Header update={update} send={send} />
      <main>
        {(availability !== 'ready' || isEmpty) && <Notice availability={availability} send={send} />}
        {!isEmpty && (
          <div class="columns">
            <div class="side">
              <Servers update={update} send={send} />
              <Sessions
                update={update}
                names={names}
                selected={filter.session}
                select={(session) => setFilter({ ...filter, session })}
              />
            </div>
            <Feed feed={feed} names={names} filter={filter} setFilter={setFilter} send={send} />
          </div>
        )}
      </main>
    </>
  );
}

function Header({ update, send }: { update: Update; send: Send }): VNode {
  const { state, icon, text } = getSummary(update);
  const run = (action: Action) => (): void => send({ kind: 'action', action });
  return (
    <header class={state}>
      <Icon name={icon} />
      <h1>Sightline</h1>
      <p class="summary dim">{text}</p>
      <div class="actions">
        {state !== 'off' && (
          <Button icon="checklist" label="Check Changes" onClick={run('check')}>
            Check
          </Button>
        )}
        {state !== 'off' && (
          <Button icon="search" label="Query" onClick={run('query')}>
            Query
          </Button>
        )}
        <Button icon="pulse" label="Doctor" onClick={run('doctor')}>
          Doctor
        </Button>
        <Button icon="output" label="Log" onClick={run('log')}>
          Log
        </Button>
      </div>
    </header>
  );
}
