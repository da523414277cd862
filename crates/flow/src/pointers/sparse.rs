//! A set of ids as the words of a bit vector that are not zero. Most sets are tiny, and the others are dense.

use std::marker::PhantomData;

use pathfold_ir::Id;

use super::CellId;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Sparse<I = CellId>(Vec<(u32, u64)>, PhantomData<I>);

impl<I: Id> Sparse<I> {
    pub(super) fn of(id: I) -> Self {
        Self(vec![(id.index() as u32 / 64, 1 << (id.index() % 64))], PhantomData)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn len(&self) -> u32 {
        self.0.iter().map(|(_, word)| word.count_ones()).sum()
    }

    /// In ascending order.
    pub(super) fn iter(&self) -> impl Iterator<Item = I> {
        self.0.iter().flat_map(|&(index, word)| {
            let rests =
                std::iter::successors(Some(word), |&rest| Some(rest & (rest - 1)).filter(|&it| it != 0));
            rests.map(move |rest| I::new((64 * index + rest.trailing_zeros()) as usize))
        })
    }

    pub(super) fn without(&self, other: &Self) -> Self {
        let (mut rest, mut next) = (Vec::new(), 0);
        for &(index, mut word) in &self.0 {
            while next < other.0.len() && other.0[next].0 < index {
                next += 1;
            }
            if next < other.0.len() && other.0[next].0 == index {
                word &= !other.0[next].1;
            }
            if word != 0 {
                rest.push((index, word));
            }
        }
        Self(rest, PhantomData)
    }

    pub(super) fn include(&mut self, other: &Self) {
        for &(index, word) in &other.0 {
            match self.0.binary_search_by_key(&index, |it| it.0) {
                Ok(at) => self.0[at].1 |= word,
                Err(at) => self.0.insert(at, (index, word)),
            }
        }
    }
}
