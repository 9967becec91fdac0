import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { basicSetup } from "codemirror";
import type { Problem, Span, Tab } from "../common/messages.js";
import type { Language } from "../common/sketch.js";
import { colours, grammarOf } from "./colours.js";

type OnChange = (text: string) => void;

function editingExtensions(onChange: OnChange): Extension {
  return [
    lintGutter(),
    EditorView.lineWrapping,
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) onChange(state.doc.toString());
    }),
  ];
}

/** Without `onChange`, it only shows text. */
export class Editor {
  private readonly view: EditorView;
  private readonly grammar = new Compartment();
  private readonly extensions: Extension;

  constructor(parent: HTMLElement, label: string, onChange?: OnChange) {
    this.view = new EditorView({ parent });
    this.extensions = [
      onChange ? editingExtensions(onChange) : EditorState.readOnly.of(true),
      basicSetup,
      colours,
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Forgets the history too, so that undoing cannot bring a link's text into a trusted sketch. */
  open(doc: string, language: Language | Tab): void {
    const extensions = [this.extensions, this.grammar.of(grammarOf(language))];
    this.view.setState(EditorState.create({ doc, extensions }));
  }

  /** Replaces only what differs, which keeps the reader's place. */
  update(text: string): void {
    const old = this.text;
    const shorter = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === text[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const insert = text.slice(head, text.length - tail);
    this.view.dispatch({ changes: { from: head, to: old.length - tail, insert } });
  }

  setLanguage(language: Language): void {
    const grammar = grammarOf(language);
    if (this.grammar.get(this.view.state) === grammar) return;
    this.view.dispatch({ effects: this.grammar.reconfigure(grammar) });
  }

  mark(problems: readonly Problem[]): void {
    const diagnostics = problems.flatMap(({ severity, kind, message, hint, span, other }) => {
      const at = (place: Span, text: string): Diagnostic => {
        const range = this.rangeOf(place);
        // A finding's place may be a lone `[` or `=`, which is easy to miss.
        const shown = kind && range.to - range.from < 2 ? this.codeOfLineAt(range.from) : range;
        return { ...shown, message: text, severity: severity === "note" ? "warning" : "error" };
      };
      return [
        ...(span ? [at(span, hint ? `${message}\n${hint}` : message)] : []),
        ...(other ? [at(other.span, `${other.label}: ${message}`)] : []),
      ];
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  reveal(span: Span): void {
    const { from, to } = this.rangeOf(span);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from, head: to }, effects });
    this.view.focus();
  }

  private codeOfLineAt(position: number): { from: number; to: number } {
    const { text, to } = this.view.state.doc.lineAt(position);
    return { from: to - text.trimStart().length, to };
  }

  /** A span of one character grows to the end of its word. */
  private rangeOf({ line, column, length }: Span): { from: number; to: number } {
    const { state } = this.view;
    const row = state.doc.line(Math.min(Math.max(line, 1), state.doc.lines));
    const from = Math.max(row.from, Math.min(row.from + column - 1, row.to - 1));
    const wordEnd = length === 1 ? (state.wordAt(from)?.to ?? 0) : 0;
    return { from, to: Math.min(Math.max(from + length, wordEnd), row.to) };
  }
}
