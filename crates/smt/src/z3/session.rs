//! One solver's conversation with Z3: keeping its stack of assertions in step, and reading its replies.

use rustc_hash::FxHashSet;

use super::{SharedZ3, Z3Error};
use crate::model::Model;
use crate::smtlib;
use crate::solver::{Effort, Verdict};
use crate::term::{Symbol, Term, Terms};

/// Resource units for the incremental solver, which starts fast; about a tenth of a second.
const QUICK_LIMIT: u64 = 300_000;
/// Floats are always bit-blasted, and a single product takes this much.
const QUICK_FLOAT_LIMIT: u64 = 2_000_000;
/// Resource units for the solver that simplifies and bit-blasts the whole query: about half a second, and ten.
const FIRM_LIMIT: u64 = 1_500_000;
const THOROUGH_LIMIT: u64 = 30_000_000;

/// What Z3 costs, in the solver's units of work.
const WORK_PER_SCRIPT: u64 = 4_000;
const WORK_PER_RESOURCE_UNIT: u64 = 6;

pub(crate) struct Session {
    z3: SharedZ3,
    /// What Z3 holds, if that is known.
    state: Option<State>,
    pub work: u64,
}

#[derive(Default)]
struct State {
    /// One for each `push`.
    scopes: Vec<Scope>,
    declared: FxHashSet<Symbol>,
    allows_floats: bool,
    scripts_seen: u64,
}

struct Scope {
    assertion: Term,
    declared: Vec<Symbol>,
}

impl Session {
    pub(crate) fn new(z3: SharedZ3) -> Self {
        Self { z3, state: None, work: 0 }
    }

    /// Whether all the assertions can hold. A model is checked before it is believed.
    pub(crate) fn solve(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        effort: Effort,
    ) -> Result<Verdict, Z3Error> {
        let subterms = smtlib::subterms(terms, assertions);
        let has_floats = smtlib::has_floats(terms, &subterms);
        // Floats have had their second in the quick round.
        if effort == Effort::Firm && has_floats {
            return Ok(Verdict::Unknown);
        }
        // After any failure the state stays unknown, so the next query starts afresh.
        let kept = self
            .state
            .take()
            .filter(|state| state.scripts_seen == self.z3.scripts() && (state.allows_floats || !has_floats));
        let (mut state, mut script) = match kept {
            Some(state) => (state, String::new()),
            None => {
                // Z3 is quickest at push and pop under this logic, which has no floats.
                let logic = if has_floats { "" } else { "(set-logic QF_ABV)\n" };
                (State { allows_floats: has_floats, ..State::default() }, format!("(reset)\n{logic}"))
            }
        };
        state.catch_up(terms, assertions, &mut script);

        let (command, limit) = match effort {
            Effort::Thorough if has_floats => ("(check-sat-using qffp)", THOROUGH_LIMIT),
            _ if has_floats => ("(check-sat-using qffp)", QUICK_FLOAT_LIMIT),
            Effort::Glance | Effort::Quick => ("(check-sat)", QUICK_LIMIT),
            Effort::Firm => ("(check-sat-using qfbv)", FIRM_LIMIT),
            Effort::Thorough => ("(check-sat-using qfbv)", THOROUGH_LIMIT),
        };
        let verdict = match self.check(script, command, limit)? {
            Some(true) => self.fetch_model(terms, assertions, &subterms)?,
            Some(false) => Verdict::Unsat,
            None => Verdict::Unknown,
        };
        state.scripts_seen = self.z3.scripts();
        self.state = Some(state);
        Ok(verdict)
    }

    /// Sends `script` and a bounded check. `None` if the bound was reached.
    fn check(&mut self, mut script: String, command: &str, limit: u64) -> Result<Option<bool>, Z3Error> {
        // A limit left in place would also apply to later commands.
        script += &format!(
            "(get-info :rlimit)\n(set-option :rlimit {limit})\n{command}\n(set-option :rlimit 0)\n(get-info :rlimit)\n"
        );
        let reply = self.z3.eval(&script)?;
        // Z3 goes on after an error, so an answer counts only if nothing else was said.
        let words: Vec<_> = words(&reply).collect();
        let [":rlimit", before, answer @ ("sat" | "unsat" | "unknown"), ":rlimit", after] = words[..] else {
            return Err(unexpected(&reply));
        };
        let count = |word: &str| word.parse::<u64>().map_err(|_| unexpected(&reply));
        let used = count(after)?.saturating_sub(count(before)?).min(limit);
        self.work += WORK_PER_SCRIPT + script.len() as u64 + used * WORK_PER_RESOURCE_UNIT;
        Ok((answer != "unknown").then_some(answer == "sat"))
    }

    fn fetch_model(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        subterms: &[Term],
    ) -> Result<Verdict, Z3Error> {
        let symbols: Vec<_> = subterms.iter().filter_map(|&term| terms.as_symbol(term)).collect();
        let names: Vec<_> = symbols.iter().copied().map(name).collect();
        let mut model = Model::default();
        if !symbols.is_empty() {
            let reply = self.z3.eval(&format!("(get-value ({}))\n", names.join(" ")))?;
            self.work += WORK_PER_SCRIPT;
            let mut words = words(&reply);
            for (&symbol, name) in symbols.iter().zip(&names) {
                let value = words.next().filter(|word| word == name).and(words.next()).and_then(parse_value);
                model.set(symbol, value.ok_or_else(|| unexpected(&reply))?);
            }
        }
        if model.evaluate_all(terms, assertions).contains(&0) {
            return Err(Z3Error::Unavailable("Z3 gave values that do not satisfy the query".into()));
        }
        Ok(Verdict::Sat(symbols.into_iter().map(|symbol| (symbol, model.get(symbol))).collect()))
    }
}

impl State {
    /// Writes the commands that take Z3 from what it holds to `assertions`.
    fn catch_up(&mut self, terms: &Terms, assertions: &[Term], script: &mut String) {
        let shared =
            self.scopes.iter().zip(assertions).take_while(|(scope, a)| scope.assertion == **a).count();
        if shared < self.scopes.len() {
            *script += &format!("(pop {})\n", self.scopes.len() - shared);
        }
        for symbol in self.scopes.drain(shared..).flat_map(|scope| scope.declared) {
            self.declared.remove(&symbol);
        }
        for &assertion in &assertions[shared..] {
            let mut declared = terms.symbols(assertion);
            declared.retain(|&symbol| self.declared.insert(symbol));
            *script += "(push 1)\n";
            script.extend(declared.iter().map(|&symbol| smtlib::declaration(symbol, &name(symbol))));
            *script += &smtlib::assertion(terms, assertion, &name);
            self.scopes.push(Scope { assertion, declared });
        }
    }
}

fn name(symbol: Symbol) -> String {
    format!("s{}w{}", symbol.index, symbol.width)
}

fn words(reply: &str) -> impl Iterator<Item = &str> {
    reply.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty())
}

fn parse_value(word: &str) -> Option<u64> {
    match word.split_at_checked(2)? {
        ("#x", digits) => u64::from_str_radix(digits, 16).ok(),
        ("#b", digits) => u64::from_str_radix(digits, 2).ok(),
        _ => word.parse::<bool>().ok().map(u64::from),
    }
}

fn unexpected(reply: &str) -> Z3Error {
    let start: String = reply.trim().chars().take(200).collect();
    Z3Error::Unavailable(format!("Z3 gave an unexpected reply: {start:?}"))
}
