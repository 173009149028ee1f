//! Two large texts as pairs of pieces that correspond, so that equal pieces need no reading and memory stays bounded.

use crate::model::lines;

const PIECE: usize = 128 << 10;
/// How far a good place for a cut is looked for.
const REACH: usize = 32 << 10;
/// How many letters and digits must agree for two places to be the same.
const AGREEING: usize = 200;

/// A part of a text.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub first_line: usize,
}

impl Piece<'_> {
    /// Takes off its first bytes.
    fn take(&mut self, length: usize) -> Self {
        let head = Self { text: &self.text[..length], ..*self };
        self.first_line += lines::line_at(self.text, length) - 1;
        self.text = &self.text[length..];
        head
    }
}

/// Both texts start at the line with this number.
pub fn pairs<'a>(old: &'a str, new: &'a str, first_line: usize) -> impl Iterator<Item = (Piece<'a>, Piece<'a>)> {
    let mut old = Piece { text: old, first_line };
    let mut new = Piece { text: new, first_line };
    std::iter::from_fn(move || {
        if old.text.is_empty() && new.text.is_empty() {
            return None;
        }
        // A cut may fall into a part that only one text has.
        let sizes = std::iter::successors(Some(PIECE), |size| Some(size * 2));
        let cuts = sizes.take_while(|size| size * 2 < old.text.len()).find_map(|size| cut(old.text, new.text, size));
        let (in_old, in_new) = cuts.unwrap_or((old.text.len(), new.text.len()));
        Some((old.take(in_old), new.take(in_new)))
    })
}

/// A place after about `size` bytes of `old`, and the same place in `new`.
fn cut(old: &str, new: &str, size: usize) -> Option<(usize, usize)> {
    let start = old.floor_char_boundary(size);
    let near = &old[start..old.floor_char_boundary(start + REACH)];
    // A minified file has few lines.
    let separator = ['\n', ';', ',', ' '].into_iter().find(|separator| near.contains(*separator))?;
    let candidates = || parts(near, separator).skip(1);
    let at_top_level = candidates().find(|(_, part)| part.starts_with(char::is_alphabetic));
    let (offset, _) = at_top_level.or_else(|| candidates().next())?;
    let in_old = start + offset;
    if new.starts_with(&old[..in_old]) {
        return Some((in_old, in_old));
    }
    Some((in_old, counterpart(old, in_old, new, separator)?))
}

/// Of the parts of `new` that go on as `old` does here, the one with the most nearly equal number of letters before it.
fn counterpart(old: &str, in_old: usize, new: &str, separator: char) -> Option<usize> {
    let wanted = letters(&old[..in_old]).count();
    let following: Vec<u8> = letters(&old[in_old..]).take(AGREEING).collect();
    let mut best = None;
    let mut least_distance = wanted;
    let mut passed: usize = 0;
    for (offset, part) in parts(new, separator) {
        let distance = passed.abs_diff(wanted);
        if passed > wanted && distance >= least_distance {
            break;
        }
        if distance <= least_distance && letters(&new[offset..]).take(AGREEING).eq(following.iter().copied()) {
            best = Some(offset);
            least_distance = distance;
        }
        passed += letters(part).count();
    }
    best
}

/// The parts between separators that have some letter, each with its offset.
fn parts(text: &str, separator: char) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    let all = text.split_inclusive(separator).map(move |part| {
        end += part.len();
        // Blanks in mid-line must not pass for indentation.
        let part = if separator == '\n' { part } else { part.trim_start() };
        (end - part.len(), part)
    });
    all.filter(|(_, part)| letters(part).next().is_some())
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}
