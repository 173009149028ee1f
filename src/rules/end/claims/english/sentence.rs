//! From a sentence's verbs to the files that they act on.

use super::role::Phrase;
use super::{
    AFTER_NAME, ASIDES, BEFORE_NAME, DETERMINERS, FILE_NOUNS, FILLERS, POINTERS, PREPOSITIONS, SELF, SYMPTOMS,
};
use super::{Verb, denies_change, is_hedge, lead};
use crate::rules::end::claims::tokens::{Token, Words};
use crate::rules::end::claims::{Scope, leading_files};

/// The files that one sentence claims.
pub fn claims<'a>(sentence: &[Token<'a>], scope: Scope) -> Vec<&'a str> {
    let sentence = without_preamble(sentence);
    let mut found = Vec::new();
    let mut clause = 0;
    // Whether the agent is the subject, so that "and updated" is its doing too.
    let mut is_own = false;
    for (at, token) in sentence.iter().enumerate() {
        let (before, after) = (&sentence[clause.max(at.saturating_sub(24))..at], &sentence[at + 1..]);
        // Unlike in "a null check has been added".
        let asks_to_check = token.word() == "check" && !Words("has have was were is to for in").holds(after.first());
        if is_hedge(token) || asks_to_check {
            if !(0..after.len().min(24)).any(|at| ends_doubt(&after[at..])) {
                break;
            }
            is_own = false;
        } else if token.is_mark(":-|") || ends_doubt(&sentence[at..]) {
            clause = at + 1;
        } else if Words("which that who they he she").holds(Some(token))
            // In "I set it in the constructor and ...", "it" is no new subject.
            || token.word() == "it" && !PREPOSITIONS.holds(after.first())
        {
            is_own = false;
        }
        let subject = without_fillers(before);
        let is_mine = SELF.holds(subject.last());
        let is_terse =
            subject.is_empty() && scope != Scope::Doubtful && (clause == 0 || is_own || is_label(&sentence[..clause]));
        let is_joined = is_own && before.last().is_some_and(|last| last.is_mark(",") || FILLERS.holds(Some(last)));
        let verb =
            if is_mine || is_terse || is_joined { Verb::of_agent(token, after.first()) } else { Verb::of(token) };
        if verb.is_none() && !token.word().ends_with("ed") && !Words("ran read found took set").holds(Some(token))
            || before.iter().any(is_hedge)
        {
            continue;
        }
        is_own |= is_mine || is_terse;
        match verb {
            Some(verb) if is_mine || is_terse || is_joined => objects(verb, token.word(), after, &mut found),
            Some(verb) if scope != Scope::Doubtful && clause == 0 => {
                passive(verb, token.word(), subject, after, &mut found)
            }
            _ => {}
        }
    }
    found
}

/// A leading clause that gives a reason casts no doubt on what follows: "As you asked, I ...".
fn without_preamble<'t, 'a>(sentence: &'t [Token<'a>]) -> &'t [Token<'a>] {
    const OPENERS: Words =
        Words("as to since because per after before for in so while although though given like based following");
    let end = sentence.windows(2).take(24).position(|pair| pair[0].is_mark(",") && SELF.holds(pair.get(1)));
    let is_preamble = |end: &usize| {
        let clause = &sentence[..*end];
        OPENERS.holds(clause.first())
            && !Words("if unless suppose example scenario theory").any_of(clause)
            && !clause.iter().any(|token| token.is_mark(":;-"))
    };
    end.filter(is_preamble).map_or(sentence, |end| &sentence[end + 1..])
}

