//! The bytes of a large object, of which only the pages in use exist.

use rustc_hash::FxHashMap;

use crate::{Byte, Tracked};

/// Bytes are made so many at a time.
pub const PAGE: u64 = 256;
/// Pages with lower numbers are found without hashing. Their list takes at most as much as ten pages.
const NEAR: u64 = 1 << 13;

type Page = Box<[Tracked<Byte>; PAGE as usize]>;

#[derive(Default)]
pub(crate) struct Pages {
    near: Vec<Option<Page>>,
    far: FxHashMap<u64, Page>,
    count: usize,
}

impl Pages {
    /// Empty if it has not been made.
    #[inline]
    pub(crate) fn get(&self, number: u64) -> &[Tracked<Byte>] {
        let page = if number < NEAR {
            self.near.get(number as usize).and_then(Option::as_ref)
        } else {
            self.far.get(&number)
        };
        page.map_or(&[], |page| &page[..])
    }

    /// Adds the places that it has to make to `made`.
    #[inline]
    pub(crate) fn make(&mut self, number: u64, made: &mut usize) -> &mut Page {
        if number < self.near.len() as u64 && self.near[number as usize].is_some() {
            return self.near[number as usize].as_mut().expect("it is there");
        }
        self.make_slowly(number, made)
    }

    #[inline(never)]
    fn make_slowly(&mut self, number: u64, made: &mut usize) -> &mut Page {
        let new = || {
            (self.count, *made) = (self.count + 1, *made + PAGE as usize);
            Box::new([Tracked::default(); PAGE as usize])
        };
        if number >= NEAR {
            return self.far.entry(number).or_insert_with(new);
        }
        self.near.resize_with(self.near.len().max(number as usize + 1), || None);
        self.near[number as usize].get_or_insert_with(new)
    }

    /// Each with the offset of its first byte.
    pub(crate) fn in_order(&self) -> impl Iterator<Item = (u64, &[Tracked<Byte>])> {
        let mut far = Vec::from_iter(self.far.iter().map(|(&number, page)| (number, page)));
        far.sort_unstable_by_key(|&(number, _)| number);
        let near = (0..).zip(&self.near).filter_map(|(number, page)| Some((number, page.as_ref()?)));
        near.chain(far).map(|(number, page)| (number * PAGE, &page[..]))
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.count * PAGE as usize + self.near.len() / 3
    }
}
