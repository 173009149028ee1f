//! A call whose old lines matched although they were wrongly indented, and whose new lines kept that mistake.

use foldhash::{HashMap, HashSet};

use crate::model::change::{Change, Expected, Replacement, Surprise};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference, Line};
use crate::model::path::printable;

/// A replacement has no expected text if it matched only loosely. The texts on both sides then tell what became of it.
pub fn indentation(
    path: &str,
    change: &Change<'_>,
    expected: Option<&Expected<'_>>,
    [before, after]: [&str; 2],
) -> Option<Finding> {
    let (call, misindented): (&str, Vec<usize>) = match (expected, change) {
        (Some(expected), _) => ("patch", expected.surprises.iter().filter_map(misindented_hunk).collect()),
        (None, Change::Replace(replacements)) => {
            let difference = Difference::between(before, after);
            let loose = replacements.iter().filter(|replacement| !before.contains(&*replacement.old));
            ("edit", loose.filter_map(|replacement| misindented_line(replacement, &difference)).collect())
        }
        (None, _) => return None,
    };
    (!misindented.is_empty()).then(|| {
        Rule::Indentation.says(format!(
            "the {call}'s old lines were not indented as they are in {}, and the new text from {} has the {call}'s \
             indentation, not the file's. The change is on disk: read those lines and mend them.",
            printable(path),
            lines::describe(misindented),
        ))
    })
}

fn misindented_hunk(surprise: &Surprise) -> Option<usize> {
    if let Surprise::Misindented { line } = surprise { Some(*line) } else { None }
}

/// The first line that was written as it was sent, at a level which an old line had in the call and not in the file.
fn misindented_line(replacement: &Replacement<'_>, Difference { dropped, added }: &Difference<'_>) -> Option<usize> {
    let mut real_levels: HashMap<&str, Vec<&str>> = HashMap::default();
    for line in dropped.iter().filter(|line| !line.text.trim().is_empty()) {
        real_levels.entry(line.text.trim()).or_default().push(level(line.text));
    }
    let is_wrong = |sent: &&str| real_levels.get(sent.trim()).is_some_and(|levels| !levels.contains(&level(sent)));
    let wrong_levels: HashSet<&str> = lines::split(&replacement.old).filter(is_wrong).map(level).collect();
    let sent: HashSet<&str> = lines::split(&replacement.new).filter(|line| !line.trim().is_empty()).collect();
    let keeps_mistake = |line: &&Line<'_>| sent.contains(line.text) && wrong_levels.contains(level(line.text));
    added.iter().find(keeps_mistake).map(|line| line.number)
}

fn level(line: &str) -> &str {
    &line[..lines::indent(line)]
}
