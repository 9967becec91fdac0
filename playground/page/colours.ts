/** Syntax colours for every language that the page shows. The style sheet has their values. */
import { cpp } from "@codemirror/lang-cpp";
import { javascript } from "@codemirror/lang-javascript";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { wgsl } from "@iizukak/codemirror-lang-wgsl";
import { tags } from "@lezer/highlight";
import type { Tab } from "../common/messages.js";
import type { Language } from "../common/sketch.js";

const LISTING_TOKENS: readonly (readonly [string | null, RegExp])[] = [
  ["comment", /^(;\s|\/\/).*/],
  ["string", /^"[^"]*"/],
  [null, /^[%@][\w.]+/],
  ["keyword", /^(Op[A-Z]\w*|if|else|loop|for|block|exit|return|let|global|entry|func)\b/],
  ["typeName", /^([iuf](8|16|32|64)|bool|ptr|array|struct|vec\d)\b/],
  ["number", /^-?\d[\w.]*/],
  [null, /^(\w+|.)/],
];

/** Assembly and the dumps of compilers. */
const listing = StreamLanguage.define({
  token: (stream) => LISTING_TOKENS.find(([, pattern]) => stream.match(pattern))?.[0] ?? null,
});

const [typescript, c] = [javascript({ typescript: true }), cpp()];
const GRAMMARS: Partial<Record<Language | Tab, Extension>> = {
  typescript,
  wgsl: wgsl(),
  glsl: c,
  opencl: c,
  cuda: c,
  msl: c,
};

export function grammarOf(language: Language | Tab): Extension {
  return GRAMMARS[language] ?? listing;
}

export const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.keyword, color: "var(--keyword)" },
    { tag: [tags.typeName, tags.className], color: "var(--type)" },
    { tag: [tags.number, tags.bool, tags.null], color: "var(--number)" },
    { tag: tags.string, color: "var(--string)" },
    { tag: [tags.meta, tags.attributeName], color: "var(--number)" },
    {
      tag: [tags.function(tags.variableName), tags.function(tags.propertyName)],
      color: "var(--call)",
    },
    { tag: tags.comment, color: "var(--muted)" },
  ]),
);
