//! Just enough syntax, for any language, to tell code from comments and prose.

use crate::model::file_types::FileKind;
use crate::model::lines;
use crate::model::path::{extension, file_name};
use crate::model::words::among;

const COMMENTS: [&str; 17] =
    ["<!--", "{/*", "/*", "(*", "{-", "{#", "{{!", "{{/*", "@*", "<%--", "<%#", "<#", "//", "--", "#", ";", "%"];
const WHOLE_LINE_COMMENTS: [&str; 9] = ["* ", "' ", "! ", "REM ", "rem ", "@REM ", "@rem ", ":: ", "\"\"\""];

/// The families of languages in which some character means what it does not elsewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Basic,
    /// C and the languages that end statements and quote characters as it does.
    C,
    /// A line is words parted by blanks: shells, build files, Lisp and the like.
    Commands,
    Css,
    Fortran,
    Go,
    /// TypeScript and JSX too.
    JavaScript,
    Json,
    /// Mostly text, with code only inside tags.
    Markup,
    Python,
    Restructured,
    Rust,
    Vim,
    Yaml,
    Other,
}

/// Files that are known by the part of their name before any extension.
const COMMAND_FILES: &str = "dockerfile containerfile makefile gnumakefile justfile procfile caddyfile bashrc \
    bash_profile bash_aliases zshrc zshenv zprofile envrc crontab codeowners gitattributes htaccess cmakelists";

impl Dialect {
    pub fn of(path: &str) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        let stem = name.trim_start_matches(['.', '_']).split('.').next().unwrap_or_default();
        match &*extension(path) {
            "vb" | "vbs" | "vba" | "bas" | "frm" | "puml" => Self::Basic,
            "c" | "h" | "cc" | "cpp" | "hpp" | "cs" | "java" => Self::C,
            "sh" | "bash" | "zsh" | "ksh" | "fish" | "bats" | "ps1" | "bat" | "cmd" | "tcl" => Self::Commands,
            "dockerfile" | "mk" | "cmake" | "conf" | "service" | "profile" => Self::Commands,
            "lisp" | "el" | "clj" | "cljs" | "scm" | "rkt" => Self::Commands,
            "css" | "scss" | "less" => Self::Css,
            "f" | "f90" | "f95" | "f03" | "f08" => Self::Fortran,
            "go" => Self::Go,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::JavaScript,
            "json" | "jsonl" => Self::Json,
            "html" | "htm" | "xhtml" | "xml" | "svg" => Self::Markup,
            "py" | "pyi" | "ipynb" => Self::Python,
            "rst" => Self::Restructured,
            "rs" => Self::Rust,
            "vim" => Self::Vim,
            "yaml" | "yml" => Self::Yaml,
            _ if among("vimrc gvimrc ideavimrc", stem) => Self::Vim,
            _ if among(COMMAND_FILES, stem) => Self::Commands,
            _ => Self::Other,
        }
    }

    /// As [`split_comment`], with the marks that would be code in another language.
    pub fn split_comment(self, line: &str) -> (&str, Option<&str>) {
        let mark = match self {
            Self::Basic => "'",
            Self::Fortran => "!",
            Self::Restructured => ".. ",
            Self::Vim => "\"",
            _ => return split_comment(line),
        };
        match line.trim_start().strip_prefix(mark) {
            Some(text) => ("", Some(text)),
            None => split_comment(line),
        }
    }

    /// Whether a blank beside punctuation carries meaning in this text.
    pub fn splits_at_blanks(self, text: &str) -> bool {
        let is_shell = |first: &str| first.starts_with("#!") && first.split(' ').any(|word| word.ends_with("sh"));
        matches!(self, Self::Commands | Self::Vim | Self::Yaml) || lines::split(text).next().is_some_and(is_shell)
    }

    /// Whether `...` is valid on a line of its own.
    pub fn has_ellipsis(self) -> bool {
        matches!(self, Self::Python | Self::Yaml)
    }

    /// Whether the text ends inside a string that spans lines.
    pub fn ends_in_string(self, text: &str) -> bool {
        let is_open = |quote: &str| text.matches(quote).count() % 2 == 1;
        match self {
            Self::Go | Self::JavaScript => is_open("`"),
            _ => is_open("\"\"\"") || is_open("'''") || text.rfind("r#\"") > text.rfind("\"#"),
        }
    }
}

/// Splits a line into its code and the text of its comment.
pub fn split_comment(line: &str) -> (&str, Option<&str>) {
    let indent = lines::indent(line);
    if let Some(text) = WHOLE_LINE_COMMENTS.iter().find_map(|mark| line[indent..].strip_prefix(mark)) {
        return ("", Some(text));
    }
    let mut open_quote = None;
    let mut previous = b' ';
    for (at, byte) in line.bytes().enumerate().skip(indent) {
        let is_apostrophe = byte == b'\'' && previous.is_ascii_alphanumeric();
        if open_quote.is_some() {
            if open_quote == Some(byte) && previous != b'\\' {
                open_quote = None;
            }
        } else if matches!(byte, b'"' | b'`' | b'\'') && !is_apostrophe {
            open_quote = Some(byte);
        } else if byte.is_ascii_punctuation() && b" \t;{}(,>".contains(&previous) {
            let is_operator = at > indent && matches!(byte, b';' | b'%');
            if !is_operator && let Some(text) = COMMENTS.iter().find_map(|mark| line[at..].strip_prefix(mark)) {
                return (&line[..at], Some(text));
            }
        }
        previous = byte;
    }
    (line, None)
}

/// A line that git writes into a file with a merge conflict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Start,
    Base,
    Divider,
    End,
}

impl Marker {
    pub fn on(line: &str, dialect: Dialect) -> Option<Self> {
        let (row, label) = line.trim_end().split_at_checked(7)?;
        let marker = match row {
            "<<<<<<<" => Self::Start,
            "|||||||" => Self::Base,
            "=======" => return label.is_empty().then_some(Self::Divider),
            ">>>>>>>" => Self::End,
            _ => return None,
        };
        let is_marker = match label {
            // A row of any mark underlines a heading in reStructuredText.
            "" => dialect != Dialect::Restructured,
            // These belong to a prompt format.
            " SEARCH" | " REPLACE" => false,
            _ => label.starts_with(' '),
        };
        is_marker.then_some(marker)
    }
}

/// Whether the line at this offset is only shown, in a document's code block or in a program's long string.
pub fn is_sample(path: &str, text: &str, offset: usize) -> bool {
    match FileKind::of(path) {
        FileKind::Documents => Fences::new(text).hold(offset),
        FileKind::Code => Dialect::of(path).ends_in_string(&text[..offset]),
        FileKind::Config => false,
    }
}

/// Each test for a sample reads the text from its start, so a rule tests only so many lines.
pub const MOST_SAMPLES: usize = 50;

/// Answers, for ascending offsets into a document, whether each lies in a fenced code block.
pub struct Fences<'a> {
    text: &'a str,
    done: usize,
    open: bool,
}

impl<'a> Fences<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, done: 0, open: false }
    }

    pub fn hold(&mut self, offset: usize) -> bool {
        let start = lines::around(self.text, offset..offset).start.max(self.done);
        let is_fence = |line: &&str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        if lines::split(&self.text[self.done..start]).filter(is_fence).count() % 2 == 1 {
            self.open = !self.open;
        }
        self.done = start;
        self.open
    }
}

/// A letter or digit of a script that puts spaces between words, or an underscore.
pub fn is_word(c: char) -> bool {
    let is_unspaced = matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..);
    c == '_' || (c.is_alphanumeric() && !is_unspaced)
}
