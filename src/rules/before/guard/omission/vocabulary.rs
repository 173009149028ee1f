//! The part that each English or Japanese word can play in a note.

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    /// All that follows: "rest".
    Rest,
    /// Which content: "existing".
    Which,
    /// Source text as such: "implementation".
    Source,
    /// Pieces of source text: "methods".
    Pieces,
    /// Text that a program may equally be working on: "file".
    Text,
    /// It is as it was: "unchanged".
    Same,
    /// It is left out: "omitted".
    Gap,
    /// It belongs in this place: "goes here".
    Place,
    /// An order to whoever is thought to merge the text: "keep".
    Keep,
    /// "Is" or "are".
    Copula,
    /// Carries no meaning of its own.
    Glue,
    /// Shows that the sentence is about what a program does: "if", "returns".
    Behaviour,
    /// Spelled as only an identifier or a number is.
    Name,
    Other,
}

use Word::*;

/// A note is short, and so a longer text need not be read to its end.
const MOST_WORDS: usize = 16;

/// The text's words, unless it has too many for a note.
pub fn read(text: &str) -> Option<Vec<Word>> {
    let mut words = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric() || c == 'ー');
        if rest.is_empty() {
            return Some(words);
        }
        let (word, length) = if rest.starts_with(is_latin) { english(rest) } else { japanese(rest) };
        words.push(word);
        rest = &rest[length..];
        if words.len() > MOST_WORDS {
            return None;
        }
    }
}

fn is_latin(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

const PHRASES: [(Word, &[&str]); 4] = [
    (Same, &["as before", "as is", "as-is", "as they are", "as they were", "as it is", "as it was", "as above"]),
    (Same, &["no changes", "no change", "not changed", "not modified", "no other changes", "no further changes"]),
    (Gap, &["not shown", "left out", "removed for brevity", "skipped for brevity", "for brevity", "to save space"]),
    (Place, &["so on"]),
];

/// The first word or phrase, and its length.
fn english(text: &str) -> (Word, usize) {
    let opens = |phrase: &&&str| {
        let parts = text.split_at_checked(phrase.len());
        parts.is_some_and(|(head, tail)| head.eq_ignore_ascii_case(phrase) && !tail.starts_with(is_latin))
    };
    if let Some(found) = PHRASES.iter().find_map(|(word, phrases)| Some((*word, phrases.iter().find(opens)?.len()))) {
        return found;
    }
    let (spelling, tail) = text.split_at(text.find(|c| !is_latin(c)).unwrap_or(text.len()));
    let word = match &*spelling.to_ascii_lowercase() {
        "rest" | "remaining" | "remainder" => Rest,
        "existing" | "other" | "others" | "previous" | "original" | "everything" | "earlier" | "prior" | "more"
        | "additional" | "subsequent" => Which,
        "code" | "implementation" | "implementations" | "logic" => Source,
        "function" | "functions" | "method" | "methods" | "class" | "classes" | "imports" | "exports" | "tests"
        | "component" | "components" | "module" | "script" | "definitions" | "declarations" | "jsx" => Pieces,
        "file" | "content" | "contents" | "document" | "section" | "sections" | "lines" | "text" | "body"
        | "readme" | "chapters" | "page" | "template" | "cell" => Text,
        "unchanged" | "unmodified" | "untouched" | "intact" | "same" | "identical" | "preserved" | "retained" => Same,
        "omitted" | "elided" | "truncated" | "snip" | "snipped" | "abridged" => Gap,
        "here" | "continue" | "continues" | "continued" | "follow" | "follows" | "etc" => Place,
        "keep" | "keeping" => Keep,
        "is" | "are" => Copula,
        "of" | "the" | "this" | "these" | "all" | "your" | "my" | "and" | "as" | "in" | "from" | "to" | "with"
        | "through" | "else" | "kept" | "left" | "remain" | "remains" | "stay" | "stays" | "go" | "goes" | "would"
        | "exactly" | "completely" | "before" | "above" | "below" | "version" | "point" | "todo" | "note" => Glue,
        "if" | "when" | "whether" | "unless" | "until" | "while" | "because" | "since" | "so" | "but" | "then"
        | "only" | "not" | "never" | "always" | "must" | "should" | "may" | "can" | "return" | "returns"
        | "returned" | "pass" | "passes" | "passed" | "skip" | "check" | "verify" | "ensure" | "assert" | "expect" => {
            Behaviour
        }
        _ if tail.starts_with("()") || spelling.contains(|c: char| !c.is_ascii_alphabetic()) => Name,
        _ if spelling[1..].contains(char::is_uppercase) && spelling.contains(char::is_lowercase) => Name,
        _ => Other,
    };
    (word, spelling.len())
}

/// The first match counts, so an entry comes before any that it starts with.
const JAPANESE: [(Word, &[&str]); 15] = [
    (Behaviour, &["場合", "とき", "なら", "ため", "ので", "れば", "たら", "可能", "でき", "かどうか", "返す"]),
    (Same, &["変更なし", "変更無し", "変更はなし", "変更ありません", "変更はありません", "変更はない", "変更不要"]),
    (Same, &["変更しない", "変更しません", "変更していません", "変更していない", "変更されていません", "変更せず"]),
    (Same, &["変わらず", "変わりません", "変わりなし", "そのまま", "のまま", "同じ", "同一", "通り", "どおり"]),
    (Gap, &["省略", "割愛", "略"]),
    (Rest, &["残り", "以下", "以降", "ここから下", "ここから先", "これより下", "あとは", "後は"]),
    (Which, &["既存", "その他", "それ以外", "他", "ほか", "元", "以前", "前回", "従来", "これまで", "今まで"]),
    (Source, &["コード", "実装", "ロジック"]),
    (Pieces, &["関数", "メソッド", "クラス", "テスト", "インポート", "コンポーネント", "定義"]),
    (Text, &["ファイル", "内容", "部分", "セクション", "本文", "文書", "ドキュメント", "処理", "章"]),
    (Place, &["ここに", "続きます", "続く", "入ります", "入る", "同様"]),
    (Glue, &["します", "しました", "しています", "する", "です", "すべて", "全て", "から", "まで", "これ", "上記"]),
    (Keep, &["残します", "残す", "維持", "保持"]),
    (Glue, &["の", "は", "も", "が", "を", "と", "に", "で"]),
    (Which, &["前", "中", "後"]),
];

/// The first known word, or the unknown text up to the next one, and its length.
fn japanese(text: &str) -> (Word, usize) {
    let known = |text: &str| {
        let mut entries = JAPANESE.iter();
        entries.find_map(|(word, list)| Some((*word, list.iter().find(|entry| text.starts_with(**entry))?.len())))
    };
    known(text).unwrap_or_else(|| {
        let ends = |&(at, c): &(usize, char)| c.is_ascii() || !c.is_alphanumeric() || known(&text[at..]).is_some();
        (Other, text.char_indices().skip(1).find(ends).map_or(text.len(), |(at, _)| at))
    })
}