/// Whether a clause starts here that earlier hedges do not reach: "There was no test, so I ...".
fn ends_doubt(tokens: &[Token<'_>]) -> bool {
    tokens[0].is_mark(";") || tokens[0].word() == "but" || tokens[0].word() == "so" && SELF.holds(tokens.get(1))
}

/// Whether what precedes a colon or a dash is short, and no other author: "Docs: updated ...".
fn is_label(tokens: &[Token<'_>]) -> bool {
    tokens.len() <= 8 && tokens[0] != Token::Other && lead(tokens) != Scope::Doubtful
}

fn without_fillers<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let is_filler = |token: &Token<'_>| token.is_mark(",") || FILLERS.holds(Some(token));
    &tokens[..tokens.iter().rposition(|token| !is_filler(token)).map_or(0, |last| last + 1)]
}

/// "`a.md` has been updated", "`a.md` updated", "Plan saved to `a.md`", "Changes made to `a.md`:".
fn passive<'a>(verb: Verb, word: &str, subject: &[Token<'a>], after: &[Token<'a>], found: &mut Vec<&'a str>) {
    let is_auxiliary = |token: &&Token<'_>| Words("has have been was were is are now also both all").holds(Some(token));
    let (subject, auxiliaries) =
        subject.split_at(subject.len() - subject.iter().rev().take_while(is_auxiliary).count());
    let rest = &after[..after.len().min(24)];
    let is_present = Words("is are").any_of(auxiliaries);
    let is_past = Words("was were").any_of(auxiliaries);
    if Words("by when whenever if before after during while since every each automatically only ago last").any_of(rest)
        || Words("wrote rewrote overwrote").has(word)
    {
        return;
    }
    let is_lead = |token: &&Token<'_>| [DETERMINERS, BEFORE_NAME, FILE_NOUNS].iter().any(|set| set.holds(Some(token)));
    let (files, tail) = leading_files(&subject[subject.iter().take_while(is_lead).count()..]);
    if !files.is_empty() {
        let ends = rest.first().is_none_or(|next| next.is_mark(".,:-(;") || AFTER_NAME.holds(Some(next)));
        let is_plain = rest.iter().all(|token| token.file().is_none()) && !Words("in on at from").holds(rest.first());
        let fits = tail.iter().all(|token| FILE_NOUNS.holds(Some(token))) && ends && (is_plain || !is_past);
        let is_whole = !matches!(verb, Verb::Move | Verb::Remove) && !is_put_elsewhere(word, after);
        if fits && is_whole && (!is_present || Words("updated fixed").has(word) && rest.len() <= 1) {
            let phrase = Phrase { verb, word, before: subject, after, is_place: false };
            found.extend(files.into_iter().filter(|name| !phrase.only_mentions(name)));
        }
    }
    let is_saving = Words("saved written created added appended").has(word) && subject.len() <= 4;
    let is_result = Words("plan report summary results notes analysis review documentation").any_of(subject);
    let is_account = word == "made" && auxiliaries.is_empty() && Words("changes").holds(subject.last());
    let is_account = is_account && lead(subject) == Scope::Changed && rest.last().is_some_and(|last| last.is_mark(":"));
    let is_done = is_account
        || Words("been").any_of(auxiliaries)
        || is_saving && (is_result && !is_present || auxiliaries.is_empty());
    if is_done && PREPOSITIONS.holds(after.first()) {
        objects(verb, word, after, found);
    }
}

