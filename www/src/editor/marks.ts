// What the analysis marks in the text.

import { setDiagnostics } from "@codemirror/lint";
import { type Range, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  gutterLineClass,
  GutterMarker,
  WidgetType,
} from "@codemirror/view";

interface Place {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

/** Matches `EditorMarks` in `crates/ui/src/app/editor.rs`. */
export interface Marks {
  current: Place | null;
  linked: Place | null;
  threads: [line: number, thread: number, colour: number, runs: number][];
  reveal: number | null;
  problems: { place: Place; severity: "error" | "warning"; message: string }[];
  covered: number[];
  traced: number[];
  dead: Place[];
  reached: number[];
  missed: number[];
  sides: [place: Place, status: string, words: string][];
}

interface Shown {
  text: DecorationSet;
  gutter: RangeSet<GutterMarker>;
  problems: string;
}

class GutterClass extends GutterMarker {
  constructor(readonly elementClass: string) {
    super();
  }
}

/** Stands at the end of the line where a thread is. Its number is no part of the text. */
class ThreadSign extends WidgetType {
  constructor(
    readonly thread: number,
    readonly className: string,
  ) {
    super();
  }

  override eq(other: ThreadSign): boolean {
    return other.thread === this.thread && other.className === this.className;
  }

  toDOM(): HTMLElement {
    const sign = Object.assign(document.createElement("span"), { className: this.className });
    sign.dataset.thread = `${this.thread}`;
    return sign;
  }
}

const [covered, failing] = [new GutterClass("covered"), new GutterClass("failing")];
const [reached, missed] = [new GutterClass("reached"), new GutterClass("missed")];
const replace = StateEffect.define<Shown>();

export const marking = StateField.define<Shown>({
  create: () => ({ text: Decoration.none, gutter: RangeSet.empty, problems: "" }),
  update: (shown, { effects, changes }) =>
    effects.find((effect) => effect.is(replace))?.value ??
    (changes.empty
      ? shown
      : { text: shown.text.map(changes), gutter: shown.gutter.map(changes), problems: "" }),
  provide: (field) => [
    EditorView.decorations.from(field, (it) => it.text),
    gutterLineClass.from(field, (it) => it.gutter),
  ],
});

export function showMarks(view: EditorView, marks: Marks): void {
  const { doc } = view.state;
  const start = (line: number) => offset(doc, line, 1);
  const errors = marks.problems.filter(({ severity }) => severity === "error");
  const gutter = [
    ...marks.covered.map((line) => covered.range(start(line))),
    ...marks.reached.map((line) => reached.range(start(line))),
    ...marks.missed.map((line) => missed.range(start(line))),
    ...errors.map(({ place }) => failing.range(start(place.line))),
  ];
  const shown = {
    text: Decoration.set(decorations(doc, marks), true),
    gutter: RangeSet.of(gutter, true),
    problems: JSON.stringify(marks.problems),
  };
  const diagnostics = marks.problems.map(({ place, ...problem }) => ({ ...problem, ...range(doc, place) }));
  // Setting the same diagnostics again would close their tooltip.
  const isSame = shown.problems === view.state.field(marking).problems;
  view.dispatch({ effects: replace.of(shown) }, isSame ? {} : setDiagnostics(view.state, diagnostics));
}

function decorations(doc: Text, marks: Marks): Range<Decoration>[] {
  const line = (number: number, name: string) =>
    Decoration.line({ class: name }).range(offset(doc, number, 1));
  const span = (place: Place, name: string, title?: string) => {
    const { from, to } = range(doc, place);
    return from < to
      ? [Decoration.mark({ class: name, attributes: title ? { title } : {} }).range(from, to)]
      : [];
  };
  return [
    ...[...new Set(marks.traced)].map((number) => line(number, "traced-line")),
    ...marks.missed.map((number) => line(number, "missed-line")),
    ...marks.threads.flatMap(([number, thread, colour, runs]) => {
      const widget = new ThreadSign(thread, `thread-badge t${colour}${runs ? "" : " paused"}`);
      const sign = Decoration.widget({ widget, side: 1 }).range(offset(doc, number, Infinity));
      return runs ? [sign, line(number, `thread-line t${colour}`)] : [sign];
    }),
    ...marks.sides.flatMap(([place, status, words]) => span(place, `side-${status}`, words)),
    ...marks.dead.flatMap((place) => span(place, "dead", "No input reaches this")),
    ...(marks.current ? [line(marks.current.line, "current-line"), ...span(marks.current, "current")] : []),
    ...(marks.linked ? [line(marks.linked.line, "linked-line"), ...span(marks.linked, "linked")] : []),
  ];
}

function range(doc: Text, place: Place): { from: number; to: number } {
  const from = offset(doc, place.line, place.column);
  return { from, to: Math.max(from, offset(doc, place.end_line, place.end_column)) };
}

/** Columns count characters, and CodeMirror counts UTF-16 units. */
function offset(doc: Text, number: number, column: number): number {
  const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
  if (number > doc.lines && column > 1) return doc.length;
  return line.from + [...line.text.slice(0, 2 * column)].slice(0, Math.max(0, column - 1)).join("").length;
}
