//! A note such as "rest unchanged" in the place of real content.

use super::Proposal;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::plural;
use crate::model::path::FileKind;
use crate::rules::syntax::{Fences, split_comment};

/// What a note says is left out.
const SUBJECTS: [&str; 12] = [
    "rest",
    "remaining",
    "remainder",
    "existing",
    "other",
    "others",
    "previous",
    "original",
    "everything",
    "same",
    "unchanged",
    "more",
];
/// How a note ends.
const ENDINGS: [&str; 19] = [
    "unchanged",
    "omitted",
    "elided",
    "truncated",
    "untouched",
    "intact",
    "here",
    "the same",
    "as before",
    "as above",
    "as is",
    "as they are",
    "as it was",
    "as they were",
    "not shown",
    "not changed",
    "unmodified",
    "continues",
    "follows",
];
/// All that a note says, when it says little.
const FILLERS: [&str; 44] = [
    "of",
    "the",
    "this",
    "all",
    "keep",
    "your",
    "is",
    "are",
    "as",
    "else",
    "remain",
    "remains",
    "stay",
    "stays",
    "go",
    "goes",
    "and",
    "code",
    "file",
    "content",
    "contents",
    "function",
    "functions",
    "method",
    "methods",
    "class",
    "implementation",
    "logic",
    "imports",
    "config",
    "configuration",
    "lines",
    "tests",
    "document",
    "component",
    "module",
    "script",
    "section",
    "sections",
    "body",
    "before",
    "above",
    "below",
    "text",
];

pub fn note(proposal: &Proposal<'_>) -> Option<Finding> {
    let prose = proposal.kind == FileKind::Documents;
    let is_content = |text: &str| (if prose { text } else { split_comment(text).0 }).contains(char::is_alphanumeric);
    let lost = proposal.difference.dropped.iter().filter(|line| is_content(line.text));
    if lost.clone().take(2).count() < 2 && lost.clone().map(|line| line.text.len()).sum::<usize>() < 200 {
        return None;
    }
    let mut fences = Fences::new(proposal.after);
    let mut notes = proposal.difference.added.iter().filter(|line| is_note(line.text, prose));
    // A note that only moved or changed its indentation was there before.
    let is_new = |text: &str| !proposal.difference.dropped.iter().any(|line| line.text.trim() == text.trim());
    let note = notes.find(|line| !(prose && fences.hold(line.offset)) && is_new(line.text))?;
    Some(Rule::Omission.says(format!(
        "line {} of {} would be a note that content is left out, while {} of real content would be lost. Nothing expands such a \
         note. Send the full text, or use Edit on just the part that changes.",
        note.number,
        proposal.name,
        plural(lost.count(), "line"),
    )))
}

fn is_note(line: &str, prose: bool) -> bool {
    if line.len() > 240 {
        return false;
    }
    let bare = line.trim().trim_matches(['*', '_']);
    let marked =
        bare.starts_with(['[', '(', '（', '【', '…', '〜']) || bare.starts_with("...") || bare.starts_with("・・・");
    let (code, text) = match split_comment(line) {
        _ if marked
            && (prose || !bare.is_ascii() || bare.contains(' ') && !bare.contains([',', '=', ';', '"', '\''])) =>
        {
            ("", bare)
        }
        // A heading or a list item is no comment.
        (_, Some(_)) if prose && line.trim_start().starts_with(['#', '*', '-']) && !line.contains("...") => {
            return false;
        }
        (code, Some(comment)) => (code.trim(), comment),
        (_, None) if bare.chars().count() <= 8 && !bare.is_ascii() => ("", bare),
        (_, None) => return false,
    };
    let text = text.to_lowercase().replace('…', "...").replace("・・・", "...");
    let text = text.trim_matches(|c: char| !c.is_alphanumeric() && c != '.');
    let elides = text.starts_with("...") || text.ends_with("...");
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    // After code, only an opening bracket leaves room for something omitted.
    if !code.is_empty() && !code.ends_with(['{', '(', '[', ':', '>']) && !elides {
        return false;
    }
    if text.is_empty() { elides && !prose } else { in_english(text, elides) || in_japanese(text, elides) }
}

fn in_english(text: &str, elides: bool) -> bool {
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let text = format!(" {}", words.join(" "));
    let ends = ENDINGS.iter().any(|ending| text.strip_suffix(ending).is_some_and(|rest| rest.ends_with(' ')));
    let subject = words.iter().find(|word| !FILLERS.contains(word));
    let opens = subject.is_some_and(|word| SUBJECTS.contains(word));
    let rest_is_filler = words.iter().filter(|word| !FILLERS.contains(word)).count() == 1;
    let tells = |word: &&str| matches!(*word, "unchanged" | "omitted" | "elided" | "truncated" | "snip" | "snipped");
    text.contains(" for brevity")
        || words.len() <= 14
            && elides
            && (ends || words.iter().any(|word| SUBJECTS.contains(word) || tells(word)) || text == " etc")
        || words.len() <= 10 && opens && ends
        || rest_is_filler
            && subject.is_some_and(|word| tells(word) || matches!(*word, "rest" | "remainder" | "existing" | "same"))
        || words.len() <= 8
            && matches!(words[..], ["no", "changes" | "change", "below" | "above" | "here" | "to" | "from", ..])
}

fn in_japanese(text: &str, elides: bool) -> bool {
    let text = ["します", "しました", "する", "です", "とする"]
        .iter()
        .fold(text, |text, ending| text.trim_end_matches(ending));
    let subject = ["残り", "既存", "以下", "以降", "他", "元の", "前と", "これまで", "あとは", "後は"]
        .iter()
        .any(|word| text.contains(word));
    let same = ["変更なし", "変更無し", "変更ありません", "変更しない", "同じ", "同様", "のまま", "変わらず", "通り"]
        .iter()
        .any(|ending| text.ends_with(ending));
    let length = text.chars().count();
    length <= 40 && (subject && (same || elides) || elides && same)
        || text.ends_with("省略") && (subject || elides || length <= 10 && !text.contains(['ば', 'ら', '合']))
        || matches!(
            text,
            "略" | "中略" | "後略" | "以下略" | "変更なし" | "既存のコード" | "既存コード" | "残りのコード"
        )
}
