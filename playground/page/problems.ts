import type { Problem, Span } from "../common/messages.js";
import { button, html } from "./dom.js";

/** An error or a finding, with a button for each of its places. */
export function problemView(problem: Problem, reveal: (span: Span) => void): HTMLElement {
  const { severity, kind, message, hint, span, other } = problem;
  const place = (label: string, at: Span): HTMLElement => {
    const link = button(`${label}line ${at.line}`, () => reveal(at));
    link.className = "link";
    return link;
  };
  return html(
    "div",
    { className: `problem ${severity}` },
    html(
      "p",
      {},
      html("strong", {}, kind ?? severity),
      ...(span ? [place("", span)] : []),
      html("span", {}, message),
    ),
    ...(other ? [html("p", { className: "aside" }, place(`${other.label}: `, other.span))] : []),
    ...(hint ? [html("p", { className: "aside" }, hint)] : []),
  );
}
