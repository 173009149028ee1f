//! How plainly a remark says that content is left out.

use super::remark::{Remark, Setting};
use super::vocabulary::Word::{self, *};
use super::vocabulary::read;

#[derive(Clone, Copy)]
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
            (of_itself && words.has(&[Rest, Which]) && words.has(&[Same, Gap])).then_some(Strength::Likely)
        }
        Setting::Tag => (words.has(&[Same, Gap]) && !words.has(&[Name, Other])).then_some(Strength::Possible),
    }
}

struct Words(Vec<Word>);

impl Words {
    fn has(&self, kinds: &[Word]) -> bool {
        self.0.iter().any(|word| kinds.contains(word))
    }

    /// A note ends once it has said "unchanged". A description goes on: "are passed as is", "same order as the input".
    fn describes(&self) -> bool {
        let mut predicate = self.0.iter().skip_while(|word| !matches!(word, Copula | Same | Gap));
        self.has(&[Behaviour]) || predicate.any(|word| *word == Other)
    }

    fn strength(&self, remark: &Remark<'_>) -> Option<Strength> {
        if self.0.is_empty() {
            return remark.opens_with_dots().then_some(Strength::Likely);
        }
        let others = self.0.iter().filter(|word| **word == Other).count();
        let opens = matches!(self.0.iter().find(|word| !matches!(word, Glue | Keep)), Some(Rest | Which));
        let (selects, says, rest) = (self.has(&[Rest, Which]), self.has(&[Same, Gap]), self.has(&[Rest]));
        let names_code = self.has(&[Source, Pieces]);

        // Dots before "and" carry on an earlier comment.
        let carries_on = remark.text.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("and ");
        if remark.opens_with_dots() && !carries_on {
            if opens && (others <= 2 || says || names_code) || says && others <= 3 && !self.has(&[Behaviour]) {
                return Some(Strength::Sure);
            } else if opens || others == 0 && self.has(&[Source, Pieces, Text, Place]) {
                return Some(Strength::Likely);
            }
        }
        if self.describes() {
            // As in "(unchanged: parse, render)".
            let lists = matches!(self.0[0], Same | Gap) && remark.text.contains(':') && !self.has(&[Behaviour]);
            return lists.then_some(Strength::Possible);
        }
        let (plain, trails) = (others == 0, remark.is_set_off() || remark.ends_with_dots());
        let sure = plain && selects && says && (names_code || rest && (self.has(&[Text]) || !self.has(&[Copula])))
            || plain && selects && (self.has(&[Gap]) && !self.has(&[Text]) || names_code && trails)
            || opens && others <= 2 && names_code && self.has(&[Gap]);
        let likely = plain && (says || selects && (self.has(&[Source, Place, Keep]) || trails))
            || plain && rest && self.has(&[Pieces, Text])
            || opens && others <= 2 && says
            || self.0.iter().filter(|word| **word == Gap).count() > 1;
        let possible = says && others <= if names_code { 3 } else { 1 }
            || plain && (selects && self.has(&[Pieces, Text]) || trails && self.has(&[Place]))
            || opens && others <= 2 && (trails || self.has(&[Place, Keep]) || rest && remark.text.contains(" of "));
        [(sure, Strength::Sure), (likely, Strength::Likely), (possible, Strength::Possible)]
            .into_iter()
            .find_map(|(holds, strength)| holds.then_some(strength))
    }
}