/// "Added `a.log` to the ignore list" changes the list, but "added `a.py` to parse the input" creates the file.
fn is_put_elsewhere(word: &str, after: &[Token<'_>]) -> bool {
    const PURPOSES: Words = Words("cover handle test hold document describe explain run keep check verify track store");
    let is_purpose =
        PURPOSES.holds(after.get(1)) || DETERMINERS.holds(after.get(2)) && !DETERMINERS.holds(after.get(1));
    Words("added appended prepended inserted saved set").has(word)
        && Words("to into as in").holds(after.first())
        && !is_purpose
}

/// Follows a verb's phrase to the files that it acts on.
fn objects<'a>(verb: Verb, word: &str, phrase: &[Token<'a>], found: &mut Vec<&'a str>) {
    // Whether a name here would be claimed, and whether it would be as the place of the change.
    let (mut is_open, mut is_place) = (!matches!(verb, Verb::Move | Verb::Remove), false);
    // After "tests for the parser", "in" may tell where the parser is.
    let mut is_nested = false;
    let mut is_symptom = false;
    let (mut rest, mut budget) = (phrase, 14);
    while let [token, after @ ..] = rest
        && budget > 0
    {
        let before = &phrase[..phrase.len() - rest.len()];
        let previous = before.last();
        let text = token.word();
        budget -= 1;
        match token {
            Token::File(_) => {
                let (mut files, mut after) = leading_files(rest);
                let nouns = usize::from(FILE_NOUNS.holds(after.first()));
                after = &after[nouns..];
                let ends =
                    after.first().is_none_or(|next| matches!(next, Token::Mark(_)) || AFTER_NAME.holds(Some(next)));
                if !ends || after.first().is_some_and(|next| next.is_mark(">")) {
                    // The last name is the subject of a new clause, or describes a noun: "`a.json` parsing".
                    files.pop();
                    files.retain(|_| Words("is are was now still remains stays has needs").holds(after.first()));
                }
                let is_indirect = is_place && verb == Verb::Fix && (is_symptom || Words("by").holds(after.first()));
                let is_source = !is_place
                    && (is_put_elsewhere(word, after)
                        || word == "replaced" && Words("with by in").holds(after.first()));
                if is_open && !is_indirect && !is_source && !denies_change(parenthesis(after)) {
                    let phrase = Phrase { verb, word, before, after, is_place };
                    found.extend(files.into_iter().filter(|name| !phrase.only_mentions(name)));
                    match &after[parenthesis(after).len()..] {
                        [joint, more @ ..] if joint.is_mark(",") || joint.word() == "and" => (rest, budget) = (more, 4),
                        _ => return,
                    }
                    is_nested = true;
                } else {
                    (rest, is_open, is_nested) = (after, false, false);
                }
                continue;
            }
            Token::Mark('(' | ':' | ',' | '-' | '|')
                if !is_place && !is_nested && after.first().is_some_and(|next| next.file().is_some()) =>
            {
                let is_apposition =
                    previous.is_none() || FILE_NOUNS.holds(previous) || token.is_mark("(") && !is_symptom;
                is_open = is_apposition && verb != Verb::Remove && (verb != Verb::Move || word == "made");
            }
            Token::Word(_) if PREPOSITIONS.has(text) => {
                let is_pointed = POINTERS.holds(previous) && text != "in" && verb != Verb::Remove
                    || previous.is_some_and(|previous| previous.word().ends_with("ed"))
                    || Words("found shown seen one ones those pattern").holds(previous);
                if is_pointed || text == "with" && word != "replaced" && !is_nested && verb != Verb::Make {
                    return;
                }
                let holds_tests =
                    is_symptom && after.first().and_then(Token::file).is_some_and(|name| name.contains("test"));
                is_open = verb.leads_to(text) && (!is_nested || holds_tests || Words("to into").has(text));
                is_nested |=
                    !verb.leads_to(text) && text != "of" && !Words("replaced renamed changed bumped").has(word);
                is_place = true;
            }
            // What is made here is no file, and the changes in it need not be the agent's.
            Token::Word(_) if Words("pr commit stash ticket").has(text) && DETERMINERS.holds(previous) => return,
            Token::Word(_) if Words("changes edits").has(text) && Words("your their").holds(previous) => return,
            Token::Word(_) if text == "it" && previous.is_none() => is_open = false,
            Token::Word(_) if ASIDES.has(text) || Verb::of(token).is_some() && FILLERS.holds(previous) => return,
            Token::Word(_) if text.ends_with("ing") && DETERMINERS.holds(after.first()) => return,
            Token::Word(_)
                if DETERMINERS.has(text) || BEFORE_NAME.has(text) || FILE_NOUNS.has(text) || text == "and" =>
            {
                is_open |= !is_place
                    && !is_nested
                    && verb == Verb::Make
                    && (FILE_NOUNS.has(text) || Words("called named").has(text));
                is_open |= !is_place && word == "made" && text == "new";
            }
            Token::Word(_) | Token::Other => {
                is_symptom |= SYMPTOMS.has(text);
                // "... to use the settings in": an infinitive starts a clause of its own.
                if Words("to").holds(previous)
                    && *token != Token::Other
                    && !text.starts_with(|c: char| c.is_ascii_digit())
                {
                    return;
                }
                is_open = false;
            }
            // "Changed `x` → `y` in"
            Token::Mark('>') if previous == Some(&Token::Other) && after.first() == previous => {}
            Token::Mark(_) => return,
        }
        rest = after;
    }
}

fn parenthesis<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let end = tokens.iter().take(24).position(|token| token.is_mark(")"));
    end.filter(|_| tokens[0].is_mark("(")).map_or(&[], |end| &tokens[..=end])
}
