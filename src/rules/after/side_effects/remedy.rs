//! Commands that give a file its earlier form again. They work on bytes, so they leave its encoding alone.

use crate::model::path::shell_word;
use crate::model::path::windows::powershell_string;

#[derive(Clone, Copy)]
pub enum Remedy {
    Crlf,
    Lf,
    Bom,
}

impl Remedy {
    /// For this system's shell. Windows comes without Perl.
    pub fn command(self, path: &str) -> String {
        if cfg!(windows) { self.in_powershell(path) } else { self.in_perl(path) }
    }

    fn in_perl(self, path: &str) -> String {
        let program = match self {
            Self::Crlf => r"s/\r?\n/\r\n/",
            Self::Lf => r"s/\r\n/\n/",
            Self::Bom => r#"print "\xEF\xBB\xBF" if $. == 1"#,
        };
        format!("perl -pi -e '{program}' {}", shell_word(path))
    }

    /// Latin-1 has a character for each byte.
    fn in_powershell(self, path: &str) -> String {
        let replace = |change: &str| {
            format!(
                "$e = [Text.Encoding]::GetEncoding('latin1'); \
                 [IO.File]::WriteAllBytes($f, $e.GetBytes($e.GetString([IO.File]::ReadAllBytes($f)) -replace {change}))"
            )
        };
        let program = match self {
            Self::Crlf => replace(r#"@('\r?\n', "`r`n")"#),
            Self::Lf => replace(r#"@('\r\n', "`n")"#),
            Self::Bom => "[IO.File]::WriteAllBytes($f, (0xEF, 0xBB, 0xBF) + [IO.File]::ReadAllBytes($f))".to_owned(),
        };
        format!("$f = {}; {program}", powershell_string(path))
    }
}
