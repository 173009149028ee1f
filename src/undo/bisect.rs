//! The search of `bisect`. A state is named by how many of the turns it has: 0 is before the first.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Fails,
    /// The state cannot be had, or the command cannot judge it.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    Try(usize),
    /// One of the turns at these positions is the first after which the command fails.
    Found(Range<usize>),
    /// It passes in this state, the latest that could be tried.
    PassesAtEnd(usize),
    /// It fails in this state, the earliest that could be tried.
    FailsAtStart(usize),
    AllSkipped,
}

pub struct Search {
    /// For each state, if it has been tried.
    outcomes: Vec<Option<Outcome>>,
}

impl Search {
    pub fn new(turns: usize) -> Self {
        Self { outcomes: vec![None; turns + 1] }
    }

    pub fn note(&mut self, state: usize, outcome: Outcome) {
        self.outcomes[state] = Some(outcome);
    }

    /// Both ends come first. Where one is skipped, its neighbour stands in for it.
    pub fn next(&self) -> Next {
        let is_usable = |outcome: &Option<Outcome>| *outcome != Some(Outcome::Skipped);
        let (Some(start), Some(end)) =
            (self.outcomes.iter().position(is_usable), self.outcomes.iter().rposition(is_usable))
        else {
            return Next::AllSkipped;
        };
        match (self.outcomes[start], self.outcomes[end]) {
            (_, None) => Next::Try(end),
            (_, Some(Outcome::Passes)) => Next::PassesAtEnd(end),
            (None, _) => Next::Try(start),
            (Some(Outcome::Fails), _) => Next::FailsAtStart(start),
            _ => {
                let suspects = self.suspects();
                let middle = suspects.start.midpoint(suspects.end);
                let untried = suspects.clone().filter(|state| self.outcomes[*state].is_none());
                untried.min_by_key(|state| state.abs_diff(middle)).map_or(Next::Found(suspects), Next::Try)
            }
        }
    }

    /// The positions of the turns between the last state that passes and the first that fails.
    pub fn suspects(&self) -> Range<usize> {
        let passes = self.outcomes.iter().rposition(|outcome| *outcome == Some(Outcome::Passes));
        let fails = self.outcomes.iter().position(|outcome| *outcome == Some(Outcome::Fails));
        passes.unwrap_or(0)..fails.unwrap_or(self.outcomes.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How it ends, and after how many tries.
    fn search(turns: usize, outcome: impl Fn(usize) -> Outcome) -> (Next, u32) {
        let mut search = Search::new(turns);
        let mut tries = 0;
        while let Next::Try(state) = search.next() {
            search.note(state, outcome(state));
            tries += 1;
        }
        (search.next(), tries)
    }

    #[test]
    fn it_finds_any_turn_by_halving() {
        for turns in 1..70usize {
            for culprit in 0..turns {
                let (end, tries) =
                    search(turns, |state| if state > culprit { Outcome::Fails } else { Outcome::Passes });
                assert_eq!(end, Next::Found(culprit..culprit + 1));
                assert!(tries <= 2 + turns.next_power_of_two().ilog2());
            }
        }
    }

    #[test]
    fn skipped_states_widen_the_answer_only_next_to_it() {
        let cases = [
            ("pspff", Next::Found(2..3)),
            ("ppssf", Next::Found(1..4)),
            ("sppfs", Next::Found(2..3)),
            ("ssfff", Next::FailsAtStart(2)),
            ("fffps", Next::PassesAtEnd(3)),
            ("sssss", Next::AllSkipped),
        ];
        for (states, expected) in cases {
            let outcome = |state: usize| match states.as_bytes()[state] {
                b'p' => Outcome::Passes,
                b'f' => Outcome::Fails,
                _ => Outcome::Skipped,
            };
            assert_eq!(search(4, outcome).0, expected, "{states}");
        }
    }
}
