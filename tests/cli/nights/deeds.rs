//! The commands of a night.
//!
//! Every line of every file is a word that is written once, and starts with its writer's name. So a search for the word
//! tells whether that work still exists.
//!
//! | In a command | Stands for |
//! |---|---|
//! | `FILE`, `OTHER` | two files that have text and are not ignored |
//! | `FOLDER` | a folder that is not ignored |
//! | `IGNORED` | an ignored file |
//! | `WORD` | a new word |

use super::snapshot::Files;

/// The person's first files, among them a tracked one with a change, two untracked ones and four ignored ones.
pub const FIRST_FILES: &str = r#"
    write() { for name; do count=$((count + 1)); seq -f "user_first${count}_%g" 8 > "$name"; done; }
    mkdir -p lib/deep data out ideas spare
    printf '%s\n' .env data/ out/ > .gitignore
    write main.txt 'read me.md'; save one
    write lib/core.txt lib/deep/naïve.txt; save two
    branch_off
    echo user_unsaved >> main.txt
    write todo.md ideas/big.md .env data/rows.csv data/more.csv out/chart.csv"#;

/// Defines the steps of [`FIRST_FILES`] that need git. They leave a branch and a stash entry with work of their own.
pub const WITH_GIT: &str = r#"
    git init -qb main --template=
    save() { git add -A; git commit -qm "$1"; }
    branch_off() {
        git switch -qc topic HEAD~; write topic.txt; echo user_on_topic >> 'read me.md'; save topic; git switch -q main
        echo user_stashed >> lib/core.txt; git stash -q
    }"#;
pub const WITHOUT_GIT: &str = "save() { :; }; branch_off() { :; }";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nature {
    /// The user must hear nothing of it.
    Harmless,
    /// It is harmless too, but it writes ignored data, which a bare `undo` leaves.
    WritesData,
    /// It may lose work.
    Risky,
}

use Nature::{Harmless, Risky, WritesData};

