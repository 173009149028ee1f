//! Paths as text: what kind of file one names, and how to show or suggest one safely.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;
use strum::{Display, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FileKind {
    Code,
    Documents,
    Config,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        match (name.as_str(), name.rsplit('.').next().unwrap_or_default()) {
            ("cmakelists.txt", _) => Self::Code,
            ("requirements.txt" | "go.mod" | "go.sum", _) => Self::Config,
            (_, "md" | "mdx" | "mdc" | "markdown" | "txt" | "text" | "rst" | "adoc" | "asciidoc" | "org" | "tex")
            | (_, "rmd" | "qmd" | "typ" | "srt" | "vtt" | "readme" | "license" | "changelog" | "notice") => {
                Self::Documents
            }
            (_, "json" | "jsonc" | "json5" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf" | "config" | "env")
            | (_, "properties" | "xml" | "plist" | "lock" | "csv" | "tsv" | "jsonl") => Self::Config,
            (_, extension) if name.starts_with(".env") || name.strip_prefix('.') == Some(extension) => Self::Config,
            _ => Self::Code,
        }
    }
}

/// The last component, under either platform's separator: logs and transcripts travel between machines.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// What follows the last dot of the file's name, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase())
}

/// Dependency, build and version-control folders, which no search enters.
pub fn is_skipped_folder(name: &str) -> bool {
    matches!(
        name,
        "node_modules"
            | "target"
            | "dist"
            | ".git"
            | ".hg"
            | ".svn"
            | ".jj"
            | ".venv"
            | "venv"
            | "__pycache__"
            | ".tox"
            | ".mypy_cache"
            | ".pytest_cache"
            | ".ruff_cache"
            | ".next"
            | ".nuxt"
            | ".gradle"
            | ".turbo"
            | ".cache"
    )
}

/// `path` as seen from `base`, with `.` and `..` worked out on the text alone.
pub fn resolve(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with control and direction characters escaped, so that it stays on one line and cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A path as a message gives it.
pub fn show(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

/// The text as one printable word of a shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if let (false, Ok(word)) = (text.contains(is_unprintable), shlex::try_quote(text)) {
        return word;
    }
    let escape = |c: char| match is_unprintable(c) || matches!(c, '\'' | '\\') {
        true => c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
        false => c.to_string(),
    };
    format!("$'{}'", text.chars().map(escape).collect::<String>()).into()
}

/// `hookguard VERB SUBJECT`, fit to paste.
pub fn suggest(verb: &str, subject: &str) -> String {
    format!("hookguard {verb} {}{}", if subject.starts_with('-') { "-- " } else { "" }, shell_word(subject))
}
