//! What keeps the work on one command short.

use std::cell::Cell;

/// An amount that runs out.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(amount: usize) -> Self {
        Self(Cell::new(amount))
    }

    /// Returns whether any is left.
    pub fn spend(&self, amount: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(amount));
        !self.is_spent()
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }
}
