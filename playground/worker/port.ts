import type { News, Reply } from "../common/messages.js";

const MOST_LINES = 200;
const LONGEST_LINE = 500;

export function send(message: News | Reply): void {
  postMessage(message);
}

/** Shows what a job prints. A kernel may print without end, so only its first lines go out. */
export function forwardConsole(): void {
  let lines = 0;
  console.log = (...values: unknown[]): void => {
    const text = (): string => values.slice(values[0] === "%s" ? 1 : 0).join(" ");
    if (++lines <= MOST_LINES) send({ log: text().slice(0, LONGEST_LINE) });
    else if (lines === MOST_LINES + 1) send({ log: "(later lines are left out)" });
  };
}
