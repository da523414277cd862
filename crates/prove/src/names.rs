//! The C names of a loop's quantities, and of the states that fell its guesses.

use pathfold_exec::Path;
use pathfold_ir::{Scalar, Storage, Type};
use pathfold_smt::{Model, Term, sign_extend};
use pathfold_state::{Origin, Value, Word};
use pathfold_wire::Guess;

use crate::fact::Fact;
use crate::linear::{Linear, Quantity};
use crate::plan::Plan;
use crate::reading::Reader;
use crate::spelling::{Name, Spelled};
use crate::variable::{Home, Number, Sort, Variable};
use crate::{may, model};

/// Of the values from before the loop that a state lists.
const MOST_SHOWN: usize = 4;

#[derive(Default)]
pub(crate) struct Names {
    /// Each of the loop's variables, with how many units of its number make one of its name.
    variables: Vec<Option<(Name, i64)>>,
    fixed: Vec<(Term, Name)>,
    /// Each of its regions that is a declared array or an input, with the size of an element.
    pub(crate) regions: Vec<Option<(String, i64)>>,
}

impl Names {
    /// The path is at the entry to the loop.
    pub(crate) fn new(path: &Path, plan: &Plan, entry: &[Number], is_after_first_round: bool) -> Self {
        let mut names = Self {
            variables: plan.variables.iter().map(|it| own_name(path, it)).collect(),
            ..Self::default()
        };
        for variable in visible(path).into_iter().filter(|it| !is_written(plan, it)) {
            names.fix(
                own_name(path, &variable).filter(|it| it.1 == 1).map(|it| it.0),
                variable.get(path).map(|it| it.bits),
            );
        }
        for (variable, entry) in
            plan.variables.iter().zip(entry).filter(|it| !matches!(it.0.sort, Sort::Pointer(..)))
        {
            // What a first round has left is not what the variable held on entry.
            let name = own_name(path, variable)
                .filter(|_| !is_after_first_round)
                .map(|(it, _)| Name { text: format!("__CPROVER_loop_entry({})", it.text), ..it });
            names.fix(name, Some(entry.bits));
        }
        for object in path.state.objects().values().filter(|it| it.header.is_text) {
            let Origin::Input(lazy) = &object.origin else { continue };
            let is_moved = plan.variables.iter().any(|it| it.name.as_ref() == Some(&lazy.name));
            let name = (!is_moved).then(|| Name {
                text: format!("strlen({})", lazy.name),
                width: 64,
                is_signed: false,
            });
            names.fix(name, object.header.frontier.as_ref().and_then(|it| it.length));
        }
        let array = |object| {
            let (types, ty) = (&path.program.types, path.object_type(object)?);
            let element = if path.is_named_by_pointer(object) {
                ty
            } else {
                types.element(ty).filter(|_| matches!(types[ty], Type::Array(..)))?
            };
            Some((path.variable_name(object)?, types.size(element)?.max(1) as i64))
        };
        names.regions = plan.regions.iter().map(|it| array(it.object)).collect();
        names
    }

    fn fix(&mut self, name: Option<Name>, value: Option<Word>) {
        if let (Some(name), Some(Word::Symbolic { term, .. })) = (name, value) {
            self.fixed.push((term, name));
        }
    }

    /// The same form over the names in a list, to which it adds those that are missing.
    pub(crate) fn translate(&self, path: &mut Path, form: &Linear, list: &mut Vec<Name>) -> Option<Linear> {
        let mut sum = Linear::from(form.constant);
        for &(quantity, factor) in &form.terms {
            let own = match quantity {
                Quantity::Now(index) => {
                    self.variables[index].as_ref().map(|(name, scale)| listed(list, name).times(*scale))?
                }
                Quantity::Fixed(term, is_signed) => {
                    let form = self.fixed_form(path, term, is_signed)?;
                    let factors = form.variables().zip(&form.terms);
                    factors.fold(form.constant.into(), |sum: Linear, (it, term)| {
                        sum.plus_times(term.1, &listed(list, &self.fixed[it].1))
                    })
                }
                Quantity::Other(..) => return None,
            };
            sum = sum.plus_times(factor, &own);
        }
        Some(sum)
    }

    /// Over the indices of the fixed names. A sum is taken apart only if that is known not to wrap.
    fn fixed_form(&self, path: &mut Path, term: Term, is_signed: bool) -> Option<Linear> {
        let mut reader = Reader::new(path, 0);
        reader
            .aliases
            .extend(self.fixed.iter().enumerate().rev().map(|(index, it)| (it.0, Linear::now(index))));
        let word = Word::of(&path.terms(), term);
        let form = Some(reader.word(word, is_signed))
            .filter(|it| it.is_tame() && it.variables().count() == it.terms.len())?;
        let numbers: Vec<_> = self
            .fixed
            .iter()
            .map(|(term, name)| Number::set(Word::of(&path.terms(), *term), name.is_signed))
            .collect();
        let is_exact = !may(
            path,
            path.not(path.eq(form.evaluate(path, &numbers), Number::set(word, is_signed).wide(path))),
        );
        (is_exact && (word.width() < 64 || form.constant == 0)).then_some(form)
    }

