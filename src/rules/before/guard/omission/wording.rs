//! How plainly a remark says that content is left out.

use super::remark::{Remark, Setting};
use super::vocabulary::Word::{self, *};
use super::vocabulary::read;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// As often an honest comment: "cache unchanged".
    Possible,
    /// Seldom anything but a note: "same as before".
    Likely,
    /// Nothing but a note: "... existing code ...".
    Sure,
}

pub fn strength(remark: &Remark<'_>) -> Option<Strength> {
    let words = Words(read(remark.text)?);
    let strength = words.strength(remark)?;
    match remark.setting {
        Setting::Comment => Some(strength),
        Setting::Code if words.0.is_empty() => Some(Strength::Possible),
        Setting::Code => {
            // `...rest`, `...(await other)` and `(unchanged)` are all code.
            let is_phrase = words.0.len() > 1 || !remark.text.is_ascii() || remark.text.contains(' ');
            let is_plain = words.has(&[Same, Gap, Source]) || remark.ends_with_dots() || remark.text.contains(" of ");
            (is_phrase && is_plain).then_some(strength)
        }
        // A document may well say that code or behaviour is unchanged. A note speaks of the document itself.
        Setting::Sentence => {
            let of_itself = words.has(&[Text, Gap]) && !words.has(&[Source, Pieces, Name, Other]);
            (of_itself && words.has(&[Rest, Which]) && words.says_kept()).then_some(Strength::Likely)
        }
        Setting::Tag => (words.says_kept() && !words.has(&[Name, Other])).then_some(Strength::Possible),
    }
}

struct Words(Vec<Word>);

impl Words {
    fn has(&self, kinds: &[Word]) -> bool {
        self.0.iter().any(|word| kinds.contains(word))
    }

    /// It says that something is unchanged or left out.
    fn says_kept(&self) -> bool {
        self.has(&[Same, Gap])
    }

    /// A note ends once it has said "unchanged". A description goes on: "are passed as is", "same order as the input".
    fn describes(&self) -> bool {
        let mut predicate = self.0.iter().skip_while(|word| !matches!(word, Copula | Same | Gap));
        self.has(&[Behaviour]) || predicate.any(|word| *word == Other)
    }

    /// How many words play no part in a note.
    fn others(&self) -> usize {
        self.0.iter().filter(|word| **word == Other).count()
    }

    /// It starts by saying which content it is about.
    fn opens_with_a_choice(&self) -> bool {
        matches!(self.0.iter().find(|word| !matches!(word, Glue | Keep)), Some(Rest | Which))
    }

    fn strength(&self, remark: &Remark<'_>) -> Option<Strength> {
        if self.0.is_empty() {
            return remark.opens_with_dots().then_some(Strength::Likely);
        }
        // Dots before "and" carry on an earlier comment.
        let carries_on = remark.text.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("and ");
        if remark.opens_with_dots()
            && !carries_on
            && let Some(strength) = self.after_dots()
        {
            return Some(strength);
        }
        if self.describes() {
            // As in "(unchanged: parse, render)".
            let lists = matches!(self.0[0], Same | Gap) && remark.text.contains(':') && !self.has(&[Behaviour]);
            return lists.then_some(Strength::Possible);
        }
        let is_marked = remark.is_set_off() || remark.ends_with_dots();
        let in_plain_words = if self.others() == 0 { self.in_plain_words(is_marked) } else { None };
        in_plain_words.max(self.among_other_words(is_marked, remark.text))
    }

    fn after_dots(&self) -> Option<Strength> {
        let says_kept = self.says_kept();
        if self.opens_with_a_choice() {
            let is_sure = self.others() <= 2 || says_kept || self.has(&[Source, Pieces]);
            Some(if is_sure { Strength::Sure } else { Strength::Likely })
        } else if says_kept && self.others() <= 3 && !self.has(&[Behaviour]) {
            Some(Strength::Sure)
        } else if self.others() == 0 && self.has(&[Source, Pieces, Text, Place]) {
            Some(Strength::Likely)
        } else {
            None
        }
    }

    /// For a remark whose every word can belong to a note. `is_marked` says that it has dots or brackets.
    fn in_plain_words(&self, is_marked: bool) -> Option<Strength> {
        let says_kept = self.says_kept();
        if !self.has(&[Rest, Which]) {
            let points = is_marked && self.has(&[Place]);
            return if says_kept { Some(Strength::Likely) } else { points.then_some(Strength::Possible) };
        }
        let names_code = self.has(&[Source, Pieces]);
        // "The rest is unchanged" may be about a program's data.
        let names_the_rest = self.has(&[Rest]) && (self.has(&[Text]) || !self.has(&[Copula]));
        let says_what_is_kept = says_kept && (names_code || names_the_rest);
        let says_left_out = self.has(&[Gap]) && !self.has(&[Text]);
        let stands_for_code = names_code && is_marked;
        let names_a_part = self.has(&[Pieces, Text]);
        if says_what_is_kept || says_left_out || stands_for_code {
            Some(Strength::Sure)
        } else if says_kept || is_marked || self.has(&[Source, Place, Keep]) || (names_a_part && self.has(&[Rest])) {
            Some(Strength::Likely)
        } else {
            names_a_part.then_some(Strength::Possible)
        }
    }

    fn among_other_words(&self, is_marked: bool, text: &str) -> Option<Strength> {
        let says_kept = self.says_kept();
        let names_code = self.has(&[Source, Pieces]);
        let is_short_choice = self.opens_with_a_choice() && self.others() <= 2;
        let repeats_gap = self.0.iter().filter(|word| **word == Gap).count() > 1;
        let most_others = if names_code { 3 } else { 1 };
        let points = is_marked || self.has(&[Place, Keep]) || (self.has(&[Rest]) && text.contains(" of "));
        if is_short_choice && names_code && self.has(&[Gap]) {
            Some(Strength::Sure)
        } else if (is_short_choice && says_kept) || repeats_gap {
            Some(Strength::Likely)
        } else if (says_kept && self.others() <= most_others) || (is_short_choice && points) {
            Some(Strength::Possible)
        } else {
            None
        }
    }
}
