//! What must hold of each reader, whatever bytes it is given. Internal to Pathfold.
//!
//! `seeds/` has a folder for each reader, with inputs to start from and those that once broke it.

mod link;
mod replies;
mod sarif;
mod source;

use pathfold::{Z3Backend, Z3Error};

/// Panics if the bytes show a bug.
pub type Reader = fn(&[u8]);

pub const READERS: [(&str, Reader); 5] = [
    ("source", source::compile),
    ("program", source::explore),
    ("link", link::open),
    ("sarif", sarif::judge),
    ("z3", replies::solve),
];

/// Enough to get past the reader and into what trusts it, and little enough for many runs a second.
const WORK: u64 = 3_000;

/// A Z3 that gives these replies in turn, and then dies.
#[derive(Default)]
struct Replies(std::vec::IntoIter<String>);

impl Z3Backend for Replies {
    fn eval(&mut self, _script: &str) -> Result<String, Z3Error> {
        self.0.next().ok_or_else(|| Z3Error::Unavailable("Z3 has died".into()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn every_seed_passes() {
        for (name, reader) in super::READERS {
            for seed in fs::read_dir(format!("seeds/{name}")).unwrap() {
                let path = seed.unwrap().path();
                println!("{}", path.display());
                reader(&fs::read(path).unwrap());
            }
        }
    }
}
