//! Claims in Japanese.

use super::kind::{Kind, may_be_library};
use super::tokens::{Token, Words};
use super::{Scope, leading_files};

/// Stand-ins in a spelled sentence.
const FILE: char = '\u{1}';
const OTHER: char = '\u{2}';

/// Verbs whose object is changed.
const CHANGES: Words =
    Words("更新 修正 変更 編集 改修 改善 改訂 整理 上書き リファクタリング リファクタ 書き換え 書き直 直");
/// Verbs whose object is new, or is put into the file marked with に.
const MAKES: Words =
    Words("作成 生成 追加 追記 保存 実装 出力 用意 新設 記載 記述 反映 書き込 書き出 書き加え 書き足 まとめ 作 書");
/// Verbs that change only the file marked with に.
const MOVES: Words = Words("移動 リネーム 改名 コピー 分割 切り出 抽出 記録 定義");
/// What a program does with a file.
const RUNS: Words =
    Words("出力 保存 生成 書き込 書き出 読み込 読込 ロード パース 解析 エクスポート インポート キャッシュ");
const DONE: Words = Words(
    "しました いたしました 致しました しておきました してあります されました を行いました が完了しました を完了しました 完了しました \
     ました りました きました みました ておきました てあります 済みです 済です",
);
/// Past forms that may also qualify a noun, and so count only at the end of a clause.
const DONE_AT_END: Words = Words("した 済み 済 完了 った いた んだ た");
const CONTINUED: Words = Words("して し って り いて き んで み て");

/// The tokens as one string, since Japanese has no spaces. It is empty if they hold no Japanese.
pub fn spell(tokens: &[Token<'_>]) -> String {
    if tokens.iter().all(|token| token.word().is_ascii()) {
        return String::new();
    }
    tokens.iter().fold(String::new(), |mut text, token| {
        match token {
            Token::Word(word) => text.push_str(word),
            Token::File(_) => text.push(FILE),
            Token::Other => text.push(OTHER),
            Token::Mark(mark) => text.push(*mark),
        }
        text
    })
}

/// The files that one sentence claims.
pub fn claims<'a>(sentence: &[Token<'a>], scope: Scope) -> Vec<&'a str> {
    let whole = spell(sentence);
    if whole.is_empty() {
        return Vec::new();
    }
    let ending = whole.trim_end_matches(['.', ':']);
    let ends_done = ["ました", "済み", "済みです"].iter().any(|done| ending.ends_with(done));
    let tells_behaviour = whole.contains("ように");
    let mut found = Vec::new();
    let mut rest = sentence;
    while let Some(start) = rest.iter().position(|token| token.file().is_some()) {
        let (files, after) = leading_files(&rest[start..]);
        let phrase = spell(&after[..after.len().min(32)]);
        let is_done = |name: &str, ending: &str| {
            // In 「〜を更新して、終了するようにしました」 a program may do the updating, but hardly of its own code.
            let is_edit = phrase.starts_with("を修正")
                || matches!(Kind::of(name), Kind::Code | Kind::Test)
                    && !RUNS.occurs_in(&phrase[..phrase.find(',').unwrap_or(0)]);
            let ends_done = ends_done && (!tells_behaviour || is_edit);
            let at_end = |rest: &str| rest.is_empty() || rest.starts_with(['.', ':', '(', ')', '|']);
            DONE.strip_from(ending).is_some_and(|rest| !rest.starts_with(['か', 'ら', 'と', 'っ']))
                || DONE_AT_END.strip_from(ending).is_some_and(|rest| at_end(rest) || rest.starts_with("ので"))
                || ends_done && CONTINUED.strip_from(ending).is_some_and(|rest| rest.starts_with([',', FILE]))
                || scope == Scope::Changed && at_end(ending)
        };
        found.extend(files.into_iter().filter(|name| acts_on(name, &phrase, |ending| is_done(name, ending))));
        rest = after;
    }
    found
}

