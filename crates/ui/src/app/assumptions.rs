//! What the user takes for granted about the input. All of it is in the options, so links and drafts keep it.

use pathfold_wire::{Diagnostic, Finding, Options, Parameter};

use super::{App, Remedy};

/// What lies behind a pointer parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Inferred,
    /// So many, as C.
    Elements(String),
    String,
}

impl Extent {
    /// The assumption that says so.
    fn spelled(&self, Parameter { function, name, .. }: &Parameter) -> Option<String> {
        match self {
            Self::Inferred => None,
            Self::String => Some(format!("{function}: valid_string({name})")),
            Self::Elements(count) if count.chars().all(|it| it.is_alphanumeric() || it == '_') => {
                Some(format!("{function}: \\valid({name} + (0 .. {count} - 1))"))
            }
            Self::Elements(count) => Some(format!("{function}: \\valid({name} + (0 .. ({count}) - 1))")),
        }
    }

    fn read(assumption: &str, parameter: &Parameter) -> Option<Self> {
        let count = assumption.split_once(" .. ").and_then(|it| it.1.strip_suffix(" - 1))"));
        let count = count.map(|it| it.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(it));
        let extent = count.map_or(Self::String, |it| Self::Elements(it.to_owned()));
        (extent.spelled(parameter)? == assumption).then_some(extent)
    }
}

impl App {
    pub fn extent(&self, parameter: &Parameter) -> Extent {
        let mut assumptions = self.document.request.options.assume.iter();
        assumptions.find_map(|it| Extent::read(it, parameter)).unwrap_or(Extent::Inferred)
    }

    /// What the run takes a parameter for.
    pub fn meaning(&self, parameter: &Parameter) -> String {
        match self.extent(parameter) {
            Extent::Inferred => parameter.meaning.clone(),
            Extent::Elements(count) => format!("`{count}` elements"),
            Extent::String => "a string".to_owned(),
        }
    }

    pub fn set_extent(&mut self, parameter: &Parameter, extent: &Extent) {
        self.change_options(|options| {
            options.assume.retain(|it| Extent::read(it, parameter).is_none());
            options.assume.extend(extent.spelled(parameter));
        });
    }

    pub fn add_assumption(&mut self, text: &str) {
        let is_new = !text.trim().is_empty()
            && !self.document.request.options.assume.iter().any(|it| it == text.trim());
        self.change_options(|options| options.assume.extend(is_new.then(|| text.trim().to_owned())));
    }

    /// An empty text removes it.
    pub fn change_assumption(&mut self, index: usize, text: &str) {
        self.change_options(|options| {
            options.assume.get_mut(index).into_iter().for_each(|it| text.trim().clone_into(it));
            options.assume.retain(|it| !it.is_empty());
        });
    }

    fn change_options(&mut self, change: impl FnOnce(&mut Options)) {
        let mut options = self.document.request.options.clone();
        change(&mut options);
        self.set_options(options);
    }

    /// What would rule a finding out: its precondition, or well-formed input.
    pub fn ruling_out(&self, finding: &Finding) -> Option<Remedy> {
        if finding.is_about_input() {
            return self.remedy("Assume well-formed input".into(), &|options| options.valid_input = true);
        }
        let condition = &finding.precondition.as_ref()?.assume;
        let shown = condition.strip_prefix(&format!("{}: ", finding.witness.entry)).unwrap_or(condition);
        self.remedy(format!("Assume `{shown}`"), &|options| options.assume.push(condition.clone()))
    }

    /// For a program that is refused because of an assumption, as when the variable has got another name.
    pub fn without_assumption(&self, error: &Diagnostic) -> Option<Remedy> {
        let part = error.message.strip_prefix('`')?.split_once("` can't be assumed")?.0;
        self.remedy("Drop this assumption".into(), &|options| {
            let index = options.assume.iter().position(|it| it.contains(part));
            index.into_iter().for_each(|index| _ = options.assume.remove(index));
        })
    }
}

#[cfg(test)]
mod tests {
    use pathfold_wire::{Kind, Place, Precondition, Remark, Severity, Witness};

    use super::*;

    fn pointer(name: &str) -> Parameter {
        let (function, name, ty, meaning) = ("f".into(), name.into(), "char *".into(), "a guess".into());
        Parameter { function, name, ty, meaning, has_extent: true, may_be_string: true }
    }

    #[test]
    fn an_extent_replaces_that_of_its_own_parameter_only() {
        let (mut app, a, b) = (App::default(), pointer("a"), pointer("ab"));
        app.add_assumption(" n > 0 ");
        app.set_extent(&b, &Extent::String);
        for count in ["n", "(n + 1) * (m)", "n - 1"] {
            app.set_extent(&a, &Extent::Elements(count.into()));
            assert_eq!(
                (app.meaning(&a), app.meaning(&b)),
                (format!("`{count}` elements"), "a string".into())
            );
        }
        app.set_extent(&b, &Extent::Inferred);
        assert_eq!(app.document.request.options.assume, ["n > 0", "f: \\valid(a + (0 .. (n - 1) - 1))"]);
        assert_eq!(app.meaning(&b), "a guess");
    }

    #[test]
    fn a_finding_offers_what_rules_it_out_and_an_error_drops_its_assumption() {
        let mut app = App::default();
        let mut finding =
            Finding::new(Kind::SignedOverflow, Place::default(), String::new(), Witness::default());
        assert_eq!(app.ruling_out(&finding), None);
        (finding.witness.entry, finding.precondition) =
            ("f".into(), Some(Precondition::new("f: l >= 0".into(), true)));
        let remedy = app.ruling_out(&finding).unwrap();
        assert_eq!(
            (&*remedy.title, &remedy.options.assume[..]),
            ("Assume `l >= 0`", &["f: l >= 0".to_owned()][..])
        );

        app.set_options(remedy.options);
        let error =
            Diagnostic::new(Severity::Error, Place::default(), "`l >= 0` can't be assumed: there is no l");
        assert_eq!(app.without_assumption(&error).unwrap().options.assume, [""; 0]);

        finding.cause = Some(Remark::new(Place::default(), "if this `scanf` fails, `n` is unset"));
        assert!(app.ruling_out(&finding).unwrap().options.valid_input);
    }
}
