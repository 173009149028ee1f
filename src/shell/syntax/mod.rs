//! Shell text to a syntax tree.
//!
//! The grammar is brush-parser's, but it is never given the text: its tokenizer and word parser hang, overflow the
//! stack or panic on short inputs. It gets operators, keywords whose nesting was counted, and a number for each word.

mod word;

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::{ParserOptions, SourcePosition, SourceSpan, Token, ast};

pub use self::word::{Parameter, Piece, Word, is_name, unescape};
use super::{BAD_SYNTAX, MAX_DEPTH, MAX_LENGTH, MAX_TOKENS, TOO_DEEP, TOO_LONG};

pub type Lists = Vec<ast::CompoundList>;
type Scanned<T> = Result<T, &'static str>;

#[derive(Default)]
pub struct Script {
    /// The lines that parsed.
    pub lists: Lists,
    pub trouble: Option<&'static str>,
    words: Vec<Word>,
    pub tokens: usize,
}

impl Script {
    /// The word behind a number in the tree, and that number.
    pub fn word(&self, token: &str) -> (&Word, usize) {
        let number = token.strip_prefix('#').and_then(|number| number.parse().ok()).unwrap_or(0);
        (&self.words[number], number)
    }
}

pub fn parse(text: &str) -> Rc<Script> {
    let mut script = Script { words: vec![Word::unknown()], ..Script::default() };
    let mut lists = Vec::new();
    let head = &text[..text.floor_char_boundary(MAX_LENGTH)];
    let scanned = Scanner { rest: head, script: &mut script, depth: 0 }.commands(&mut lists, false);
    let trouble = if head.len() < text.len() { Some(TOO_LONG) } else { scanned.err().or(script.trouble) };
    Rc::new(Script { lists, trouble, ..script })
}

struct Scanner<'a> {
    rest: &'a str,
    script: &'a mut Script,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Subshell,
    Group,
    If,
    Loop,
    ForHead,
    CaseHead,
    Pattern,
    CaseBody,
    Test,
}

struct Heredoc {
    end: String,
    literal: bool,
    strip_tabs: bool,
    word: usize,
}

/// The tokens of one top-level line, with the compound commands that are open in it.
struct Line {
    tokens: Vec<Token>,
    open: Vec<Open>,
    heredocs: Vec<Heredoc>,
    /// A command may start here, so a keyword counts as one.
    fresh: bool,
    /// A newline here does not end the line.
    unfinished: bool,
    span: SourceSpan,
}

impl Line {
    fn new() -> Self {
        let position = |index| Arc::new(SourcePosition { index, line: 1, column: 1 });
        let span = SourceSpan { start: position(0), end: position(1) };
        Self { tokens: Vec::new(), open: Vec::new(), heredocs: Vec::new(), fresh: true, unfinished: false, span }
    }

    fn operator(&mut self, text: &str) {
        self.tokens.push(Token::Operator(text.into(), self.span.clone()));
        self.fresh = !text.contains(['<', '>']);
        self.unfinished = matches!(text, "&&" | "||" | "|");
    }

    fn word(&mut self, text: impl Into<String>, fresh: bool) {
        self.tokens.push(Token::Word(text.into(), self.span.clone()));
        (self.fresh, self.unfinished) = (fresh, false);
    }

    /// The grammar tells `2>` from `2 >` by the spans.
    fn descriptor(&mut self, digits: &str) {
        let span = SourceSpan { start: self.span.start.clone(), end: self.span.start.clone() };
        self.tokens.push(Token::Word(digits.into(), span));
    }

    fn follows(&self, texts: &[&str]) -> bool {
        self.tokens.last().is_some_and(|token| texts.contains(&token.to_str()))
    }

    fn turn(&mut self, to: Open) {
        self.open.pop();
        self.open.push(to);
    }

    /// Takes the word if it is a keyword here.
    fn keyword(&mut self, text: &str) -> Scanned<bool> {
        let top = self.open.last().copied();
        match (top, text) {
            _ if self.follows(&["for", "case", "function"]) => return Ok(false),
            (Some(Open::Test), "]]") => {
                self.open.pop();
                return Ok(true);
            }
            (Some(Open::CaseHead), "in") => self.turn(Open::Pattern),
            (Some(Open::ForHead), "in" | "do") => self.turn(Open::Loop),
            (Some(Open::Pattern | Open::CaseBody), "esac") if self.fresh => {
                self.open.pop();
                self.word(text, true);
                self.word("}", true);
                return Ok(true);
            }
            (Some(Open::Pattern | Open::Test), _) => return Ok(false),
            _ if !self.fresh => return Ok(false),
            (_, "time") => return Ok(true),
            (_, "[[") => {
                self.open.push(Open::Test);
                return Ok(false);
            }
            (_, "{") => self.open.push(Open::Group),
            (_, "if") => self.open.push(Open::If),
            (_, "while" | "until") => self.open.push(Open::Loop),
            (_, "for") => self.open.push(Open::ForHead),
            (_, "case") => {
                // The grammar's time doubles with each level of `case`, and it takes `esac)` for a pattern.
                if self.open.iter().filter(|open| **open == Open::CaseBody).count() >= 3 {
                    return Err(TOO_DEEP);
                }
                self.open.push(Open::CaseHead);
                self.word("{", true);
            }
            (Some(Open::Group), "}") | (Some(Open::If), "fi") | (Some(Open::Loop), "done") => drop(self.open.pop()),
            (_, "then" | "elif" | "else" | "do" | "!" | "function") => {}
            (_, "}" | "fi" | "done" | "esac") => return Err(BAD_SYNTAX),
            _ => return Ok(false),
        }
        self.word(text, !matches!(text, "for" | "case" | "function") && (top, text) != (Some(Open::ForHead), "in"));
        Ok(true)
    }
}

const OPERATORS: [&str; 20] = [
    ";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", "<&", ">&", "<>", ">|", "&>", ";", "&", "|",
    "<",
];

impl<'a> Scanner<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stop).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.starts_with(prefix) && !self.take(prefix.len()).is_empty()
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    fn count_token(&mut self) -> Scanned<()> {
        self.script.tokens += 1;
        if self.script.tokens > MAX_TOKENS { Err(TOO_LONG) } else { Ok(()) }
    }

    fn deeper<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        if self.depth >= MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    fn within<'b>(&'b mut self, text: &'b str) -> Scanner<'b> {
        Scanner { rest: text, script: self.script, depth: self.depth }
    }

    /// Reads to the end of the text or, if `enclosed`, past the closing parenthesis.
    fn commands(&mut self, lists: &mut Lists, enclosed: bool) -> Scanned<()> {
        let mut line = Line::new();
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
                for heredoc in std::mem::take(&mut line.heredocs) {
                    self.heredoc_body(&heredoc, enclosed)?;
                }
                if line.open.is_empty() && !line.unfinished {
                    self.finish(&mut line, lists);
                } else if !line.unfinished {
                    line.operator("\n");
                }
            } else if !(self.parenthesis(&mut line)? || self.operator(&mut line)?) {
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

    fn operator(&mut self, line: &mut Line) -> Scanned<bool> {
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
                line.heredocs.push(Heredoc { literal: end != tag, end, strip_tabs: operator == "<<-", word });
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
