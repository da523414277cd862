//! Where the lines of a file have gone since another tool saw it.

use pathfold_wire::Place;
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub(super) struct Moves(Vec<Move>);

/// Of one line of the earlier text.
struct Move {
    /// If the line was changed or removed, where that happened.
    line: u32,
    /// By how much its indentation has grown. Missing unless the rest of it is the same.
    shift: Option<i32>,
}

impl Moves {
    pub(super) fn between(earlier: &str, now: &str) -> Self {
        let lines = [earlier, now].map(|text| text.lines().collect::<Vec<_>>());
        let [old, new] = lines.each_ref().map(|lines| lines.iter().map(|it| it.trim()).collect::<Vec<_>>());
        let indentation = |line: &str| (line.len() - line.trim_start().len()) as i32;
        let mut moves = Vec::new();
        for (tag, from, to) in
            capture_diff_slices(Algorithm::Patience, &old, &new).iter().map(|it| it.as_tag_tuple())
        {
            for (index, from) in from.enumerate() {
                let to = to.start + index.min(to.len().saturating_sub(1));
                let shift = || indentation(lines[1][to]) - indentation(lines[0][from]);
                moves.push(Move { line: to as u32 + 1, shift: (tag == DiffTag::Equal).then(shift) });
            }
        }
        Self(moves)
    }

    /// Moves a place of the earlier text. Gives whether the same code is still there.
    pub(super) fn follow(&self, place: &mut Place) -> bool {
        let of = |line: u32| self.0.get(line.checked_sub(1)? as usize);
        // An end is exclusive, so the start of a line belongs to the one before.
        let beyond = u32::from(place.end_column <= 1 && place.end_line > place.line);
        let (Some(start), end) = (of(place.line), of(place.end_line - beyond)) else { return false };
        let end = end.unwrap_or(start);
        let shifted = |column: u32, by: Option<i32>| column.saturating_add_signed(by.unwrap_or(0)).max(1);
        (place.line, place.column) = (start.line, shifted(place.column, start.shift));
        place.end_line = end.line + beyond;
        place.end_column = shifted(place.end_column, end.shift.filter(|_| beyond == 0));
        start.shift.is_some() && end.shift.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_follows_its_line_unless_that_has_changed() {
        let moves = Moves::between("a;\nfree(p);\n*p = 1;\nb;\n", "\n\na;\nif (x)\n    free(p);\n*p = 2;\n");
        let follow = |start, end| {
            let mut place = Place::new("a.c", start, end);
            moves.follow(&mut place).then_some([place.line, place.column, place.end_line, place.end_column])
        };
        assert_eq!(follow((1, 1), (2, 1)), Some([3, 1, 4, 1]));
        assert_eq!(follow((2, 6), (2, 7)), Some([5, 10, 5, 11]));
        assert_eq!([3, 4, 9].map(|line| follow((line, 1), (line, 2))), [None; 3]);
    }
}
