//! The screen of `undo -i`. It shows the changes as `diff` does, and the user ticks those that are to go back.

use std::path::PathBuf;

use anyhow::{Result, bail};
use foldhash::HashMap;
use scm_record::helpers::CrosstermInput;
use scm_record::{ChangeType, File, FileMode, RecordError, RecordState, Recorder, Section, SectionChangedLine};

use crate::model::file::{FileType, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::report::patch::{FileDiff, Source};
use crate::report::terminal::{printable_line, relative};
use crate::undo::part::{self, Line, Pick};
use crate::undo::plan::{Action, Planned};

/// One file's change, from what the plan would put there to what is there now.
struct Offer {
    diff: FileDiff,
    /// The content of both sides. `None` unless they are texts that differ.
    texts: Option<(Vec<u8>, Vec<u8>)>,
}

/// What the user picks of the plan's files. Paths are given from `cwd`.
pub fn ask(plan: &[Planned], cwd: &FilePath, source: &impl Source) -> Result<HashMap<FilePath, Pick>> {
    let offers: Vec<Offer> = plan.iter().filter_map(|planned| Offer::of(planned, source)).collect();
    let state = RecordState { files: offers.iter().map(|offer| offer.file(cwd)).collect(), ..RecordState::default() };
    let answered = match Recorder::new(state, &mut CrosstermInput).run() {
        Err(RecordError::Cancelled) => bail!("nothing was changed"),
        answered => answered?,
    };
    let pick = |(offer, file): (&Offer, &File<'_>)| Some((offer.diff.path.clone(), offer.pick(file)?));
    Ok(offers.iter().zip(&answered.files).filter_map(pick).collect())
}

impl Offer {
    fn of(planned: &Planned, source: &impl Source) -> Option<Self> {
        let Action::Put(to, merged) = &planned.action else { return None };
        let diff = FileDiff::new(planned.goal.path.clone(), *to, planned.now);
        let content = |version: Option<Version>| match version {
            None => Some(Vec::new()),
            Some(Version { kind: FileType::File, hash, .. }) => source.content(&diff.path, hash?).ok(),
            Some(_) => None,
        };
        let texts = merged.clone().or_else(|| content(*to)).zip(content(planned.now));
        let texts = texts.filter(|(earlier, now)| earlier != now && !earlier.contains(&0) && !now.contains(&0));
        part::is_offered(planned).then_some(Self { diff, texts })
    }

    /// The mode before and after, if it has changed.
    fn modes(&self) -> Option<(u32, u32)> {
        Some((self.diff.before?.mode, self.diff.after?.mode)).filter(|(before, after)| before != after)
    }

    fn file(&self, cwd: &FilePath) -> File<'static> {
        let mut sections = Vec::new();
        if let Some((earlier, now)) = &self.texts {
            let mode = |(_, now)| Section::FileMode { is_checked: false, mode: FileMode::Unix(now as usize) };
            sections.extend(self.modes().map(mode));
            let lines = part::lines(earlier, now);
            let is_same = |line: &Line<'_>| matches!(line, Line::Same(_));
            sections.extend(lines.chunk_by(|one, next| is_same(one) == is_same(next)).map(section));
        } else {
            let new_description = Some(format!("{}, goes back only as a whole", self.diff.deed()).into());
            sections.push(Section::Binary { is_checked: false, old_description: None, new_description });
        }
        let path = PathBuf::from(format!("{} ({})", relative(&self.diff.path, cwd), self.diff.deed()));
        File { old_path: None, path: path.into(), file_mode: FileMode::FILE_DEFAULT, sections }
    }

    /// `None` if nothing is ticked.
    fn pick(&self, file: &File<'_>) -> Option<Pick> {
        let mut lines = Vec::new();
        let mut other = None;
        for section in &file.sections {
            match section {
                Section::Changed { lines: changed } => lines.extend(changed.iter().map(|line| line.is_checked)),
                Section::FileMode { is_checked, .. } | Section::Binary { is_checked, .. } => other = Some(*is_checked),
                Section::Unchanged { .. } => {}
            }
        }
        let ticks = || lines.iter().chain(&other);
        if ticks().all(|is_ticked| *is_ticked) {
            return Some(Pick::Whole);
        }
        let (earlier, now) = self.texts.as_ref().filter(|_| ticks().any(|is_ticked| *is_ticked))?;
        let content = part::without(&part::lines(earlier, now), &lines);
        let with_the_mode = if other == Some(true) { self.diff.before } else { self.diff.after.or(self.diff.before) };
        Some(Pick::Part(Version { hash: Some(Hash::of(&content)), ..with_the_mode? }, content))
    }
}

/// For lines that are all the same on both sides, or all not.
fn section(lines: &[Line<'_>]) -> Section<'static> {
    let shown = |line: &[u8]| {
        let text = String::from_utf8_lossy(line);
        format!("{}\n", printable_line(text.trim_end_matches(['\r', '\n']))).into()
    };
    let (mut same, mut changed) = (Vec::new(), Vec::new());
    let unticked = |change_type, line| SectionChangedLine { is_checked: false, change_type, line: shown(line) };
    for line in lines {
        match *line {
            Line::Same(line) => same.push(shown(line)),
            Line::Removed(line) => changed.push(unticked(ChangeType::Removed, line)),
            Line::Added(line) => changed.push(unticked(ChangeType::Added, line)),
        }
    }
    if changed.is_empty() { Section::Unchanged { lines: same } } else { Section::Changed { lines: changed } }
}