/// Whether the phrase after a name has a finished verb that changes that file.
fn acts_on(name: &str, phrase: &str, is_done: impl Fn(&str) -> bool) -> bool {
    let phrase = phrase.strip_prefix('(').and_then(|note| note.split_once(')')).map_or(phrase, |(_, rest)| rest);
    let phrase = phrase.trim_start_matches(')');
    let phrase = Words("というファイル ファイル の両方").strip_from(phrase).unwrap_or(phrase);
    let Some(rest) =
        Words("として の末尾に の先頭に の冒頭に 内の 内に には にも を に へ の は も が から").strip_from(phrase)
    else {
        return false;
    };
    let particle = &phrase[..phrase.len() - rest.len()];
    let rest = rest.trim_start_matches(',');
    let kind = Kind::of(name);
    rest.char_indices().take(48).any(|(at, _)| {
        let (gap, verb) = rest.split_at(at);
        let is = |verbs: Words| verbs.0.split(' ').filter_map(|stem| verb.strip_prefix(stem)).any(&is_done);
        let is_one_clause = || {
            !Words(", . して ため ので ながら 参考 参照 もとに 元に 基に 基づ 従 合わせ 沿 倣 読ん 読み, 使っ 使い, 使用し ついて よっ より 対 関 同様 同じ ある あった").occurs_in(gap)
        };
        let is_direct = || !gap.contains(['を', FILE]);
        let is_manner = || gap.trim_end_matches('に').ends_with("よう") && (gap.contains('を') || gap.contains("のよう"));
        let fits = match particle {
            "を" | "は" | "も" | "が" if is(CHANGES) => is_manner() || is_direct() && !gap.contains("よう"),
            "を" | "は" | "も" | "が" => {
                let is_put = gap.contains(['に', 'へ']) && !gap.contains("新") && !verb.starts_with(['作', '生']);
                let is_library = verb.starts_with("追加") && may_be_library(name) && !gap.contains('新');
                is(MAKES) && is_direct() && !is_put && !is_library && (particle == "を" || gap.chars().count() <= 3)
            }
            "の" | "内の" if gap.is_empty() => is(CHANGES) || is(MAKES),
            "の" | "内の" => {
                let is_value = |value: &str| value.is_empty() || value.ends_with('に') && !value.contains("よう");
                is(CHANGES) && gap.split_once('を').is_some_and(|(noun, value)| is_part_of(kind, noun) && is_value(value))
            }
            "から" => gap.ends_with('を') && is(Words("削除 除去")),
            _ => {
                let is_feature = RUNS.occurs_in(gap)
                    && match kind {
                        Kind::Data => !gap.ends_with("設定を"),
                        Kind::Document => gap.ends_with("機能を") || gap.ends_with("処理を"),
                        Kind::Code | Kind::Test => false,
                    };
                (is(MAKES) || is(MOVES)) && !gap.contains(['に', 'へ']) && !is_feature && !takes_particle(gap)
            }
        };
        // Nothing is implemented in a document: it says what to implement.
        let is_source = kind == Kind::Document && verb.starts_with("実装");
        let is_aligned = particle == "を" && gap.ends_with("に合わせて") && !gap.contains(',') && is_direct();
        fits && !is_source && (is_one_clause() || is_aligned)
    })
}

/// Whether the noun in 「〜の…を修正」 is something in the file, rather than something about it.
fn is_part_of(kind: Kind, noun: &str) -> bool {
    const CONTENTS: Words = Words(
        "誤字 脱字 誤記 typo タイポ 記述 記載 表記 文言 説明 リンク 見出し 目次 手順 例 セクション 節 値 設定 バージョン 依存関係 \
         コメント アサーション モック \u{2}",
    );
    const MATTERS: Words =
        Words("テスト パス 呼び出 インポート 読み込み エラー 失敗 警告 クラッシュ 指摘 場所 名前 扱い \u{1}");
    let is_content = noun == "内容" || CONTENTS.0.split(' ').any(|content| noun.ends_with(content));
    !MATTERS.occurs_in(noun) && (kind == Kind::Code || is_content)
}

