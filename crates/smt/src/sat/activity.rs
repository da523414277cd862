//! The order of decisions: a heap with the variable that was most in recent conflicts on top.

const ABSENT: u32 = u32::MAX;
/// Each conflict counts this much more than the one before.
const GROWTH: f64 = 1.05;
const GREATEST_BUMP: f64 = 1e100;

pub(super) struct Activity {
    scores: Vec<f64>,
    heap: Vec<u32>,
    places: Vec<u32>,
    bump: f64,
}

impl Activity {
    pub(super) fn new() -> Self {
        Self { scores: Vec::new(), heap: Vec::new(), places: Vec::new(), bump: 1.0 }
    }

    pub(super) fn add_variable(&mut self) {
        self.scores.push(0.0);
        self.places.push(ABSENT);
    }

    #[inline]
    pub(super) fn insert(&mut self, variable: usize) {
        if self.places[variable] == ABSENT {
            self.heap.push(variable as u32);
            self.raise(self.heap.len() - 1, variable as u32);
        }
    }

    pub(super) fn pop(&mut self) -> Option<usize> {
        let last = self.heap.pop()?;
        let top = self.heap.first().copied().unwrap_or(last);
        if top != last {
            self.lower(last);
        }
        self.places[top as usize] = ABSENT;
        Some(top as usize)
    }

    pub(super) fn bump(&mut self, variable: usize) {
        self.scores[variable] += self.bump;
        if self.places[variable] != ABSENT {
            self.raise(self.places[variable] as usize, variable as u32);
        }
    }

    pub(super) fn age(&mut self) {
        self.bump *= GROWTH;
        if self.bump > GREATEST_BUMP {
            self.scores.iter_mut().for_each(|score| *score /= GREATEST_BUMP);
            self.bump /= GREATEST_BUMP;
        }
    }

    fn raise(&mut self, mut place: usize, variable: u32) {
        let score = self.scores[variable as usize];
        while place > 0 && self.score_at((place - 1) / 2) < score {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, variable);
    }

    /// Sinks a variable from the top.
    fn lower(&mut self, variable: u32) {
        let (score, mut place) = (self.scores[variable as usize], 0);
        while 2 * place + 1 < self.heap.len() {
            let left = 2 * place + 1;
            let child = left
                + usize::from(left + 1 < self.heap.len() && self.score_at(left + 1) > self.score_at(left));
            if self.score_at(child) <= score {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, variable);
    }

    #[inline(always)]
    fn score_at(&self, place: usize) -> f64 {
        self.scores[self.heap[place] as usize]
    }

    #[inline(always)]
    fn put(&mut self, place: usize, variable: u32) {
        (self.heap[place], self.places[variable as usize]) = (variable, place as u32);
    }
}
