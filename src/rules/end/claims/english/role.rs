//! Names that stand where a changed file would, but play another part in the sentence.

use super::{FILE_NOUNS, Verb, reports_change};
use crate::rules::end::claims::kind::{Kind, is_brief, is_script, may_be_library};
use crate::rules::end::claims::tokens::{Token, Words};

/// A verb's phrase, cut at the names in it.
pub struct Phrase<'t, 'a> {
    pub verb: Verb,
    pub word: &'t str,
    /// From the verb to the names, or the subject of a passive verb.
    pub before: &'t [Token<'a>],
    pub after: &'t [Token<'a>],
    /// Whether the names follow a preposition.
    pub is_place: bool,
}

impl Phrase<'_, '_> {
    pub fn only_mentions(&self, name: &str) -> bool {
        self.is_source_of_work(name)
            || self.is_used_at_run_time(name)
            || self.is_mended_elsewhere(name)
            || self.is_library(name)
            || self.word == "built" && !is_script(name)
    }

    /// "Implemented the plan in `a.md`", "fixed the findings in `review.md`".
    fn is_source_of_work(&self, name: &str) -> bool {
        const BRIEFS: Words = Words("plan spec specification design requirements proposal contract");
        const REMARKS: Words = Words("issue issues bug bugs findings comments items problems feedback suggestions");
        let is_in = Words("in inside within under").any_of(self.before);
        let carries_out = Words("implemented applied built").has(self.word);
        let may_carry_out = self.verb == Verb::Fix || Words("made added created").has(self.word);
        match Kind::of(name) {
            Kind::Document => {
                carries_out && (is_in || !self.is_place)
                    || is_in && self.verb == Verb::Fix && REMARKS.any_of(self.before)
                    || is_in && may_carry_out && is_brief(name) && !BRIEFS.any_of(self.before)
            }
            Kind::Data => is_in && carries_out,
            Kind::Code | Kind::Test => is_in && carries_out && BRIEFS.any_of(self.before),
        }
    }

    /// "Added an export to `a.csv`", "added a route at `feed.php`".
    fn is_used_at_run_time(&self, name: &str) -> bool {
        const FEATURES: Words = Words(
            "export exports exporting output logging caching cache saving writing persistence storage backup backups \
             download upload dump sync route routes endpoint endpoints",
        );
        let is_address = Words("route routes endpoint endpoints url").any_of(self.before)
            && Words("at under").holds(self.before.last());
        let is_content = matches!(Kind::of(name), Kind::Data | Kind::Document);
        let is_feature = self.before.iter().rev().take(3).any(|token| FEATURES.holds(Some(token)));
        is_address || self.is_place && is_feature && is_content && !Words("wrote written saved").has(self.word)
    }

    /// "Fixed `test_a.py`", "fixed `build.sh` by correcting `a.c`".
    fn is_mended_elsewhere(&self, name: &str) -> bool {
        let tells_edit = reports_change(self.after);
        let names_another = (tells_edit || Words("by with via").holds(self.after.first()))
            && self.after.iter().take(16).any(|token| token.file().is_some());
        self.verb == Verb::Fix && !self.is_place && (names_another || Kind::of(name) == Kind::Test && !tells_edit)
    }

    /// "Added `big.js`", "updated `big.js` to 6.2".
    fn is_library(&self, name: &str) -> bool {
        let is_version = |token: &Token<'_>| {
            *token == Token::Other
                || Words("version latest").holds(Some(token))
                || token.word().trim_start_matches('v').parse::<u32>().is_ok()
        };
        let is_upgrade = Words("to from").holds(self.after.first())
            && self.after.iter().skip(1).find(|token| token.word() != "the").is_some_and(is_version);
        let is_called_file = FILE_NOUNS.any_of(self.before) || Words("new").any_of(self.before);
        may_be_library(name)
            && !self.is_place
            && !is_called_file
            && (is_upgrade || Words("added bumped set").has(self.word))
    }
}
