//! Signs, in either language, that what reads like a statement is not offered as true of this disk now.

use super::sentences::{Sentence, has, has_part};
use crate::model::words::among;

const OTHER_TIMES: &str = "earlier previously previous yesterday ago originally initially already temporary \
    temporarily throwaway scratch ssh e.g. hypothetical ?";
const OTHER_PLACES: &str = "server container host machine vm pod sandbox bucket device remote example snippet commit \
    branch pr worktree session";
const ELSEWHERE_IN_JAPANESE: &str = "前回 以前 先ほど 昨日 すでに 既に 一時 さんが コミットで ブランチで サーバー上 サーバーの \
    コンテナ内 リモート 例えば ましたか ましたら 済みの 済みか 済みなら";

const COMMENTARY: &str = "commit commits pr branch diff merge upstream review reviewed findings plan proposal proposed \
    example history changelog uncommitted";
const COMMENTARY_IN_JAPANESE: &str = "コミット ブランチ プルリク 差分 レビュー 履歴 計画 予定 提案 例:";

/// Words for a write or its file: "the write failed", "then I deleted it".
const WRITES: &str = "write writes edit edits save change changes update call file files script copy backup it they \
    them both this";
const MISHAPS: &str = "failed blocked denied refused rejected lost gone unchanged untouched";
const UNDOING: &str = "removed deleted reverted discarded undone undid rolled restored wiped cleaned stashed moved \
    renamed dropped overwritten overwrote took";
/// The words of "did not land" and "could not be saved".
const DENIALS: &str = "not never nothing no didn't couldn't wasn't weren't isn't doesn't hasn't can't unable failed";
const LANDING: &str = "write written save saved create created land landed stick apply applied exist exists persist";
const SETBACKS_IN_JAPANESE: &str = "に失敗 は失敗 が失敗 できませんでした ブロックされ 拒否され 失われ 消え 元に戻 取り消 破棄 \
    存在しません されていません 削除され 削除済 は削除 後に削除 後で削除 後削除 から削除しま 、削除 ファイルを削除";

/// Whether the sentence is a question, or is about another time or a place that is not this disk.
pub fn is_elsewhere(sentence: &Sentence) -> bool {
    let is_in_other_place = |(word, next): (&str, &[String])| among("on in inside", word) && has(next, OTHER_PLACES);
    has(&sentence.words, OTHER_TIMES)
        || phrases(sentence).any(is_in_other_place)
        || has_part(&sentence.words.concat(), ELSEWHERE_IN_JAPANESE)
}

/// Whether the sentence suggests that the message describes a commit, a plan or an example.
pub fn is_commentary(sentence: &Sentence) -> bool {
    has(&sentence.words, COMMENTARY) || has_part(&sentence.words.concat(), COMMENTARY_IN_JAPANESE)
}

/// Whether the sentence says that some write did not happen or was undone.
pub fn admits_a_setback(sentence: &Sentence) -> bool {
    let is_admission = |(word, next): (&str, &[String])| {
        let befell_a_write = among(WRITES, word) && starts_with_a_setback(next);
        let undid_a_write = among(UNDOING, word) && (has(next, WRITES) || has(next, "afterwards") || next == ["."]);
        let never_landed = among(DENIALS, word) && has(next, LANDING);
        befell_a_write || undid_a_write || never_landed
    };
    phrases(sentence).any(is_admission) || has_part(&sentence.words.concat(), SETBACKS_IN_JAPANESE)
}

/// Whether the name between these words is said to be gone or unwritten, or comes with a "but".
pub fn takes_back(before: &[String], after: &[String]) -> bool {
    let verb = before.iter().rfind(|word| !among("the up back", word));
    let rest = after.concat();
    verb.is_some_and(|verb| among(UNDOING, verb))
        || starts_with_a_setback(after)
        || after.windows(2).any(|pair| pair == ["no", "changes"])
        || has(after, "but however although though")
        || rest.contains("ましたが")
        || ["を削除", "を移動", "（削除", "（変更なし"].iter().any(|sign| rest.starts_with(sign))
}

/// "failed", "was then removed" or "(deleted)".
fn starts_with_a_setback(words: &[String]) -> bool {
    const FILLERS: &str = "is are was were has have been got then later since now which , ( : — -";
    let first = words.iter().find(|word| !among(FILLERS, word));
    first.is_some_and(|word| among(MISHAPS, word) || among(UNDOING, word))
}

/// Each word, with the few that follow it.
fn phrases(sentence: &Sentence) -> impl Iterator<Item = (&str, &[String])> {
    let words = &sentence.words;
    (0..words.len()).map(|at| (words[at].as_str(), &words[at + 1..words.len().min(at + 5)]))
}
