import type { ApprovalRequest } from './approval';

/** Notifications turn `[label](command:id)` into a link, and invisible characters can disguise a command. */
function escapeNotificationText(text: string): string {
  return text
    .replaceAll('](', '] (')
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** Names the `env` variables, but never their values. */
export function formatApprovalQuestion({ name, label, fields }: ApprovalRequest): string {
  const words = [fields.command ?? '', ...(fields.args ?? [])];
  const commandLine = escapeNotificationText(
    words.map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(' '),
  );
  const extras = [
    ...(fields.env ? [`env (${Object.keys(fields.env).join(', ')})`] : []),
    ...(['cwd', 'initializationOptions', 'settings'] as const).filter((field) => fields[field] !== undefined),
  ];
  const extrasSentence =
    extras.length > 0 ? ` It also sets ${truncateText(escapeNotificationText(extras.join(', ')), 150)}.` : '';
  return `Allow ${escapeNotificationText(`${label} to run the language server "${name}"`)}?${extrasSentence} Command: ${truncateText(commandLine, 400)}`;
}

/** The editor silently truncates a long notification, which could hide the end of a command. */
function truncateText(text: string, length: number): string {
  return text.length > length
    ? `${text.slice(0, length)}… (${text.length - length} more characters: see the file)`
    : text;
}
