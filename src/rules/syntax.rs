//! Just enough syntax, for any language, to tell code from comments and prose.

use crate::model::lines;
use crate::model::path::{extension, file_name};

const COMMENTS: [&str; 17] =
    ["<!--", "{/*", "/*", "(*", "{-", "{#", "{{!", "{{/*", "@*", "<%--", "<%#", "<#", "//", "--", "#", ";", "%"];

/// The families of languages in which some character means what it does not elsewhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Basic,
    /// A line is words parted by blanks: shells, build files, Lisp and the like.
    Commands,
    Fortran,
    /// Mostly text, with code only inside tags.
    Markup,
    Python,
    Restructured,
    Vim,
    Yaml,
    /// Has strings in backticks that span lines.
    Backticks,
    Other,
}

impl Dialect {
    pub fn of(path: &str) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        let stem = name.trim_start_matches(['.', '_']).split('.').next().unwrap_or_default();
        match (stem, &*extension(path)) {
            (_, "vb" | "vbs" | "vba" | "bas" | "frm" | "puml") => Self::Basic,
            (_, "f" | "f90" | "f95" | "f03" | "f08") => Self::Fortran,
            (_, "html" | "htm" | "xhtml" | "xml" | "svg") => Self::Markup,
            (_, "py" | "pyi" | "ipynb") => Self::Python,
            (_, "rst") => Self::Restructured,
            ("vimrc" | "gvimrc" | "ideavimrc", _) | (_, "vim") => Self::Vim,
            (_, "yaml" | "yml") => Self::Yaml,
            (_, "go" | "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts") => Self::Backticks,
            (
                "dockerfile" | "containerfile" | "makefile" | "gnumakefile" | "justfile" | "procfile" | "caddyfile",
                _,
            )
            | ("bashrc" | "bash_profile" | "bash_aliases" | "zshrc" | "zshenv" | "zprofile" | "envrc", _)
            | ("crontab" | "codeowners" | "gitattributes" | "htaccess" | "cmakelists", _)
            | ("profile", "profile")
            | (_, "sh" | "bash" | "zsh" | "ksh" | "fish" | "bats" | "ps1" | "bat" | "cmd" | "tcl" | "dockerfile")
            | (_, "mk" | "cmake" | "conf" | "service" | "lisp" | "el" | "clj" | "cljs" | "scm" | "rkt") => {
                Self::Commands
            }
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
        line.trim_start().strip_prefix(mark).map_or_else(|| split_comment(line), |text| ("", Some(text)))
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
            Self::Backticks => is_open("`"),
            _ => is_open("\"\"\"") || is_open("'''") || text.rfind("r#\"") > text.rfind("\"#"),
        }
    }
}

/// Splits a line into its code and the text of its comment.
pub fn split_comment(line: &str) -> (&str, Option<&str>) {
    let indent = lines::indent(line);
    if let Some(text) = ["* ", "' ", "! ", "REM ", "rem ", "@REM ", "@rem ", ":: ", "\"\"\""]
        .iter()
        .find_map(|mark| line[indent..].strip_prefix(mark))
    {
        return ("", Some(text));
    }
    let (mut quote, mut previous) = (None, b' ');
    for (at, byte) in line.bytes().enumerate().skip(indent) {
        match quote {
            Some(open) if byte == open && previous != b'\\' => quote = None,
            Some(_) => {}
            None if matches!(byte, b'"' | b'`') || byte == b'\'' && !previous.is_ascii_alphanumeric() => {
                quote = Some(byte)
            }
            None if byte.is_ascii_punctuation() && b" \t;{}(,>".contains(&previous) => {
                // In mid-line, these two are far more often operators.
                let mark = COMMENTS
                    .iter()
                    .find(|mark| line[at..].starts_with(**mark) && (at == indent || !matches!(**mark, ";" | "%")));
                if let Some(mark) = mark {
                    return (&line[..at], Some(&line[at + mark.len()..]));
                }
            }
            None => {}
        }
        previous = byte;
    }
    (line, None)
}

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
        self.open ^= lines::split(&self.text[self.done..start]).filter(is_fence).count() % 2 == 1;
        self.done = start;
        self.open
    }
}

/// A letter or digit of a script that puts spaces between words, or an underscore.
pub fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..)
}
