import type { VNode } from 'preact';
import { Button, Heading, Icon, Section, Time } from './controls';
import { formatCount, formatRoot, type SessionName } from './format';
import type { Update } from './protocol';

interface Props {
  readonly update: Update;
  readonly names: ReadonlyMap<string, SessionName>;
  /** The session that the feed is narrowed to, or ''. */
  readonly selected: string;
  readonly select: (session: string) => void;
}

export function Sessions({ update, names, selected, select }: Props): VNode {
  const sessions = update.sessions
    .map((session) => ({ ...session, name: session.agent + (names.get(session.id)?.tag ?? '') }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return (
    <Section title="Sessions" count={sessions.length}>
      {sessions.length === 0 && <p class="dim">No agent is connected.</p>}
      <ul>
        {sessions.map(({ id, name, root, openProblems, uncheckedFiles, lastActive, servers }) => {
          const serverNames = new Set(
            update.servers.filter((server) => servers.includes(server.id)).map((server) => server.name),
          );
          return (
            <li key={id} class="session row">
              <Icon name="comment-discussion" />
              <Heading
                name={name}
                state={
                  <span class={openProblems > 0 ? 'tag open' : 'dim'}>{formatCount(openProblems, 'problem')} open</span>
                }
              >
                <Button
                  icon={id === selected ? 'filter-filled' : 'filter'}
                  label={id === selected ? 'Show the feed of all sessions' : `Show only the feed of ${name}`}
                  onClick={() => select(id === selected ? '' : id)}
                />
              </Heading>
              <p class="metadata dim">
                <span title={root}>{formatRoot(root, update.folders)}</span>
                {serverNames.size > 0 && <span>{[...serverNames].join(', ')}</span>}
                <span title="Last active">
                  <Time at={lastActive} />
                </span>
              </p>
              {uncheckedFiles > 0 && <p>{formatCount(uncheckedFiles, 'file')} not checked yet</p>}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
