import type { ComponentChildren, VNode } from 'preact';

/**
 * A codicon, named as in the editor's labels (`loading~spin`). It is decorative: the adjacent text carries the meaning.
 */
export function Icon({ name }: { name: string }): VNode {
  return <span class={`codicon codicon-${name.replace('~', ' codicon-modifier-')}`} aria-hidden="true" />;
}

interface ButtonProps {
  readonly children?: ComponentChildren;
  readonly icon?: string;
  /** The full name, where the visible text is short or absent. */
  readonly label?: string;
  readonly variant?: 'quiet' | 'primary' | 'secondary';
  readonly disabled?: boolean;
  readonly onClick: () => void;
}

export function Button({ children, icon, label, variant = 'quiet', disabled, onClick }: ButtonProps): VNode {
  // Not the `disabled` attribute: it would drop the keyboard focus from a Stop button that has just been pressed.
  return (
    <button
      type="button"
      class={variant}
      title={label}
      aria-label={label}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

export function Section({
  title,
  count,
  children,
}: {
  title: string;
  count: number;
  children: ComponentChildren;
}): VNode {
  return (
    <section class={title.toLowerCase()} aria-label={title}>
      <details open>
        <summary>
          <Icon name="chevron-right" />
          <h2>{title}</h2>
          {count > 0 && <span class="badge">{count}</span>}
        </summary>
        {children}
      </details>
    </section>
  );
}

/** The first line of a row: its name, its state, and its buttons at the far end. */
export function Heading({ name, state, children }: { name: string; state: VNode; children: ComponentChildren }): VNode {
  return (
    <div class="heading">
      <div class="title">
        <h3>{name}</h3>
        {state}
      </div>
      <div class="actions">{children}</div>
    </div>
  );
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

/** A clock time, since "2 minutes ago" would need a timer to stay true. */
export function Time({ at }: { at: number }): VNode {
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? '' : `${date.toLocaleDateString()} `;
  return <time dateTime={date.toISOString()}>{day + clock.format(date)}</time>;
}

/** Renders an install command, and any text between backticks, as code. Nothing is parsed as markup. */
export function TextWithCode({ text }: { text: string }): VNode {
  const parts = text.replace(/(?<=^Install it with: )[^`]+$/, '`$&`').split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}