    pub(crate) fn variable(&self, index: usize) -> Option<&Name> {
        self.variables[index].as_ref().map(|it| &it.0)
    }

    /// `states` are the variables before the iteration and after it. Nothing if the fact has no name.
    pub(crate) fn explain_fall(
        &self,
        path: &mut Path,
        fact: &Fact,
        fails: Word,
        states: [&[Number]; 2],
        round: u32,
    ) -> Option<Guess> {
        let mut list = Vec::new();
        let text = Spelled::new(path, self, fact, &mut list)?.text(&list);
        let model = model(path, fails, &self.shown(path, states[0]));
        let describe = |state, has_fixed| {
            model.as_ref().map(|it| self.describe(path, it, state, has_fixed)).unwrap_or_default()
        };
        Some(Guess {
            text,
            fell_in: Some(round),
            before: describe(states[0], true),
            after: describe(states[1], false),
        })
    }

    /// A state at the head from which the condition can hold.
    pub(crate) fn describe_case(&self, path: &mut Path, condition: Word, now: &[Number]) -> String {
        model(path, condition, &self.shown(path, now))
            .map(|it| self.describe(path, &it, now, true))
            .unwrap_or_default()
    }

    fn shown(&self, path: &Path, now: &[Number]) -> Vec<Word> {
        now.iter()
            .map(|it| it.bits)
            .chain(self.fixed.iter().map(|it| Word::of(&path.terms(), it.0)))
            .collect()
    }

    fn describe(&self, path: &Path, model: &Model, now: &[Number], has_fixed: bool) -> String {
        let value = |word| {
            let term = path.term(word);
            model.evaluate(&path.terms(), term)
        };
        let own = self.variables.iter().zip(now).filter_map(|(name, &number)| Some((name.clone()?, number)));
        let fixed = self.fixed.iter().filter(|it| has_fixed && !it.1.text.starts_with("__")).take(MOST_SHOWN);
        let fixed = fixed.map(|(term, name)| {
            ((name.clone(), 1), Number::set(Word::of(&path.terms(), *term), name.is_signed))
        });
        let part = |((Name { text, width, is_signed }, scale), number): ((Name, i64), Number)| match value(
            number.bits,
        ) {
            _ if value(number.unset) != 0 => format!("{text} uninitialised"),
            bits if is_signed => format!("{text} = {}", sign_extend(bits, width) / scale),
            bits => format!("{text} = {bits}"),
        };
        own.chain(fixed).map(part).collect::<Vec<_>>().join(", ")
    }
}

fn listed(list: &mut Vec<Name>, name: &Name) -> Linear {
    Linear::now(list.iter().position(|it| it == name).unwrap_or_else(|| {
        list.push(name.clone());
        list.len() - 1
    }))
}

/// A pointer is named by its distance from the start of a declared array.
fn own_name(path: &Path, variable: &Variable) -> Option<(Name, i64)> {
    let (text, width, types) = (variable.name.clone()?, variable.width, &path.program.types);
    match variable.sort {
        Sort::Float => None,
        Sort::Pointer(start, stride) => {
            let ty = path.object_type(start.object).filter(|&ty| {
                matches!(types[ty], Type::Array(..)) && !path.is_named_by_pointer(start.object)
            })?;
            let text = format!("({text} - {})", path.variable_name(start.object)?);
            (types.size(types.element(ty)?) == Some(stride))
                .then_some((Name { text, width, is_signed: true }, stride as i64))
        }
        sort => Some((Name { text, width, is_signed: sort == Sort::Signed }, 1)),
    }
}

fn is_written(plan: &Plan, variable: &Variable) -> bool {
    match variable.home {
        Home::Slot(index) => {
            plan.dead.contains(&index) || plan.variables.iter().any(|it| it.home == variable.home)
        }
        Home::Memory(object, offset) => plan.has_byte(object, offset),
    }
}

/// The integers that C can name at the current node, the innermost first.
fn visible(path: &Path) -> Vec<Variable> {
    let (frame, types) = (path.state.frame(), &path.program.types);
    let here = frame.body.nodes[path.state.at().node].span;
    let slots = frame.body.slots.iter().rev().filter(|(id, it)| {
        frame.body.parameters.contains(id) || (it.scope.start..=it.scope.end).contains(&here.start)
    });
    let locals = slots.filter_map(|(id, slot)| {
        let home = match (slot.storage, path.state.peek_slot(frame.slot(id))) {
            (Storage::Object, Value::Pointer(it)) => Some(Home::Memory(it.object, 0)),
            (storage, _) => (storage == Storage::Value).then_some(Home::Slot(frame.slot(id))),
        };
        Some((slot.name.as_ref()?, home, slot.ty))
    });
    let globals = path.program.globals.iter().filter_map(|(id, it)| {
        Some((it.name.as_ref()?, Some(Home::Memory(path.global_pointer(id).object, 0)), it.ty))
    });
    let mut taken = rustc_hash::FxHashSet::default();
    let unshadowed = locals.chain(globals).filter(|(name, ..)| taken.insert(*name));
    let integers = unshadowed.filter(|it| matches!(types.scalar(it.2), Some(Scalar::Int { .. })));
    integers.filter_map(|(name, home, ty)| Variable::typed(path, home?, ty, Some(name.clone()))).collect()
}
