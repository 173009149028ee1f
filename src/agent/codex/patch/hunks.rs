//! The hunks of one file's update. They have no line numbers.

const END_OF_FILE: &str = "*** End of File";

#[derive(Debug, Default)]
pub struct Hunk<'a> {
    /// A line of the file, given after `@@`, below which the hunk is looked for.
    pub anchor: Option<&'a str>,
    pub steps: Vec<HunkStep<'a>>,
    /// It fits only at the end of the file.
    pub is_at_end: bool,
}

/// One line of a hunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HunkStep<'a> {
    Keep(&'a str),
    Remove(&'a str),
    Add(&'a str),
}

impl<'a> HunkStep<'a> {
    /// The line that the file is to have at this step.
    pub fn old(self) -> Option<&'a str> {
        match self {
            Self::Keep(text) | Self::Remove(text) => Some(text),
            Self::Add(_) => None,
        }
    }

    fn parse(line: &'a str) -> Option<Self> {
        match line.split_at_checked(1) {
            Some((" ", text)) => Some(Self::Keep(text)),
            Some(("-", text)) => Some(Self::Remove(text)),
            Some(("+", text)) => Some(Self::Add(text)),
            _ => line.is_empty().then_some(Self::Keep("")),
        }
    }
}

impl<'a> Hunk<'a> {
    pub fn old_lines(&self) -> Vec<&'a str> {
        self.steps.iter().filter_map(|step| step.old()).collect()
    }
}

pub fn parse(text: &str) -> Option<Vec<Hunk<'_>>> {
    // The first needs no `@@`.
    let mut hunks = vec![Hunk::default()];
    for line in text.lines() {
        let marker = line.trim_end();
        let hunk = hunks.last_mut()?;
        if marker == "@@" || marker.starts_with("@@ ") {
            hunks.push(Hunk { anchor: marker.strip_prefix("@@ "), ..Hunk::default() });
        } else if marker == END_OF_FILE {
            hunk.is_at_end = true;
        } else if !(hunk.is_at_end && marker.is_empty()) {
            hunk.steps.push(HunkStep::parse(line)?);
        }
    }
    hunks.retain(|hunk| !hunk.steps.is_empty());
    (!hunks.is_empty()).then_some(hunks)
}
