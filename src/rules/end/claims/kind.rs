//! What a name suggests of its file. The same words can tell of an edit to code, and of a program's use of data.

use super::tokens::Words;
use crate::model::path::file_name;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Code,
    /// It can be fixed by a change to the code that it tests.
    Test,
    /// It can be the source of the work: a plan, a specification, a review.
    Document,
    /// A program can read, write or serve it.
    Data,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        const DATA: Words =
            Words("txt csv tsv json jsonl ndjson yaml yml toml ini env xml xlsx db html svg png jpg jpeg gif zip");
        let (stem, extension) = parts(path);
        let is_test = |part| Words("test tests spec e2e").has(part);
        if Words("md mdx markdown rst adoc org pdf docx").has(extension) || extension == "txt" && is_brief(path) {
            Self::Document
        } else if DATA.has(extension) {
            Self::Data
        } else if path.split(['/', '\\', '.', '_', '-']).any(is_test) || stem.trim_end_matches('s').ends_with("Test") {
            Self::Test
        } else {
            Self::Code
        }
    }
}

fn parts(path: &str) -> (&str, &str) {
    let name = file_name(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// Whether the name is that of a list of work to do.
pub fn is_brief(path: &str) -> bool {
    Words("plan spec design todo task review issue bug prd rfc proposal roadmap feedback 計画 仕様 設計 指摘")
        .occurs_in(&path.to_lowercase())
}

/// Libraries are named like files, `big.js` or `Fuse.js`, and there are too many to list.
pub fn may_be_library(path: &str) -> bool {
    path.strip_suffix(".js").is_some_and(|stem| stem.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// Whether nothing compiles the file, so that to build it can only be to write it.
pub fn is_script(path: &str) -> bool {
    Words("py rb sh bash ps1 php pl lua sql js mjs ipynb").has(parts(path).1)
}
