//! What the user can save as a file.

use pathfold_wire::protocol::{Command, Writing};

use super::{App, Effect};
use crate::export::{self, Drawing, TableFormat};
use crate::picture::{Disclosure, Emphasis, GraphEmphasis, Lens, Motion, Scene, Viewpoint, paint_tree};

/// No program that draws or lays out pictures is of use with more nodes than this.
const MOST_NODES: u32 = 20_000;

#[derive(Debug, PartialEq)]
pub enum Content {
    Text(String),
    Bytes(Vec<u8>),
    /// The browser knows the colours.
    Svg(Drawing),
    Png(Drawing),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// As it is drawn at the end of the run, with what the user has opened and closed.
    Tree,
    EveryNode,
    /// The tree as far as it shows at the current step, with any ghost.
    TreeSoFar,
    Graph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Svg,
    Png,
    Dot,
}

impl App {
    /// Whether the tree as it is drawn leaves out nodes that a file could hold.
    pub fn can_save_every_node(&self) -> bool {
        self.player.disclosure.is_compact(self.drawn()) && self.drawn().tree.len() <= MOST_NODES
    }

    pub fn save_picture(&mut self, subject: Subject, format: PictureFormat) {
        let (nodes, disclosure) = (self.drawn().tree.len(), self.player.disclosure.clone());
        let mut viewpoint = match subject {
            Subject::Tree | Subject::EveryNode => Viewpoint { nodes, disclosure, ..Viewpoint::default() },
            Subject::TreeSoFar => self.viewpoint(),
            Subject::Graph => return self.save_graph(format),
        };
        // DOT is read by programs, which have no way to open a rung.
        if subject == Subject::EveryNode || (format == PictureFormat::Dot && viewpoint.nodes <= MOST_NODES) {
            viewpoint.disclosure = Disclosure { is_whole: Some(true), ..Disclosure::default() };
        }
        let scene = Scene::new(self.drawn(), &viewpoint);
        if format == PictureFormat::Dot {
            return self.save("tree.dot", Content::Text(export::tree_as_dot(self.drawn(), &scene)));
        }
        let lens = if format == PictureFormat::Png {
            Lens::bitmap(scene.bounds)
        } else {
            Lens::natural(scene.bounds)
        };
        let marks =
            paint_tree(&Motion::still(scene), &lens, &Emphasis { is_print: true, ..Emphasis::default() });
        self.save_drawing("tree", Drawing { marks, size: lens.size }, format);
    }

    fn save_graph(&mut self, format: PictureFormat) {
        let Some(graph) = self.shown_function().map(|index| &self.run.outline.functions[index as usize])
        else {
            return;
        };
        let name = format!("{}-graph", graph.name);
        if format == PictureFormat::Dot {
            return self.save(&format!("{name}.dot"), Content::Text(export::graph_as_dot(graph)));
        }
        let Some(picture) = self.graph_picture().flatten() else {
            return self.notify("This function’s graph is not drawn. It can still be saved as DOT.");
        };
        let plain = GraphEmphasis { is_visited: true, ..GraphEmphasis::default() };
        let lens = Lens::natural(picture.bounds);
        let marks = picture.paint(&lens, &vec![plain; graph.nodes.len()]);
        self.save_drawing(&name, Drawing { marks, size: lens.size }, format);
    }

    fn save_drawing(&mut self, name: &str, drawing: Drawing, format: PictureFormat) {
        match format {
            PictureFormat::Png => self.save(&format!("{name}.png"), Content::Png(drawing)),
            _ => self.save(&format!("{name}.svg"), Content::Svg(drawing)),
        }
    }

    pub fn save_table(&mut self, format: TableFormat) {
        let table = format.write(&export::paths(self.drawn()));
        self.save(&format!("paths.{}", format.extension()), Content::Text(table));
    }

    pub fn save_sarif(&mut self) {
        if let Some(report) = self.report() {
            self.ask_to_write(Writing::Sarif(Box::new(report.clone())));
        }
    }

    pub fn save_reproducer(&mut self, finding: usize) {
        if let Some(finding) = self.run.findings.get(finding).filter(|_| self.is_current()) {
            self.ask_to_write(Writing::Reproducer(Box::new(finding.clone())));
        }
    }

    pub(super) fn ask_to_write(&mut self, writing: Writing) {
        self.reload_program();
        self.effects.push(Effect::Send(Command::Write(writing)));
    }

    /// The file is named after the program, as in `toss-tree.svg`.
    pub(super) fn save(&mut self, name: &str, content: Content) {
        let program = self.document.request.files[0].name.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = program.rsplit_once('.').map_or(program, |(stem, _)| stem);
        self.effects.push(Effect::Save(format!("{stem}-{name}"), content));
    }
}
