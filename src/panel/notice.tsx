import type { VNode } from 'preact';
import type { Availability } from '../base/status';
import { Button, Icon } from './controls';
import type { Action, Send } from './protocol';

interface Content {
  readonly icon: string;
  readonly title: string;
  readonly text: string;
  /** The first step is the remedy. */
  readonly steps: readonly (readonly [Action, string])[];
}

const contents: Record<Availability, Content> = {
  ready: {
    icon: 'eye',
    title: 'Waiting for an agent',
    text:
      'Agents in chat have the tools already. When one edits a file, the exact text that it is given appears here. ' +
      'Language servers start on first use.',
    steps: [
      ['doctor', 'See Which Languages Work'],
      ['connect', 'Connect a Terminal Agent'],
    ],
  },
  disabled: {
    icon: 'eye-closed',
    title: 'Sightline is turned off',
    text: 'No language server starts, and agents are not told what their edits break.',
    steps: [['enable', 'Open the Setting']],
  },
  untrusted: {
    icon: 'workspace-untrusted',
    title: 'This workspace is not trusted',
    text: "Language servers can run a project's own code, so none starts until you trust the workspace.",
    steps: [['trust', 'Manage Workspace Trust']],
  },
  remote: {
    icon: 'remote',
    title: 'These files are not on a disk',
    text:
      'Language servers cannot read a virtual workspace. Clone the project, or open it over SSH, in WSL or in a container, ' +
      'where Sightline runs beside the files.',
    steps: [['openFolder', 'Open Folder']],
  },
  noFolder: {
    icon: 'folder-opened',
    title: 'No folder is open',
    text: 'Sightline answers for the files of the folders in this window.',
    steps: [['openFolder', 'Open Folder']],
  },
};

/** Shows the cause of an empty panel, and the remedy. */
export function Notice({ availability, send }: { availability: Availability; send: Send }): VNode {
  const { icon, title, text, steps } = contents[availability];
  return (
    <section class="notice" aria-label={title}>
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{text}</p>
      <div class="steps">
        {steps.map(([action, label], index) => (
          <Button
            key={action}
            variant={index === 0 ? 'primary' : 'secondary'}
            onClick={() => send({ kind: 'action', action })}
          >
            {label}
          </Button>
        ))}
      </div>
    </section>
  );
}
