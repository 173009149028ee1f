//! What lies between words: operators, parentheses, line ends and heredocs.

use brush_parser::ParserOptions;

use super::line::{Line, Open};
use super::{Lists, Piece, Scanned, Scanner, Word};
use crate::shell::{BAD_SYNTAX, MAX_DEPTH, TOO_DEEP};

const OPERATORS: [&str; 20] = [
    ";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", "<&", ">&", "<>", ">|", "&>", ";", "&", "|",
    "<",
];

/// One whose body starts after the next newline.
struct Heredoc {
    end: String,
    literal: bool,
    strip_tabs: bool,
    word: usize,
}

impl Scanner<'_> {
    /// Reads to the end of the text or, if `enclosed`, past the closing parenthesis.
    pub(super) fn commands(&mut self, lists: &mut Lists, enclosed: bool) -> Scanned<()> {
        let (mut line, mut heredocs) = (Line::new(), Vec::new());
        loop {
            self.skip_blanks();
            self.count_token()?;
            if self.depth + line.open.len() > MAX_DEPTH {
                return Err(TOO_DEEP);
            }
            let closed = enclosed && line.open.is_empty() && self.eat(")");
            if closed || self.rest.is_empty() {
                self.finish(&mut line, lists);
                return if closed == enclosed { Ok(()) } else { Err(BAD_SYNTAX) };
            }
            let testing = line.open.last() == Some(&Open::Test);
            if testing && self.rest.starts_with(['\n', '(', ')', '&', '|', '<', '>']) {
                self.take(1);
            } else if self.eat("\n") {
                for heredoc in heredocs.drain(..) {
                    self.heredoc_body(&heredoc, enclosed)?;
                }
                if line.open.is_empty() && !line.unfinished {
                    self.finish(&mut line, lists);
                } else if !line.unfinished {
                    line.operator("\n");
                }
            } else if !(self.parenthesis(&mut line)? || self.operator(&mut line, &mut heredocs)?) {
                self.word_or_keyword(&mut line)?;
            }
        }
    }

    fn finish(&mut self, line: &mut Line, lists: &mut Lists) {
        if !line.tokens.is_empty() {
            match brush_parser::parse_tokens(&line.tokens, &ParserOptions::default()) {
                Ok(program) => lists.extend(program.complete_commands),
                Err(_) => self.script.trouble = Some(BAD_SYNTAX),
            }
        }
        line.tokens.clear();
        line.fresh = true;
    }

    fn push_word(&mut self, line: &mut Line, word: Word) {
        line.word(format!("#{}", self.script.words.len()), line.follows(&["function"]));
        self.script.words.push(word);
    }

    fn word_or_keyword(&mut self, line: &mut Line) -> Scanned<()> {
        let word = self.word()?;
        match word.bare() {
            Some(text) if self.rest.starts_with(['<', '>']) && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                line.descriptor(&text[..text.len().min(4)]);
            }
            Some(text) if line.keyword(text)? => {}
            _ => self.push_word(line, word),
        }
        Ok(())
    }

    fn parenthesis(&mut self, line: &mut Line) -> Scanned<bool> {
        let top = line.open.last().copied();
        if self.arithmetic() {
            self.push_word(line, Word::unknown());
        } else if self.eat(")") {
            match top {
                Some(Open::Pattern) => line.turn(Open::CaseBody),
                Some(Open::Subshell) => drop(line.open.pop()),
                _ => return Err(BAD_SYNTAX),
            }
            line.operator(")");
        } else if !self.eat("(") {
            return Ok(false);
        } else if top != Some(Open::Pattern) {
            line.operator("(");
            self.skip_blanks();
            if self.eat(")") {
                line.operator(")");
                line.unfinished = true;
            } else {
                line.open.push(Open::Subshell);
                // Keeps the grammar from trying `( (` as arithmetic, which takes exponential time.
                line.operator("\n");
            }
        }
        Ok(true)
    }

    fn operator(&mut self, line: &mut Line, heredocs: &mut Vec<Heredoc>) -> Scanned<bool> {
        if !self.rest.starts_with([';', '&', '|', '<', '>']) || self.at_process() {
            return Ok(false);
        }
        let operator = OPERATORS.into_iter().find(|operator| self.rest.starts_with(operator)).unwrap_or(">");
        self.take(operator.len());
        match operator {
            "<<" | "<<-" => {
                self.skip_blanks();
                let before = self.rest;
                self.word()?;
                let tag = &before[..before.len() - self.rest.len()];
                if tag.is_empty() {
                    return Err(BAD_SYNTAX);
                }
                let (end, word) = (brush_parser::unquote_str(tag), self.script.words.len());
                heredocs.push(Heredoc { literal: end != tag, end, strip_tabs: operator == "<<-", word });
                line.operator("<<<");
                self.push_word(line, Word::default());
            }
            ";;" | ";&" | ";;&" if line.open.last() == Some(&Open::CaseBody) => {
                line.turn(Open::Pattern);
                line.operator(";;");
            }
            "|&" => line.operator("|"),
            _ => {
                line.operator(operator);
                if !line.fresh {
                    // A subshell here would be parsed twice, as a process substitution.
                    self.skip_blanks();
                    if self.rest.starts_with('(') {
                        return Err(BAD_SYNTAX);
                    }
                }
            }
        }
        Ok(true)
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc, enclosed: bool) -> Scanned<()> {
        let mut body = String::new();
        while !self.rest.is_empty() {
            if heredoc.strip_tabs {
                self.take_until(|byte| byte != b'\t');
            }
            let ends = |after: &str| after.is_empty() || after.starts_with('\n') || enclosed && after.starts_with(')');
            if self.rest.strip_prefix(&heredoc.end).is_some_and(ends) {
                self.take(heredoc.end.len());
                self.eat("\n");
                break;
            }
            body += self.take(memchr::memchr(b'\n', self.rest.as_bytes()).map_or(self.rest.len(), |at| at + 1));
        }
        let mut word = Word::default();
        if heredoc.literal {
            word.0.push(Piece::Quoted(body));
        } else {
            // The shell finds a fault in a body only when it gets there, and then carries on.
            match self.within(&body).deeper(|scanner| scanner.quoted(&mut word, false)) {
                Err(BAD_SYNTAX) => word = Word::unknown(),
                scanned => scanned?,
            }
        }
        self.script.words[heredoc.word] = word;
        Ok(())
    }
}
