//! Where in a text a difference lies.

/// Some lines of a text, or a seam between two. Line `n` is at `2n`, and the seams beside it are at the odd numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    first: usize,
    last: usize,
}

impl Span {
    pub fn lines(first: usize, last: usize) -> Self {
        Self { first: 2 * first.min(last), last: 2 * first.max(last) }
    }

    /// What lies between two lines, or inside one. `None` is the edge of the text.
    pub fn between(previous: Option<usize>, next: Option<usize>) -> Self {
        match (previous, next) {
            (Some(previous), Some(next)) if previous >= next => Self::lines(next, previous),
            _ => Self { first: 2 * previous.unwrap_or(0) + 1, last: next.map_or(usize::MAX, |next| 2 * next - 1) },
        }
    }

    /// With a count of none, the seam before the first.
    pub fn counted(first: usize, count: usize) -> Self {
        if count == 0 { Self::between(Some(first - 1), Some(first)) } else { Self::lines(first, first + count - 1) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub fn first_line(self) -> usize {
        self.first.div_ceil(2)
    }

    pub fn ends_before(self, other: Self) -> bool {
        self.last < other.first
    }

    pub fn widened(self, by: usize) -> Self {
        Self { first: self.first.saturating_sub(by), last: self.last.saturating_add(by) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn encloses(self, other: Self) -> bool {
        self.first < other.first && other.last < self.last
    }
}
