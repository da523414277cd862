// The editor's look. Its colours are the page's custom properties, so it follows the theme.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const look = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--code-font)",
    lineHeight: "var(--code-leading)",
    scrollbarWidth: "thin",
  },
  ".cm-content": { padding: "var(--code-margin) 0", caretColor: "var(--text)" },
  // What wraps hangs further in than most code is indented.
  ".cm-line": { padding: "0 0.3em 0 calc(0.6em + 10ch)", textIndent: "-10ch" },
  ".cm-gutters": { background: "var(--paper)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": {
    padding: "0 0.6em",
    minWidth: "var(--code-gutter)",
    fontSize: "0.85em",
    lineHeight: "calc(var(--code-leading) / 0.85)",
  },
  ".cm-gutterElement.covered": { boxShadow: "inset -2px 0 var(--line)" },
  ".cm-gutterElement.reached": { color: "var(--safe)", boxShadow: "inset -4px 0 var(--safe)" },
  ".cm-gutterElement.missed": { color: "var(--now-text)", fontWeight: "600" },
  ".missed-line, .cm-gutterElement.missed": { background: "var(--now-wash)" },
  ".side-not-reached": { borderBottom: "2px dashed var(--now)" },
  ".side-unreachable": { borderBottom: "2px dotted var(--line)" },
  ".cm-gutterElement.failing": {
    background: "var(--fault-wash)",
    color: "var(--fault)",
    fontWeight: "600",
    boxShadow: "inset -2px 0 var(--fault)",
  },
  ".traced-line": {
    background: "color-mix(in srgb, var(--link-wash) 60%, transparent)",
    boxShadow: "inset 3px 0 var(--link)",
  },
  ".current-line": {
    background: "color-mix(in srgb, var(--now-wash) 55%, transparent)",
    boxShadow: "inset 3px 0 var(--now)",
  },
  ".current-line.thread-line": { boxShadow: "inset 4px 0 var(--thread)" },
  ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((it) => [`.t${it}`, { "--thread": `var(--thread-${it})` }])),
  ".thread-badge": {
    display: "inline-block",
    minWidth: "1.35em",
    marginLeft: "0.4em",
    borderRadius: "0.7em",
    background: "var(--thread)",
    color: "var(--paper)",
    fontWeight: "500",
    lineHeight: "1.25",
    textAlign: "center",
    textIndent: "0",
  },
  ".thread-badge::before": { content: "attr(data-thread)" },
  ".thread-badge.paused": { background: "none", boxShadow: "inset 0 0 0 0.12em", color: "var(--thread)" },
  ".current": { background: "var(--now-wash)", borderRadius: "3px", boxShadow: "0 0 0 2px var(--now-wash)" },
  ".linked": { background: "var(--link-wash)", borderRadius: "3px", boxShadow: "0 0 0 2px var(--link-wash)" },
  ".dead, .dead *": { color: "var(--muted)", textDecoration: "line-through" },
  ".cm-lintRange": {
    backgroundImage: "none",
    textDecoration: "underline wavy",
    textUnderlineOffset: "0.25em",
    textDecorationSkipInk: "none",
  },
  ".cm-lintRange-error": { textDecorationColor: "var(--fault)" },
  ".cm-lintRange-warning": { textDecorationColor: "var(--now)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--wash)", outline: "1px solid var(--line)" },
  ".cm-tooltip, .cm-panels": {
    background: "var(--paper)",
    color: "var(--text)",
    border: "1px solid var(--rule)",
  },
  ".cm-tooltip": { borderRadius: "6px", overflow: "hidden", maxWidth: "28rem", boxShadow: "var(--shadow)" },
  ".cm-diagnostic": { padding: "0.4rem 0.7rem", fontFamily: "var(--prose-font)" },
  ".cm-textfield, .cm-button": {
    background: "var(--wash)",
    color: "inherit",
    border: "1px solid var(--rule)",
  },
});

const syntax = HighlightStyle.define([
  { tag: [tags.keyword, tags.standard(tags.typeName)], color: "var(--keyword)" },
  { tag: [tags.string, tags.character, tags.number, tags.bool, tags.null], color: "var(--literal)" },
  { tag: tags.function(tags.definition(tags.variableName)), fontWeight: "600" },
  { tag: [tags.comment, tags.processingInstruction], color: "var(--muted)" },
]);

export const theme = [look, syntaxHighlighting(syntax)];
