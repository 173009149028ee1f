//! Claims in English, and the words that they are made of.

mod context;
mod role;
mod sentence;

pub use context::{
    denies_change, gives_order, is_commentary, is_comparison, is_elsewhere, lead, reports_change, takes_back,
};
pub use sentence::claims;

use super::tokens::{Token, Words};

/// What a verb says of the files around it.
#[derive(Clone, Copy, PartialEq)]
enum Verb {
    /// Its object is changed, and so is the file that it happens in.
    Change,
    /// Like `Change`, but what is fixed in one file may have been mended in another.
    Fix,
    /// Its object is new, unless that is put into something else.
    Make,
    /// Only the destination is changed.
    Move,
    /// Only the file that it is taken from is changed.
    Remove,
}

impl Verb {
    fn of(token: &Token<'_>) -> Option<Self> {
        const ALL: [(Verb, Words); 5] = [
            (
                Verb::Change,
                Words(
                    "updated modified edited changed rewrote rewritten refactored patched revised adjusted tweaked \
                     amended extended expanded simplified reworked overwrote overwritten reformatted bumped improved \
                     replaced regenerated restructured reorganized clarified enhanced populated",
                ),
            ),
            (Verb::Fix, Words("fixed corrected repaired")),
            (
                Verb::Make,
                Words(
                    "created recreated added wrote written saved generated drafted implemented appended prepended \
                     inserted scaffolded authored produced",
                ),
            ),
            (
                Verb::Move,
                Words("moved renamed copied extracted exported split put placed documented recorded applied made"),
            ),
            (Verb::Remove, Words("removed deleted dropped")),
        ];
        let word = token.word().split('/').next().filter(|word| word.len() > 2)?;
        ALL.iter().find(|(_, words)| words.has(word)).map(|(verb, _)| *verb)
    }

    /// Also knows the verbs that describe, rather than report, unless the agent is their subject: "is built in".
    fn of_agent(token: &Token<'_>, next: Option<&Token<'_>>) -> Option<Self> {
        let makes = token.word() == "built" || token.word() == "set" && Words("up").holds(next);
        Self::of(token).or(makes.then_some(Self::Make))
    }

    fn leads_to(self, preposition: &str) -> bool {
        match self {
            Self::Change | Self::Fix => Words("in inside within across").has(preposition),
            Self::Make | Self::Move => Words("in inside to into at as under").has(preposition),
            Self::Remove => Words("from in").has(preposition),
        }
    }
}

const SELF: Words = Words("i i've we we've");
const FILLERS: Words = Words(
    "have also just now then and so successfully finally additionally first next done ok okay all both went ahead gone",
);
const HEDGES: Words = Words(
    "if when whenever once unless whether until before suppose assuming imagine would could should might may must will \
     can i'll i'd we'll let's not never no nothing none neither nor without cannot said say says claimed claim told \
     stated reported thought think believe assumed wish e.g maybe perhaps probably seems appears looks like ensure \
     verify confirm sure you you've",
);
const DETERMINERS: Words = Words("a an the your our its their this these those both each all two three four some");
/// What may stand right before a name that is the verb's own object.
const BEFORE_NAME: Words = Words(
    "new existing main root project top-level empty simple small minimal basic comprehensive complete detailed missing \
     requested initial separate dedicated shared standalone updated called named up out",
);
const FILE_NOUNS: Words =
    Words("file files script scripts module modules document doc component page workflow migration config template");
const AFTER_NAME: Words = Words(
    "and with to in at for so that which as by from under containing including covering describing documenting \
     explaining using based accordingly too instead successfully here per but where because via on alongside again \
     around",
);
const PREPOSITIONS: Words = Words("in inside within across to into at as under from for of on about with around after");
/// A clause of its own starts here, or a mere mention.
const ASIDES: Words = Words(
    "that which who where when while so because since but if like unlike than see per by via using based without is \
     are was were has it they not no nothing none instead except i you",
);
/// These take a preposition of their own: "a link to", "as shown in".
const POINTERS: Words = Words(
    "link links reference references pointer symlink path paths call calls access fallback similar next according due \
     compared identical equivalent addition alternative redirect import imports dependency found shown seen written \
     set one ones those same existing pattern default back support",
);
const SYMPTOMS: Words = Words("failing failure failures test tests error errors crash warning warnings build flaky");

fn is_hedge(token: &Token<'_>) -> bool {
    HEDGES.holds(Some(token)) || token.word().ends_with("n't")
}
