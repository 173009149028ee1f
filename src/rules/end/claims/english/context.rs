//! What the words around a name say of it: headings, notes in lists, and signs that the work is not the agent's.

use super::{ASIDES, PREPOSITIONS, SELF, Verb, is_hedge};
use crate::rules::end::claims::Scope;
use crate::rules::end::claims::tokens::{Token, Words};

/// Whether the note after a name starts by telling of a change: "- added a flag", "(new)".
pub fn reports_change(note: &[Token<'_>]) -> bool {
    match note {
        [Token::Mark('(' | '|'), Token::Word(word), rest @ ..] if word == "new" => {
            rest.first().is_none_or(|next| next.is_mark("),|") || next.word() == "file")
        }
        [mark, verb, rest @ ..] if mark.is_mark(":-(|") => {
            // "Created by the installer" and "generated at build time" describe the file.
            let describes =
                Words("by at on when during from in if automatically once after to for").holds(rest.first());
            matches!(Verb::of(verb), Some(Verb::Change | Verb::Fix | Verb::Make | Verb::Remove))
                && !describes
                && !Words("generated saved written extended fixed").holds(Some(verb))
        }
        _ => false,
    }
}

/// Whether the note after a name says that the file is gone, was left alone or is still to do.
pub fn denies_change(note: &[Token<'_>]) -> bool {
    const UNTOUCHED: Words = Words("unchanged untouched unmodified skipped pending todo planned as-is read-only needs");
    const DOUBTS: Words = Words("no not none will would should could to still kept left only existing reviewed read");
    let is_gone = |pair: &[Token<'_>]| {
        Words("deleted removed renamed moved merged").holds(pair.first())
            && pair.get(1).is_none_or(|next| {
                matches!(next, Token::Mark(_)) || Words("file entirely to into as since because").holds(Some(next))
            })
    };
    // In "- added a warning for skipped rows", the later words are about the change.
    UNTOUCHED.any_of(if reports_change(note) { &note[..note.len().min(4)] } else { note })
        || (0..note.len()).any(|at| is_gone(&note[at..]))
        || note
            .windows(2)
            .any(|pair| pair[0].is_mark(":-(|") && (DOUBTS.holds(pair.get(1)) || pair[1].word().ends_with("n't")))
        || has_pair(note, Words("no not"), Words("change changes changed modified edits touched created"))
}

/// Whether the note after a name says what to do, as the entries of a plan do.
pub fn gives_order(note: &[Token<'_>]) -> bool {
    const ORDERS: Words = Words("add create update modify change remove delete implement replace move rename refactor");
    note.first().is_some_and(|mark| mark.is_mark(":-|")) && ORDERS.holds(note.get(1))
}

fn has_pair(tokens: &[Token<'_>], first: Words, second: Words) -> bool {
    tokens.windows(2).any(|pair| first.holds(pair.first()) && second.holds(pair.get(1)))
}

/// What a heading, a label or the sentence before a list says of what follows.
pub fn lead(words: &[Token<'_>]) -> Scope {
    const DOUBTFUL: Words = Words(
        "plan planned proposed proposal suggested suggestion suggestions recommended recommendation recommendations \
         todo remaining needed required option options example examples scenario scenarios would will i'll should could \
         if unchanged untouched expected pending future steps flow hypothetical commit commits history log pr \
         upstream incoming uncommitted unstaged untracked staged you your user diff how behavior behaviour output \
         findings",
    );
    const CHANGES: Words = Words(
        "changed modified created updated added edited touched written wrote generated new changes modifications edits",
    );
    const REST: Words = Words(
        "file files the following these here here's are is a i i've we have has been was were what that made summary \
         of key all and or list also done in total across two three four five six test tests doc docs documentation \
         source code config successfully just created/modified modified/created added/modified created/updated",
    );
    let is_change = |token: &Token<'_>| CHANGES.has(token.word().split('/').next().unwrap_or_default());
    let is_known = |token: &Token<'_>| {
        is_change(token) || REST.holds(Some(token)) || token.is_mark("(),.-") || token.word().parse::<u32>().is_ok()
    };
    let is_report = words.iter().take(3).any(|token| SELF.holds(Some(token)))
        && words.iter().any(|token| Verb::of(token).is_some())
        || words.first().is_some_and(|first| Verb::of(first).is_some());
    let is_to_do = has_pair(words, Words("to"), Words("create modify change update add edit do make be"))
        || has_pair(
            words,
            Words("not no"),
            Words("yet done changed changing changes modified touched created updated"),
        );
    if !is_report && (DOUBTFUL.any_of(words) || is_to_do)
        || words.iter().any(|token| token.word().ends_with("n't"))
        || has_pair(words, Words("when"), Words("run invoked called executed"))
        || is_elsewhere(words)
    {
        Scope::Doubtful
    } else if words.iter().any(is_change) && words.iter().all(is_known) || is_report && announces_files(words) {
        Scope::Changed
    } else {
        Scope::Neutral
    }
}

/// "I created two test scripts", "Updated the calls in these files".
fn announces_files(words: &[Token<'_>]) -> bool {
    let mut phrase = words.iter().skip_while(|token| Verb::of(token).is_none());
    let is_writing = matches!(phrase.next().and_then(Verb::of), Some(Verb::Change | Verb::Fix | Verb::Make));
    let is_plural = |token: &Token<'_>| Words("files scripts modules documents").holds(Some(token));
    let stop = phrase.enumerate().find(|(_, token)| {
        let word = token.word();
        is_plural(token) || ASIDES.has(word) || PREPOSITIONS.has(word) && !Words("in across").has(word)
    });
    let is_put = has_pair(words, Words("files"), Words("to into")) && Words("added").any_of(words);
    is_writing && !is_put && !words.iter().any(is_hedge) && stop.is_some_and(|(at, token)| at < 8 && is_plural(token))
}

/// Whether a table's header sets things side by side that the agent need not have done.
pub fn is_comparison(header: &[Token<'_>]) -> bool {
    Words("commit author pr branch scenario step proposed needed").any_of(header)
}

/// Whether the sentence puts its change at another time, on another machine or in other hands.
pub fn is_elsewhere(sentence: &[Token<'_>]) -> bool {
    const PLACES: Words = Words("server remote host container vm pod cluster device instance branch github");
    Words("previously earlier already yesterday originally ago ssh temporarily temporary throwaway").any_of(sentence)
        || has_pair(
            sentence,
            Words("previous prior last another other"),
            Words("session sessions conversation commit commits pr week time"),
        )
        || has_pair(sentence, Words("in by"), Words("commit pr you someone upstream"))
        || sentence.windows(4).any(|four| Words("on inside").holds(four.first()) && PLACES.any_of(&four[1..]))
        || sentence.windows(3).any(|three| Words("in into to").holds(three.first()) && three[2].word() == "container")
}

/// Whether the sentence shows that the message is about a commit, a branch or a proposal.
pub fn is_commentary(sentence: &[Token<'_>]) -> bool {
    const WORKS: Words = Words("pr commit commits branch diff patch release merge pull");
    const DOES: Words =
        Words("adds introduces changes contains includes has implements makes modifies touches shows does brought");
    has_pair(sentence, WORKS, DOES)
        || has_pair(sentence, Words("code pr"), Words("review")) && sentence.len() <= 12
        || has_pair(sentence, Words("my implementation proposed"), Words("plan proposal"))
        || sentence.windows(3).any(|three| three[0].word() == "reviewed" && WORKS.holds(three.last()))
        || has_pair(sentence, Words("dry"), Words("run"))
}

/// Whether the sentence says that what was just told of is gone again.
pub fn takes_back(sentence: &[Token<'_>]) -> bool {
    has_pair(
        sentence,
        Words("deleted removed reverted undid discarded cleaned rolled stashed"),
        Words("it them both that afterwards again"),
    ) || has_pair(sentence, Words("then since later"), Words("deleted reverted undid discarded"))
        || has_pair(sentence, Words("write edit"), Words("failed"))
        || has_pair(sentence, Words("was"), Words("denied rejected blocked refused"))
}
