//! Paths as text: one spelling for each file, and how to show or suggest one safely.

pub mod windows;

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf, is_separator};

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// Whether this system's usual volumes take names that differ only in case for one. Some of them do not.
pub const FOLDS_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// An absolute path as the disk spells it, with no symlink before its last part, so that one file has one name.
///
/// It is text, for the log and for messages. A byte that is not UTF-8 stands as a NUL and two hex digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FilePath(String);

impl FilePath {
    /// For a path that is spelt so already. `host::path` makes one of any other.
    pub fn of(path: &Path) -> Self {
        let mut text = String::with_capacity(path.as_os_str().len());
        for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("\0{byte:02x}")));
        }
        Self(if cfg!(windows) { windows::plain(&text) } else { text })
    }

    /// For a path from the log, which may be another system's.
    pub fn from_text(text: &str) -> Self {
        let is_of_windows = cfg!(windows) && !text.starts_with('/');
        Self(if is_of_windows { windows::plain(text) } else { text.to_owned() })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn to_path(&self) -> Cow<'_, Path> {
        if !self.0.contains('\0') {
            return Path::new(&self.0).into();
        }
        let mut bytes = Vec::new();
        let mut rest = self.0.as_str();
        while let Some((plain, escaped)) = rest.split_once('\0') {
            bytes.extend(plain.bytes());
            bytes.push(escaped_byte(escaped).unwrap_or(0));
            rest = escaped.get(2..).unwrap_or_default();
        }
        bytes.extend(rest.bytes());
        bytes.to_path_lossy().into_owned().into()
    }

    /// What is left below the folder: nothing for the folder itself, and `None` for a path elsewhere.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(folder.0.trim_end_matches(is_separator))?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(is_separator) }
    }

    /// The reverse of `below`.
    pub fn join(&self, below: &str) -> Self {
        Self(format!("{}{}{below}", self.0.trim_end_matches(is_separator), std::path::MAIN_SEPARATOR))
    }

    /// Whether it is the folder, or lies in it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// The folder that holds it; `None` for a root.
    pub fn folder(&self) -> Option<&str> {
        self.ancestors().nth(1)
    }

    /// The path itself, then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        Path::new(&self.0).ancestors().filter_map(Path::to_str)
    }
}

impl Deref for FilePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for FilePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.0))
    }
}

/// One text for all spellings that such a volume takes for one: in any case, and with accents composed or not.
pub fn folded(text: &str) -> String {
    gix::utils::str::precompose(text.into()).to_lowercase()
}

/// The byte that the text after a NUL stands for.
fn escaped_byte(rest: &str) -> Option<u8> {
    u8::from_str_radix(rest.get(..2)?, 16).ok().filter(|byte| !byte.is_ascii())
}

/// The last component, under either platform's separator: logs and transcripts travel between machines.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// What follows the last dot of the file's name, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase())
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
    let escape = |(at, c): (usize, char)| match c {
        '\0' if escaped_byte(&text[at + 1..]).is_some() => "\\x".to_owned(),
        _ if is_unprintable(c) => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    text.char_indices().map(escape).collect()
}

/// A path as a message gives it.
pub fn show(path: &Path) -> String {
    FilePath::of(path).to_string()
}

/// The text as one printable word of a command for this system's shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if cfg!(windows) {
        return windows::powershell_word(text).into();
    }
    if !text.contains(is_unprintable)
        && let Ok(word) = shlex::try_quote(text)
    {
        return word;
    }
    let escape = |c: char| match c {
        // The digits of the byte that it stands for follow.
        '\0' => "\\x".to_owned(),
        _ if is_unprintable(c) || matches!(c, '\'' | '\\') => {
            c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect()
        }
        _ => c.to_string(),
    };
    format!("$'{}'", text.chars().map(escape).collect::<String>()).into()
}

/// `hookguard VERB SUBJECT`, fit to paste.
pub fn suggest(verb: &str, subject: &str) -> String {
    format!("hookguard {verb} {}{}", if subject.starts_with('-') { "-- " } else { "" }, shell_word(subject))
}
