import type { VNode } from 'preact';
import type { ServerStatus } from '../base/status';
import { Button, Heading, Icon, TextWithCode, Section, Time } from './controls';
import { formatBytes, formatCount, formatDuration, formatRoot } from './format';
import type { Send, Update } from './protocol';

const states: Record<ServerStatus['state'], { icon: string; text: string }> = {
  stopped: { icon: 'circle-large', text: 'Stopped' },
  starting: { icon: 'loading~spin', text: 'Starting' },
  running: { icon: 'pass-filled', text: 'Running' },
  stopping: { icon: 'loading~spin', text: 'Stopping' },
  error: { icon: 'error', text: 'Not working' },
};

export function Servers({ update, send }: { update: Update; send: Send }): VNode {
  // A fixed order, so that no button moves from under the pointer when a state changes.
  const servers = update.servers.toSorted(
    (a, b) => a.name.localeCompare(b.name) || a.root.localeCompare(b.root) || a.id.localeCompare(b.id),
  );
  return (
    <Section title="Servers" count={servers.length}>
      {servers.length === 0 && <p class="dim">None yet. A server starts when an agent first needs it.</p>}
      <ul>
        {servers.map((server) => (
          <Server
            key={server.id}
            server={server}
            root={formatRoot(server.root, update.folders)}
            memory={server.pid === undefined ? undefined : update.memory[server.pid]}
            send={send}
          />
        ))}
      </ul>
    </Section>
  );
}

function Server({
  server,
  root,
  memory,
  send,
}: {
  server: ServerStatus;
  root: string;
  memory?: number;
  send: Send;
}): VNode {
  const { id, name, state } = server;
  const isLive = state === 'running' || state === 'starting';
  return (
    <li class={`server row ${state}`}>
      <Icon name={states[state].icon} />
      <Heading
        name={name}
        state={
          <span class="state dim" role="status">
            {states[state].text}
          </span>
        }
      >
        <Button icon="debug-restart" label={`Restart ${name}`} onClick={() => send({ kind: 'restart', server: id })} />
        <Button
          icon="stop-circle"
          label={`Stop ${name}`}
          disabled={!isLive}
          onClick={() => send({ kind: 'stop', server: id })}
        />
        <Button icon="output" label={`Log of ${name}`} onClick={() => send({ kind: 'log', server: id })} />
      </Heading>
      <p class="metadata dim">
        <span title={server.root}>{root}</span>
        <span>{server.fileTypes.join(' ')}</span>
        {memory !== undefined && (
          <span class="memory" title="Memory, with its child processes">
            {formatBytes(memory)}
          </span>
        )}
        <Latency times={server.latencies} />
        {server.maxRestarts > 0 && (
          <span>
            {server.restarts} of {formatCount(server.maxRestarts, 'restart')}
          </span>
        )}
      </p>
      {server.progress.map(({ title, message, percentage }) => (
        <label class="progress">
          <span>{[title, message].filter(Boolean).join(': ')}</span>
          {percentage !== undefined && <span class="dim">{Math.round(percentage)}%</span>}
          {percentage !== undefined && <progress max={100} value={percentage} />}
        </label>
      ))}
      <ServerError server={server} send={send} />
      {server.history.length > 0 && <History history={server.history} />}
    </li>
  );
}

function Latency({ times }: { times: readonly number[] }): VNode | null {
  const sorted = times.toSorted((a, b) => a - b);
  const median = sorted[sorted.length >> 1];
  if (median === undefined) return null;
  const slowest = Math.max(...times);
  const recent = times.slice(-16);
  // Logarithmic, or one cold request would flatten all the others.
  const getBarHeight = (ms: number): number => 1 + (10 * Math.log1p(ms)) / Math.log1p(Math.max(slowest, 100));
  return (
    <span
      title={`Median of ${formatCount(times.length, 'recent request')}; the slowest took ${formatDuration(slowest)}`}
    >
      {formatDuration(median)} median
      <svg class="spark" width={recent.length * 3} height="11" aria-hidden="true">
        {recent.map((ms, index) => (
          <rect x={index * 3} y={11 - getBarHeight(ms)} width="2" height={getBarHeight(ms)} />
        ))}
      </svg>
    </span>
  );
}

function ServerError({
  server: { state, lastError, remedy },
  send,
}: {
  server: ServerStatus;
  send: Send;
}): VNode | null {
  if (lastError === undefined) return null;
  if (state !== 'error')
    return (
      <p class="dim last-error" title={lastError}>
        Last error: {lastError}
      </p>
    );
  return (
    <div class="server-error">
      <p>
        <TextWithCode text={lastError} />
      </p>
      {remedy && (
        <p class="remedy">
          <Icon name="lightbulb" />
          <span>
            <TextWithCode text={remedy} />
          </span>
        </p>
      )}
      <Button variant="secondary" onClick={() => send({ kind: 'action', action: 'doctor' })}>
        Run the Doctor
      </Button>
    </div>
  );
}

function History({ history }: { history: ServerStatus['history'] }): VNode {
  return (
    <details class="restarts">
      <summary>
        <Icon name="chevron-right" />
        Restart history ({history.length})
      </summary>
      <ol class="history">
        {history.toReversed().map(({ at, cause, stderr }) => (
          <li>
            <p>
              <span class="dim">
                <Time at={at} />
              </span>{' '}
              {cause}
            </p>
            {stderr !== '' && <pre>{stderr}</pre>}
          </li>
        ))}
      </ol>
    </details>
  );
}
