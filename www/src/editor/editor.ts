// CodeMirror, with one undo history for each file.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";

import { type Marks, marking, showMarks } from "./marks";
import { tabbing } from "./tabbing";
import { theme } from "./theme";

/** Lines and columns count from 1, columns in characters. Line 0 is nowhere. */
type OnPlace = (line: number, column: number) => void;

/** Marks a change that came from the app, which need not hear of it again. */
const fromApp = Annotation.define<boolean>();

export class Editor {
  private made?: EditorView;
  private states = new Map<number, EditorState>();
  private generation = -1;
  private file = 0;
  private hovered = -1;
  private revealed: number | null = null;

  constructor(
    private parent: HTMLElement,
    private name: string,
    private onEdit: (file: number, text: string, isNewProgram: boolean) => void,
    private onHover: OnPlace,
    private onCursor: OnPlace,
  ) {}

  /** Made when it is first needed, since most visits have no use for a second editor. */
  private get view(): EditorView {
    if (this.made) return this.made;
    // In a shadow root CodeMirror needs no <style> element, which the content security policy forbids.
    const root = this.parent.shadowRoot ?? this.parent.attachShadow({ mode: "open" });
    this.made = new EditorView({ parent: root, root });
    const { scrollDOM } = this.view;
    scrollDOM.onpointermove = (event) => this.hover(event.buttons ? null : this.view.posAtCoords(event));
    scrollDOM.onpointerleave = () => this.hover(null);
    // A panel that opens makes the editor shorter.
    new ResizeObserver(() => this.made && this.reveal()).observe(scrollDOM);
    return this.made;
  }

  /** Leaves none of its text in the page. */
  clear(): void {
    this.made?.destroy();
    this.states.clear();
    [this.made, this.generation] = [undefined, -1];
  }

  /** A new generation is another program. Within one, a changed text is an edit that can be undone. */
  show(generation: number, file: number, text: string): void {
    if (generation !== this.generation || file !== this.file) {
      this.states.set(this.file, this.view.state);
      if (generation !== this.generation) this.states.clear();
      this.view.setState(
        this.states.get(file) ?? EditorState.create({ doc: text, extensions: this.extensions() }),
      );
      [this.generation, this.file, this.revealed] = [generation, file, null];
    }
    const { doc } = this.view.state;
    if (doc.toString() !== text) {
      this.view.dispatch({
        changes: { from: 0, to: doc.length, insert: text },
        annotations: fromApp.of(true),
      });
    }
  }

  mark(json: string): void {
    const marks: Marks = JSON.parse(json);
    showMarks(this.view, marks);
    if (marks.reveal === this.revealed) return;
    this.revealed = marks.reveal;
    this.reveal();
  }

  goTo(line: number, column: number): void {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    const anchor = from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
    this.view.focus();
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
  }

  private reveal(): void {
    const { doc } = this.view.state;
    if (this.revealed && this.revealed <= doc.lines && !this.view.hasFocus)
      this.scrollTo(doc.line(this.revealed).from);
  }

  /** Scrolls the editor alone. CodeMirror's own way would also scroll the page, on a phone or in a frame. */
  private scrollTo(position: number): void {
    this.view.requestMeasure({
      read: (view) => ({
        line: view.lineBlockAt(Math.min(position, view.state.doc.length)),
        top: view.scrollDOM.scrollTop,
        height: view.scrollDOM.clientHeight,
      }),
      write: ({ line, top, height }, view) => {
        if (line.top < top || line.bottom + line.height > top + height)
          view.scrollDOM.scrollTop = line.top - height / 2;
      },
    });
  }

  private extensions(): Extension {
    return [
      [
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
      ],
      [cpp(), indentUnit.of("    "), theme, marking, EditorView.lineWrapping],
      keymap.of([...closeBracketsKeymap, ...searchKeymap]),
      tabbing,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({
        "aria-label": `${this.name}. Press Escape to leave the editor.`,
        tabindex: "0",
      }),
      EditorView.domEventHandlers({ beforeinput: replaceSelection }),
      // Listeners run inside an update, where the app's answer could not be dispatched.
      EditorView.updateListener.of((update) => queueMicrotask(() => this.report(update))),
    ];
  }

  private report(update: ViewUpdate): void {
    if (update.view !== this.made) return;
    // Some layouts give a short program no more height than it needs.
    if (update.geometryChanged)
      this.parent.style.setProperty("--text-height", `${Math.ceil(this.view.contentHeight)}px`);
    if (update.transactions.some((transaction) => transaction.annotation(fromApp))) return;
    if (update.docChanged) {
      let removed = 0;
      update.changes.iterChangedRanges((from, to) => (removed += to - from));
      const kept = update.startState.doc.length - removed;
      const added = update.state.doc.length - kept;
      this.onEdit(this.file, update.state.doc.toString(), added > 20 && added > 4 * kept);
    } else if (update.selectionSet) {
      this.onCursor(...this.place(update.state.selection.main.head));
    }
  }

  private hover(position: number | null): void {
    if ((position ?? -1) === this.hovered) return;
    this.hovered = position ?? -1;
    if (position === null) this.onHover(0, 0);
    else this.onHover(...this.place(position));
  }

  private place(position: number): [number, number] {
    const { doc } = this.view.state;
    const line = doc.lineAt(Math.min(position, doc.length));
    return [line.number, [...line.text.slice(0, position - line.from)].length + 1];
  }
}

/** Left to replace highlighted text itself, Chromium adds inline styles, which the page's policy forbids. */
function replaceSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  const { from, to } = view.state.selection.main;
  if (inputType !== "insertText" || !data || from === to) return false;
  const insertion = () => view.state.update(view.state.replaceSelection(data), { userEvent: "input.type" });
  const handlers = view.state.facet(EditorView.inputHandler);
  if (!handlers.some((handler) => handler(view, from, to, data, insertion))) view.dispatch(insertion());
  return true;
}