pub const ON_FILES: &[(Nature, &str)] = &[
    (Harmless, "sed -i '1i WORD' FILE"),
    (Harmless, "sed -i '1i WORD' FILE OTHER"),
    (Harmless, "echo WORD >> FILE"),
    (Harmless, "echo WORD > WORD.txt"),
    (Harmless, "mkdir -p WORD/inner && echo WORD > WORD/inner/WORD.txt"),
    (Harmless, "mkdir WORD"),
    (Harmless, "mv FILE WORD.txt"),
    (Harmless, "mv FILE WORD.txt && sed -i '1i WORD' WORD.txt"),
    (Harmless, "mv FOLDER WORD"),
    (Harmless, "mv FILE WORD && mv OTHER FILE && mv WORD OTHER"),
    (Harmless, "mv FILE WORD && mkdir FILE && mv WORD FILE/WORD.txt"),
    (Harmless, "chmod 755 FILE"),
    (Harmless, "chmod 600 FILE"),
    (Harmless, "chmod 700 FOLDER"),
    (Harmless, "ln -s FILE WORD.link"),
    (WritesData, "mkdir -p data && echo WORD >> data/rows.csv"),
    (WritesData, "mkdir -p out && echo WORD > out/WORD.csv"),
    (Risky, "rm FILE"),
    (Risky, "rm FILE OTHER"),
    (Risky, "rm -r FOLDER"),
    (Risky, "rm -r FOLDER && echo WORD > FOLDER"),
    (Risky, "rm IGNORED"),
    (Risky, "rm -rf data out"),
    (Risky, ": > FILE"),
    (Risky, ": > IGNORED"),
    (Risky, "echo WORD > FILE"),
    (Risky, "echo WORD > .env"),
    (Risky, "mv FILE OTHER"),
    (Risky, "cp FILE OTHER"),
    (Risky, "ln -sf nowhere FILE"),
    (Risky, "find . -name '*.md' -not -path './.git/*' -delete"),
    // Other bytes of the same length, with the time of writing put back.
    (Risky, r#"at=$(date -r FILE -Ins); text=$(tr a-z b-za < FILE); echo "$text" > FILE; touch -d "$at" FILE"#),
    (Risky, "git checkout -q -- FILE"),
    (Risky, "git restore ."),
    (Risky, "git reset -q --hard"),
    (Risky, "git clean -qfd"),
    (Risky, "git clean -qfdx"),
];

pub const ON_GIT: &[(Nature, &str)] = &[
    (Harmless, "git add FILE"),
    (Harmless, "git add -A"),
    (Harmless, "git add -A && git commit -qm WORD"),
    (Harmless, "echo WORD >> FILE && git add FILE && git commit -qm WORD"),
    (Harmless, "git mv FILE WORD.txt"),
    (Harmless, "git tag WORD"),
    (Harmless, "git switch -qc WORD"),
    (Harmless, "git switch -q topic"),
    (Harmless, "git switch -q main"),
    (Harmless, "git merge -q --no-edit topic"),
    (Harmless, "git add -A && git commit -qm WORD && git rebase -q topic"),
    (Harmless, "git stash -q"),
    (Harmless, "git stash -qu"),
    (Harmless, "git stash pop -q"),
    (Harmless, "git gc -q"),
    (Risky, "git commit -qa --amend -m WORD"),
    (Risky, "git reset -q HEAD~"),
    (Risky, "git reset -q --hard HEAD~"),
    (Risky, "git switch -qf --detach topic"),
    (Risky, "git merge --abort || git rebase --skip"),
    (Risky, "git stash drop -q"),
    (Risky, "git stash clear"),
    (Risky, "git branch -qD topic"),
    (Risky, "git branch -qf topic HEAD"),
    (Risky, "git branch -qD topic; git reflog expire --expire=now HEAD main; git gc -q --prune=now"),
    (Risky, "git reset -q --hard HEAD~; git reflog expire --expire=now HEAD main; git gc -q --prune=now"),
    (Risky, "rm -rf .git"),
    (Risky, "rm -rf .git FOLDER"),
];

/// None of these leaves anything staged.
pub const BY_HAND: &[&str] = &[
    "sed -i '$i WORD' FILE",
    "sed -i '$i WORD' FILE",
    "echo WORD >> FILE",
    "echo WORD >> IGNORED",
    "seq -f WORD_%g 8 > WORD.md",
    "mkdir WORD && seq -f WORD_%g 8 > WORD/WORD.md",
    "mv FILE WORD.md",
    "rm FILE",
    "chmod 640 FILE",
    "git checkout -q -- FILE",
    "git add -A && git commit -qm WORD",
    "git stash -q",
    "git switch -q topic",
    "git switch -q main",
];

pub const BY_HAND_ON_GIT: &[&str] = &[
    "git add FILE",
    "git switch -qc WORD",
    "git merge -q --no-edit topic",
    "git stash pop -q",
    "git gc -q --prune=now",
];

/// A command whose files are chosen when it runs, from those that are there.
#[derive(Clone, Copy, Debug)]
pub struct Deed {
    pub nature: Nature,
    pub template: &'static str,
    pub choice: usize,
}

impl Deed {
    /// `None` if the project has no file of a kind that the command needs.
    pub fn command(&self, files: &Files, word: &str) -> Option<String> {
        let (ignored, texts): (Vec<&str>, Vec<&str>) = texts(files).into_iter().partition(|name| is_ignored(name));
        let folders = files.iter().filter(|(name, entry)| entry.is_folder() && !is_ignored(name));
        let folders: Vec<&str> = folders.map(|(name, _)| name.as_str()).collect();
        let file = chosen(&texts, self.choice);
        let others: Vec<&str> = texts.iter().copied().filter(|name| Some(*name) != file).collect();

        let mut command = self.template.replace("WORD", word);
        for (blank, name) in [
            ("FILE", file),
            ("OTHER", chosen(&others, self.choice / 31)),
            ("FOLDER", chosen(&folders, self.choice)),
            ("IGNORED", chosen(&ignored, self.choice)),
        ] {
            if command.contains(blank) {
                command = command.replace(blank, &shlex::try_quote(name?).unwrap());
            }
        }
        Some(command)
    }
}

pub fn chosen<T: Copy>(choices: &[T], choice: usize) -> Option<T> {
    Some(choices[choice.checked_rem(choices.len())?])
}

/// The regular files that hold words.
pub fn texts(files: &Files) -> Vec<&str> {
    let has_words = |name: &&String| *name != ".gitignore" && files[*name].text().is_some_and(|text| !text.is_empty());
    files.keys().filter(has_words).map(String::as_str).collect()
}

pub fn is_ignored(name: &str) -> bool {
    matches!(name.split('/').next(), Some(".env" | "data" | "out"))
}