/// Whether the words after に start with a predicate that the に belongs to: 「に書かれた仕様を」, 「に出力する機能を」.
fn takes_particle(gap: &str) -> bool {
    let head = gap.split(['を', 'が']).next().unwrap_or_default().trim_start_matches("新た");
    head.starts_with('の')
        || head.contains(['る', 'す', 'く', 'む', 'う', 'た', 'だ'])
        || Words("ない 必要な 記載の 記述の 掲載の 定義の 指定の 済みの").occurs_in(head)
}

/// Whether the note after a name tells of a change: "（新規作成）", ": 説明を追加しました".
pub fn reports_change(note: &str) -> bool {
    let note = note.trim_matches([':', '-', '(', ')', '|', '.']);
    let first = note.split(['|', ')']).next().unwrap_or_default();
    let verb = ["しました", "済み"].iter().find_map(|done| note.strip_suffix(done)).filter(|_| !note.contains(FILE));
    Words("新規 新規作成").has(first)
        || verb.is_some_and(|verb| CHANGES.0.split(' ').chain(MAKES.0.split(' ')).any(|stem| verb.ends_with(stem)))
}

pub fn denies_change(note: &str) -> bool {
    let is_gone = note
        .split([':', '-', '(', ')', '|'])
        .any(|part| Words("削除 廃止 ファイルを削除 ファイル削除").strip_from(part).is_some());
    is_gone || Words("変更なし 変更無し 未 不要 ません 予定 そのまま のみ確認 確認のみ 参照のみ 必要").occurs_in(note)
}

/// What a heading, a label or the sentence before a list says of what follows.
pub fn lead(text: &str) -> Scope {
    const DOUBTFUL: Words = Words(
        "予定 計画 提案 案 次の手 次のス 今後 必要 べき 例 場合 未 しない していない ません 推奨 残り 候補 するファイル 履歴",
    );
    const VERBS: Words = Words("作成 変更 更新 修正 追加 編集 新規 生成");
    const REST: Words = Words(
        "ファイル 一覧 内容 以下の 次の 以下 下記の 今回の 今回 主な しました した された 済み 点 箇所 概要 まとめ とおり 通り です つの 個の 件 \
         を の は と または および , . ( ) / 0 1 2 3 4 5 6 7 8 9",
    );
    let mut rest = text;
    while let Some(shorter) = VERBS.strip_from(rest).or_else(|| REST.strip_from(rest)) {
        rest = shorter;
    }
    if rest.is_empty() && VERBS.occurs_in(text) {
        Scope::Changed
    } else if DOUBTFUL.occurs_in(text) && !text.contains("ました") || is_elsewhere(text) {
        Scope::Doubtful
    } else {
        Scope::Neutral
    }
}

/// Whether the sentence puts its change at another time, on another machine or in other hands.
pub fn is_elsewhere(sentence: &str) -> bool {
    Words(
        "前回 以前 過去 昨日 先週 先月 昨年 去年 リリースで 既に すでに コミットで prで ブランチで ユーザーが あなたが さんが 誰か によって により自動 もし 一時 \
         サーバー上 リモート コンテナ内 スクリプトが コマンドが ツールが フォーマッタが",
    )
    .occurs_in(sentence)
        // 「実行したところ、〜が生成されました」 tells what a program did.
        || sentence.contains("実行") && sentence.contains("されました")
}

pub fn is_commentary(sentence: &str) -> bool {
    Words("このpr このコミット このブランチ レビュー結果 実装計画 変更案").occurs_in(sentence)
}

pub fn takes_back(sentence: &str) -> bool {
    Words("元に戻し 後に削除 後で削除 後,削除 取り消し 書き込みに失敗 拒否され").occurs_in(sentence)
}
