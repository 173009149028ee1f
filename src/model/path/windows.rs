//! How Windows and its shells spell paths. This is text alone, so it is tested on every system.

use super::is_unprintable;

/// Whether it starts as `C:\` does.
pub fn has_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// With backslashes, a capital drive letter and no `\\?\`. The standard library adds that where a long path needs it.
pub fn plain(text: &str) -> String {
    let text = text.replace('/', r"\");
    let mut text = match text.strip_prefix(r"\\?\") {
        Some(rest) if has_drive(rest) => rest.to_owned(),
        Some(rest) if let Some(share) = rest.strip_prefix(r"UNC\") => format!(r"\\{share}"),
        _ => text,
    };
    if has_drive(&text) {
        text[..1].make_ascii_uppercase();
    }
    text
}

/// A name in Git Bash as Windows takes it. None for what lies in Git's own folder, such as `/usr` and `/dev`.
pub fn from_git_bash(name: &str, temp: Option<&str>) -> Option<String> {
    let Some(rooted) = name.strip_prefix('/') else { return Some(name.to_owned()) };
    let (top, rest) = rooted.split_once('/').unwrap_or((rooted, ""));
    match top.as_bytes() {
        [] if !rest.is_empty() => Some(name.to_owned()),
        [drive] if drive.is_ascii_alphabetic() => Some(format!("{}:/{rest}", top.to_ascii_uppercase())),
        b"tmp" => Some(format!("{}/{rest}", temp?)),
        _ => None,
    }
}

/// The text as one printable argument in PowerShell. With nothing unusual in it, Git Bash reads it the same.
pub fn powershell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-@".contains(c);
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_plain);
    if is_bare { text.to_owned() } else { powershell_string(text) }
}

/// The text as a printable expression.
pub fn powershell_string(text: &str) -> String {
    let escape = |c: char| match c {
        // PowerShell takes the typographic ones for quotes too.
        '\'' | '\u{2018}'..='\u{201b}' => format!("{c}{c}"),
        _ if is_unprintable(c) => format!("' + [char]{} + '", u32::from(c)),
        _ => c.to_string(),
    };
    let quoted = format!("'{}'", text.chars().map(escape).collect::<String>());
    if text.contains(is_unprintable) { format!("({quoted})") } else { quoted }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_spelling() {
        for (text, wanted) in [
            ("c:/Users/me\\a.txt", r"C:\Users\me\a.txt"),
            (r"\\?\c:\a", r"C:\a"),
            (r"\\?\UNC\server\share\a", r"\\server\share\a"),
            ("//server/share/a", r"\\server\share\a"),
            (r"\\?\Volume{1}\a", r"\\?\Volume{1}\a"),
            ("src/a", r"src\a"),
            ("é", "é"),
        ] {
            assert_eq!(plain(text), wanted);
        }
    }

    #[test]
    fn names_in_git_bash() {
        for (name, native) in [
            ("/c/Users/me/a.txt", Some("C:/Users/me/a.txt")),
            ("/d", Some("D:/")),
            ("/tmp/x", Some(r"C:\Temp/x")),
            ("//server/share/a", Some("//server/share/a")),
            (r"C:\a", Some(r"C:\a")),
            ("src/a", Some("src/a")),
            ("/tmpfile", None),
            ("/dev/null", None),
            ("/", None),
        ] {
            assert_eq!(from_git_bash(name, Some(r"C:\Temp")).as_deref(), native, "{name}");
        }
    }

    #[test]
    fn words_in_powershell() {
        for (text, word) in [
            ("toolu_01Xq7", "toolu_01Xq7"),
            (r"C:\a $b\c", r"'C:\a $b\c'"),
            ("it's ‘x’", "'it''s ‘‘x’’'"),
            ("a\u{202e}b", "('a' + [char]8238 + 'b')"),
            ("-a", "'-a'"),
            ("", "''"),
        ] {
            assert_eq!(powershell_word(text), word);
        }
    }
}
