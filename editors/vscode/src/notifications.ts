// The text of notifications.

/** A notification would turn `[text](command:...)` in a user's text into a link that runs the command. */
export function plain(message: string): string {
  return message.replaceAll("](", "] (");
}
