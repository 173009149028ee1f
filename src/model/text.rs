//! A file's bytes as the text that the client edits, and the form in which they were stored.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

pub const BOM: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    /// Some bytes are not UTF-8; the text has U+FFFD in their place.
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Endings {
    /// LF alone, or no line ending at all.
    #[default]
    #[strum(serialize = "LF")]
    Lf,
    #[strum(serialize = "CRLF")]
    Crlf,
    #[strum(serialize = "mixed CRLF and LF")]
    Mixed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text<'a> {
    /// With LF endings and no BOM.
    pub body: Cow<'a, str>,
    pub encoding: Encoding,
    pub endings: Endings,
}

impl<'a> Text<'a> {
    pub fn decode(bytes: &'a [u8]) -> Self {
        if let Some(wide) = bytes.strip_prefix(b"\xff\xfe") {
            let units: Vec<u16> = wide.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
            return Self::with(String::from_utf16_lossy(&units).into(), Encoding::Utf16Le);
        }
        match str::from_utf8(bytes) {
            Ok(text) => Self::of(text),
            Err(_) => {
                let without_bom = bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes);
                Self::with(String::from_utf8_lossy(without_bom), Encoding::Other)
            }
        }
    }

    pub fn of(text: &'a str) -> Self {
        match text.strip_prefix(BOM) {
            Some(rest) => Self::with(rest.into(), Encoding::Utf8Bom),
            None => Self::with(text.into(), Encoding::Utf8),
        }
    }

    fn with(text: Cow<'a, str>, encoding: Encoding) -> Self {
        let bytes = text.as_bytes();
        let crlf = memchr(b'\r', bytes).map_or(0, |first| memmem::find_iter(&bytes[first..], b"\r\n").count());
        if crlf == 0 {
            return Self { body: text, encoding, endings: Endings::Lf };
        }
        let endings = if crlf == memchr_iter(b'\n', bytes).count() { Endings::Crlf } else { Endings::Mixed };
        Self { body: text.replace("\r\n", "\n").into(), encoding, endings }
    }

    /// Other text, stored the way this one was.
    pub fn encode(&self, body: &str) -> Vec<u8> {
        let body = if self.endings == Endings::Crlf { body.replace('\n', "\r\n") } else { body.to_owned() };
        match self.encoding {
            Encoding::Utf8 | Encoding::Other => body.into_bytes(),
            Encoding::Utf8Bom => [BOM, &body].concat().into_bytes(),
            Encoding::Utf16Le => BOM.encode_utf16().chain(body.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        }
    }
}

/// A curly quote as the straight one, and any other character as it is.
pub fn straight(c: char) -> char {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    }
}

/// The text without what some clients do to it: curling quotes, and turning `\uXXXX` into characters or back.
pub fn without_habits(text: &str) -> impl Iterator<Item = u16> {
    let mut characters = text.trim_start_matches(BOM).chars();
    let mut second_half = None;
    std::iter::from_fn(move || {
        if let Some(unit) = second_half.take() {
            return Some(unit);
        }
        if let Some((unit, rest)) = escaped_unit(characters.as_str()) {
            characters = rest.chars();
            return Some(unit);
        }
        let mut units = [0; 2];
        second_half = straight(characters.next()?).encode_utf16(&mut units).get(1).copied();
        Some(units[0])
    })
}

/// The UTF-16 unit that a leading `\uXXXX` stands for, and the text after it.
fn escaped_unit(text: &str) -> Option<(u16, &str)> {
    let (hex, rest) = text.strip_prefix("\\u")?.split_at_checked(4)?;
    Some((u16::from_str_radix(hex, 16).ok()?, rest))
}

/// Splits off the number that Read and `cat -n` put before a line.
pub fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(['\t', '→'])?))
}
