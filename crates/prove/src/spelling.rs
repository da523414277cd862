//! Facts as C. A sum is computed in `long`, so the text is true as it stands and cannot overflow.

use pathfold_exec::Path;
use pathfold_state::Word;

use crate::fact::Fact;
use crate::linear::{Claim, Linear, Quantity, Relation};
use crate::names::Names;

#[derive(Clone, PartialEq)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) width: u8,
    pub(crate) is_signed: bool,
}

/// A fact whose variables are the indices of names in a list.
#[derive(Clone, PartialEq)]
pub(crate) enum Spelled {
    /// At least one of them holds.
    Claims(Vec<Claim>),
    /// What C cannot say.
    Words(String),
}

impl Spelled {
    /// Nothing if something in it has no name.
    pub(crate) fn new(path: &mut Path, names: &Names, fact: &Fact, list: &mut Vec<Name>) -> Option<Self> {
        let mut claim = |path: &mut Path, claim: &Claim| {
            Some(Claim::new(claim.relation, names.translate(path, &claim.form, list)?))
        };
        Some(match fact {
            Fact::Holds(own) => Self::Claims(vec![claim(path, own)?]),
            Fact::Among(variable, values) => {
                let each = values.iter().map(|it| {
                    claim(path, &Claim::new(Relation::Zero, Linear::now(*variable).plus(it.wrapping_neg())))
                });
                Self::Claims(each.collect::<Option<_>>()?)
            }
            Fact::Implies(guard, then) => {
                let Fact::Holds(then) = &**then else { return None };
                Self::Claims(vec![claim(path, &guard.negated()?)?, claim(path, then)?])
            }
            Fact::IsSet(variable) => {
                Self::Words(format!("{} is initialised", names.variable(*variable)?.text))
            }
            Fact::IsAllSet(region) => {
                Self::Words(format!("all of {} is initialised", names.regions[*region].as_ref()?.0))
            }
            Fact::IsFilled(region, from, to) => {
                let (name, size) = names.regions[*region].as_ref()?;
                let [from, last] = [from, &to.plus(-size)].map(|it| index(path, names, it, *size));
                Self::Words(format!("{name}[{}] to {name}[{}] are initialised", from?, last?))
            }
            Fact::HasByte(region, at, byte) => {
                let (name, size) = names.regions[*region].as_ref()?;
                (*size == 1 && (byte.bits, byte.unset) == (Word::new(0, 8), Word::new(0, 8))).then_some(())?;
                Self::Words(match index(path, names, at, 1) {
                    Some(index) => format!("{name}[{index}] is a terminator"),
                    None => format!("{name} keeps its terminator"),
                })
            }
        })
    }

    pub(crate) fn text(&self, list: &[Name]) -> String {
        match self {
            Self::Claims(claims) => {
                claims.iter().map(|it| claim_text(it, list)).collect::<Vec<_>>().join(" || ")
            }
            Self::Words(words) => words.clone(),
        }
    }
}

/// An offset in bytes, as an index.
fn index(path: &mut Path, names: &Names, offset: &Linear, size: i64) -> Option<String> {
    let mut list = Vec::new();
    let mut form = names.translate(path, offset, &mut list)?;
    for number in form.terms.iter_mut().map(|it| &mut it.1).chain([&mut form.constant]) {
        *number = (*number % size == 0).then_some(*number / size)?;
    }
    Some(sum_text(&form, &list, None))
}

fn claim_text(claim: &Claim, list: &[Name]) -> String {
    let names = || claim.form.variables().map(|it| &list[it]);
    let is_unsigned = names().any(|it| it.width == 64 && !it.is_signed);
    let (left, right, is_strict) = claim.sides(is_unsigned);
    let is_mixed = !is_unsigned
        && names().any(|it| it.width == 32 && !it.is_signed)
        && (names().any(|it| it.is_signed)
            || claim.form.terms.len() == 1 && left.constant.min(right.constant) < 0);
    let side = |form: &Linear, cast: &'static str| {
        let is_bare =
            matches!(form.terms[..], [] | [(_, 1)]) && (form.terms.is_empty() || form.constant == 0);
        sum_text(form, list, (!is_bare || is_mixed).then_some(cast))
    };
    let (a, b) = (side(&left, "long"), side(&right, "long"));
    match claim.relation {
        Relation::Zero => format!("{a} == {b}"),
        Relation::NonZero => format!("{a} != {b}"),
        Relation::AtMostZero if left.terms.is_empty() => format!("{b} >= {a}"),
        Relation::AtMostZero => format!("{a} {} {b}", if is_strict { "<" } else { "<=" }),
        Relation::Multiple(of)
            if claim.form.terms.len() == 1 && claim.form.constant == 0 && right.terms.is_empty() =>
        {
            format!("{a} % {of} == 0")
        }
        Relation::Multiple(of) => format!("({}) % {of} == 0", sum_text(&claim.form, list, Some("long"))),
        Relation::WrapsToZero(bits) => {
            let ty = ["unsigned char", "unsigned short", "unsigned"][bits.ilog2() as usize - 3];
            format!("({ty})({a}) == ({ty})({b})")
        }
    }
}

/// With `wide`, it is computed in that type.
fn sum_text(form: &Linear, list: &[Name], wide: Option<&str>) -> String {
    let mut text = String::new();
    let mut add = |factor: i64, part: String| {
        let sign = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
        text = format!("{text}{}{part}", sign[usize::from(factor < 0)]);
    };
    let mut terms = form.terms.clone();
    terms.sort_by_key(|it| it.1 < 0);
    for (position, &(quantity, factor)) in terms.iter().enumerate() {
        let Quantity::Now(index) = quantity else { continue };
        let (Name { text: name, width, .. }, size) = (&list[index], factor.unsigned_abs());
        add(
            factor,
            match wide.filter(|_| *width < 64) {
                Some(_) if size > 1 => format!("{size}L * {name}"),
                Some(ty) if position == 0 => format!("({ty}){name}"),
                _ if size > 1 => format!("{size} * {name}"),
                _ => name.clone(),
            },
        );
    }
    if form.constant != 0 || terms.is_empty() {
        add(form.constant, form.constant.unsigned_abs().to_string());
    }
    text
}
