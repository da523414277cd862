//! The finished twins of one join, as a decision tree: twins share the questions and answers they have in common.

use std::rc::Rc;

use pathfold_exec::Path;
use pathfold_ir::{Table, id};
use pathfold_state::Key;
use pathfold_wire::TreeId;
use rustc_hash::FxHashMap;

use super::question::{Question, Questionnaire, answer};

id!(BranchId);

const WORDS_PER_BRANCH: usize = 40;

#[derive(Default)]
pub(super) struct Trie {
    branches: Table<BranchId, Branch>,
    /// Its memory, roughly.
    pub(super) words: usize,
}

type Answers = FxHashMap<Box<[u32]>, BranchId>;

#[derive(Default)]
struct Branch {
    questions: Vec<(Rc<Question>, Answers)>,
    finished: Option<Finished>,
}

#[derive(Clone)]
pub(super) struct Finished {
    pub(super) twin: TreeId,
    /// The work that merging into it saves.
    pub(super) worth: u64,
}

/// The outcome of a walk, with the words that it wrote as its cost.
pub(super) struct Walk {
    pub(super) found: Option<(Finished, Vec<Rc<Question>>)>,
    pub(super) cost: usize,
}

impl Trie {
    /// Files the current state under its answers to the questions. Gives the cost.
    pub(super) fn insert(
        &mut self,
        path: &mut Path,
        key: &mut Key,
        mut questions: Questionnaire,
        finished: Finished,
    ) -> usize {
        if self.branches.is_empty() {
            self.branches.push(Branch::default());
        }
        let (mut at, mut cost) = (BranchId(0), 0);
        while let Some(question) = questions.next(key) {
            answer(path, &question, key);
            cost += key.words().len() + WORDS_PER_BRANCH;
            let fresh = BranchId(self.branches.len() as u32);
            let asked = &mut self.branches[at].questions;
            let index = asked.iter().position(|(known, _)| **known == question).unwrap_or_else(|| {
                self.words += question.size();
                asked.push((Rc::new(question), Answers::default()));
                asked.len() - 1
            });
            at = *asked[index].1.entry(key.words().into()).or_insert(fresh);
            if at == fresh {
                self.words += key.words().len() + WORDS_PER_BRANCH;
                self.branches.push(Branch::default());
            }
        }
        if questions.is_complete() {
            self.branches[at].finished = Some(finished);
        }
        cost
    }

    /// Looks for a twin whose questions the current state answers in the same way.
    pub(super) fn find(&self, path: &mut Path, key: &mut Key) -> Walk {
        struct Level {
            branch: BranchId,
            tried: usize,
            met: (usize, usize),
        }
        let mut cost = 0;
        let mut levels =
            Vec::from_iter(self.branches.ids().next().map(|branch| Level { branch, tried: 0, met: (0, 0) }));
        while let Some(level) = levels.last_mut() {
            let branch = &self.branches[level.branch];
            if let Some(finished) = &branch.finished {
                levels.pop();
                let asked =
                    levels.iter().map(|it| self.branches[it.branch].questions[it.tried - 1].0.clone());
                return Walk { found: Some((finished.clone(), asked.collect())), cost };
            }
            let Some((question, answers)) = branch.questions.get(level.tried) else {
                levels.pop();
                continue;
            };
            level.tried += 1;
            key.symbols.truncate(level.met.0);
            key.objects.truncate(level.met.1);
            answer(path, question, key);
            cost += key.words().len() + WORDS_PER_BRANCH / 4;
            if let Some(&branch) = answers.get(key.words()) {
                levels.push(Level { branch, tried: 0, met: (key.symbols.len(), key.objects.len()) });
            }
        }
        Walk { found: None, cost }
    }
}
