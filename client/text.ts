/** In a notification `[a](b)` is a link, and in a label `$(a)` is an icon. The user's text must be neither. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

/** A message without the backticks round its names, for where they would not be set as code. */
export function plain(message: string): string {
  return message.replaceAll("`", "");
}
