//! Keeps an exercise's reference out of all that the page is told.
//!
//! What is left is the shape of its forks and what it prints. Inputs are named after the reference's variables, so
//! conditions and values over them go too: a fork has the program's own words, and a variable its example.

use pathfold_wire::{
    Compared, Cut, Diagnostic, Difference, Event, File, GraphNode, Input, Leaf, Likeness, Outline, Place,
    Reference, Region, Severity, Shape, Side, Site, Snapshot, TreeKind, Witness,
};

pub struct Veil {
    /// The student's.
    files: Vec<File>,
    outline: Outline,
}

impl Veil {
    /// `files` are the student's, and the reference's functions are the first so many of the outline.
    pub fn new(files: &[File], mut outline: Outline, functions: u32) -> Self {
        let blank = GraphNode {
            shape: Shape::Connector,
            label: String::new(),
            place: Place::default(),
            successors: Vec::new(),
        };
        for graph in outline.functions.iter_mut().take(functions as usize) {
            (graph.name, graph.place) = ("reference".into(), Place::default());
            graph.nodes.fill(blank.clone());
        }
        outline.parameters.clear();
        outline.reference = Some(Reference { functions, is_hidden: true });
        Self { files: files.to_vec(), outline }
    }

    /// In place of the reference's own errors.
    pub fn broken_reference() -> Diagnostic {
        let message =
            "this exercise is broken: its reference or its preconditions have an error. Tell whoever set it";
        Diagnostic::new(Severity::Error, Place::default(), message)
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    fn hides(&self, site: Site) -> bool {
        self.outline.reference.is_some_and(|it| site.function < it.functions)
    }

    fn shows(&self, place: &Place) -> bool {
        self.files.iter().any(|file| file.name == place.file)
    }

    /// The student's own text there.
    fn label(&self, site: Site) -> &str {
        let graph = self.outline.functions.get(site.function as usize);
        graph.and_then(|it| it.nodes.get(site.node as usize)).map_or("", |node| &node.label)
    }

    pub fn cover_event(&self, event: &mut Event) {
        let Event::Node(node) = event else { return };
        match &mut node.kind {
            TreeKind::Fork { question, sides, .. } => {
                self.label(node.site).clone_into(question);
                for Side { label, condition, .. } in sides {
                    if self.hides(node.site) {
                        label.clear();
                    }
                    *condition = match label.as_str() {
                        "true" => question.clone(),
                        "false" => format!("!({question})"),
                        _ => String::new(),
                    };
                }
            }
            TreeKind::Combined { values, .. } => values.clear(),
            TreeKind::Dropped { why } => "the exercise leaves this input out".clone_into(why),
            TreeKind::Cut { cut, .. } => self.cover_cut(cut),
            TreeKind::Compared { leaf, .. } => self.cover_leaf(leaf),
            _ => {}
        }
    }

    pub fn cover_leaf(&self, leaf: &mut Leaf) {
        leaf.message = match leaf.verdict {
            Likeness::Unknown => "this input is not valid for the exercise, or takes too long".into(),
            _ => String::new(),
        };
        self.cover_difference(&mut leaf.example);
    }

    pub fn cover_result(&self, result: &mut Compared) {
        self.cover_difference(&mut result.difference);
        result.cuts.iter_mut().for_each(|cut| self.cover_cut(cut));
        result.cuts.dedup();
        result.assumptions.clear();
        // Any other message quotes a cut or an input.
        if result.verdict != Likeness::Same && result.covered.is_empty() {
            let is_open = result.verdict == Likeness::Unknown;
            result.message =
                if is_open { "no difference was found, but not all inputs were compared" } else { "" }.into();
        }
        for diagnostic in &mut result.diagnostics {
            diagnostic.notes.retain(|note| self.shows(&note.place));
        }
    }

    fn cover_cut(&self, cut: &mut Cut) {
        if !self.shows(&cut.place) && cut.place.line > 0 {
            *cut = Cut::new(cut.reason, Place::default(), "the search stops inside the reference".into());
        }
    }

    fn cover_difference(&self, difference: &mut Difference) {
        difference.reference_place = None;
        difference.inputs.iter_mut().for_each(cover_input);
        if let Some(fault) = &mut difference.fault {
            fault.related.retain(|remark| self.shows(&remark.place));
            (fault.witness, fault.precondition) = (Witness::default(), None);
        }
        if let Some(route) = &mut difference.route {
            route.fault = None;
        }
    }

    /// A new snapshot, so that nothing gets through for having been forgotten here.
    pub fn cover_snapshot(&self, whole: Snapshot, is_concrete: bool) -> Snapshot {
        let site = whole.site;
        if self.hides(site) {
            return Snapshot {
                site,
                sentence: "The reference runs, out of sight.".into(),
                ..Snapshot::default()
            };
        }
        let Snapshot { mut frames, mut blocks, .. } = whole;
        frames.retain(|frame| !self.hides(frame.site));
        for block in frames.iter_mut().flat_map(|it| &mut it.variables).chain(&mut blocks) {
            if block.region == Region::Heap && !is_concrete {
                block.note.clear();
            }
            for cell in &mut block.cells {
                cell.value = cell.example.take().filter(|_| cell.value.is_some()).or(cell.value.take());
            }
        }
        let sentence = match self.label(site) {
            _ if is_concrete => whole.sentence,
            "" => "Control flow comes together here.".into(),
            label => format!("Comes to `{label}`"),
        };
        Snapshot {
            site,
            sentence,
            frames,
            blocks,
            fault: whole.fault,
            output: whole.output,
            ..Snapshot::default()
        }
    }
}

/// A parameter's name is part of the task. Any other input goes by the function that gives it.
fn cover_input(input: &mut Input) {
    if !matches!(&*input.source, "parameter" | "global" | "file" | Input::ALIAS | Input::CALL) {
        input.name = format!("{}()", input.source);
    }
}
