//! The plain Japanese ways to say that a file was created or changed.

use super::sentences::has_part;
use super::statement::Act;

/// Particles that follow the name, verbs, and what the two say. The first match counts.
const FORMS: [(&str, &str, Act); 6] = [
    ("を", "作成 生成 保存 作り 書き出", Act::Created),
    ("に へ として", "保存 出力 バックアップ 書き出 作成 まとめ", Act::Created),
    ("の作成", "完了", Act::Created),
    ("を", "更新 修正 変更 編集 追加 書き換え 書き直", Act::Changed),
    ("に へ", "追加 追記 実装 書き込み", Act::ChangedWithin),
    ("の", "更新 修正 変更", Act::ChangedWithin),
];
/// Endings that report a deed as done.
const DONE: [&str; 6] = ["いたしました", "しておきました", "しました", "ました", "した.", "済み"];
/// Endings that join a deed to the next, whose ending gives the tense of both.
const JOINED: [&str; 2] = ["して、", "し、"];
const LONGEST_OBJECT: usize = 30;
/// Between a name and its verb, these make the file a source or a topic.
const POINTERS: &str = "参考 ベース 元に もとに 基に 基づ 従 沿 記載 書かれ ついて 対して 依存 、 FILE";
/// Between a name and its verb, these end another verb, as in "a.csv に保存する処理を作成しました".
const OTHER_VERB: &str = "る ない して って";

/// What a sentence says of the name between these texts.
pub fn read(before: &str, after: &str) -> Option<Act> {
    let after = ["というファイル", "ファイル", "）"].iter().find_map(|tag| after.strip_prefix(tag)).unwrap_or(after);
    let deed = before.strip_suffix(':').and_then(deed_in_lead).or_else(|| finished_deed(after).map(str::to_owned))?;
    FORMS.into_iter().find_map(|(particles, verbs, act)| {
        let rest = particles.split(' ').find_map(|particle| deed.strip_prefix(particle))?.trim_start_matches('、');
        let object = verbs.split(' ').find_map(|verb| rest.strip_suffix(verb))?;
        match act {
            _ if object.chars().count() > LONGEST_OBJECT || has_part(object, POINTERS) => None,
            Act::Created if has_part(object, OTHER_VERB) => None,
            Act::Changed if !object.is_empty() => Some(Act::ChangedWithin),
            _ => Some(act),
        }
    })
}

/// The particle and the verb that "作成したファイル" or "以下のファイルを作成しました" gives each name under it.
fn deed_in_lead(lead: &str) -> Option<String> {
    match lead.strip_suffix("したファイル") {
        Some(verb) => Some(format!("を{verb}")),
        None => finished_deed(lead.strip_prefix("以下のファイル")?).map(str::to_owned),
    }
}

/// The text up to its first verb's ending, if that verb tells of the past.
fn finished_deed(text: &str) -> Option<&str> {
    let (at, ending) = DONE.iter().chain(&JOINED).filter_map(|ending| Some((text.find(ending)?, ending))).min()?;
    let (deed, rest) = text.split_at(at);
    // In "a.csv を生成し、終了するようにしました" it is a program that will write the file.
    let may_be_a_habit = rest.contains('る') && !has_part(deed, "修正 変更 編集");
    (DONE.contains(ending) || (rest.contains("ました") && !may_be_a_habit)).then_some(deed)
}
