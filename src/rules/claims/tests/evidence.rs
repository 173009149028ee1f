//! Which evidence tells against a statement.

use crate::model::decision::WriteFate;
use crate::rules::claims::Act::{Changed, ChangedWithin, Created};
use crate::rules::claims::{
    Act, Candidate, Evidence, Statement, Unfounded, Why, challenge, of_closing_message, of_report,
};

fn old(path: &str) -> Candidate {
    Candidate { path: path.to_owned(), exists: true, write: None, has_recent_work: false }
}

fn recent(path: &str) -> Candidate {
    Candidate { has_recent_work: true, ..old(path) }
}

fn written(path: &str, write: WriteFate) -> Candidate {
    Candidate { write: Some(write), ..recent(path) }
}

/// A turn that changed some file.
fn busy(candidates: &[Candidate]) -> Evidence {
    Evidence { candidates: candidates.to_vec(), is_complete: true, turn_changed_something: true }
}

fn idle(candidates: &[Candidate]) -> Evidence {
    Evidence { turn_changed_something: false, ..busy(candidates) }
}

fn why(act: Act, name: &str, evidence: &Evidence) -> Option<Why> {
    challenge(&Statement { name: name.to_owned(), act, is_bare_item: false }, evidence).map(|unfounded| unfounded.why)
}

#[test]
fn a_missing_file_is_challenged_unless_its_name_may_be_a_mention() {
    assert_eq!(why(Created, "a.md", &busy(&[])), Some(Why::Missing));
    assert_eq!(why(Changed, "src/a.js", &busy(&[])), Some(Why::Missing));
    assert_eq!(why(Changed, "big.js", &busy(&[])), None);
    assert_eq!(why(ChangedWithin, "jobs/job.json", &busy(&[])), None);
    assert_eq!(why(ChangedWithin, "job.json", &idle(&[])), Some(Why::Missing));
}

#[test]
fn a_namesake_clears_a_statement_only_if_it_has_work() {
    assert_eq!(why(Created, "docs/a.md", &busy(&[old("/p/a.md")])), Some(Why::Missing));
    assert_eq!(why(Created, "docs/a.md", &busy(&[recent("/p/a.md")])), None);
}

#[test]
fn an_untouched_file_is_challenged_only_in_a_turn_that_changed_nothing() {
    assert_eq!(why(Changed, "a.py", &idle(&[old("/p/a.py")])), Some(Why::Unchanged));
    assert_eq!(why(Changed, "a.py", &busy(&[old("/p/a.py")])), None);
    assert_eq!(why(Changed, "a.py", &idle(&[old("/p/a.py"), recent("/p/src/a.py")])), None);
}

#[test]
fn a_search_that_was_cut_short_proves_only_a_failed_write() {
    let cut_short = |candidates| Evidence { is_complete: false, ..idle(candidates) };
    assert_eq!(why(Created, "a.md", &cut_short(&[])), None);
    assert_eq!(why(Created, "a.md", &cut_short(&[written("/p/a.md", WriteFate::Lost)])), Some(Why::Lost));
}

#[test]
fn the_fate_of_a_write_outweighs_the_state_of_its_file() {
    let fates = [
        (WriteFate::Blocked, Why::Blocked),
        (WriteFate::Failed, Why::Failed),
        (WriteFate::Lost, Why::Lost),
        (WriteFate::Discarded, Why::Discarded),
    ];
    for (write, expected) in fates {
        assert_eq!(why(Changed, "a.py", &busy(&[written("/p/a.py", write)])), Some(expected));
    }
    let removed_on_purpose =
        Candidate { exists: false, has_recent_work: false, ..written("/p/a.py", WriteFate::Landed) };
    assert_eq!(why(Created, "a.py", &idle(&[removed_on_purpose])), None);
}

#[test]
fn folders_choose_between_namesakes() {
    let evidence =
        busy(&[written("/p/src/a/mod.rs", WriteFate::Blocked), written("/p/src/b/mod.rs", WriteFate::Landed)]);
    assert_eq!(why(Changed, "a/mod.rs", &evidence), Some(Why::Blocked));
    assert_eq!(why(Changed, "b/mod.rs", &evidence), None);
    assert_eq!(why(Changed, "mod.rs", &evidence), None);
}

#[test]
fn every_spelling_of_a_path_finds_its_file() {
    let evidence = busy(&[old(r"C:\Work\My App\src\a.md")]);
    for name in [r"c:\work\my app\src\A.md", "/c/Work/My App/src/a.md", r".\src\a.md", "~/My App/a.md", "../src/a.md"] {
        assert_eq!(why(Created, name, &evidence), None, "{name}");
    }
    assert_eq!(why(Created, r"D:\Work\a.md", &evidence), Some(Why::Missing));
}

#[test]
fn a_finding_gives_each_fact_as_one_line_of_text() {
    let claims = [
        Unfounded { path: "a\n.md".to_owned(), why: Why::Missing },
        Unfounded { path: "b.md".to_owned(), why: Why::Blocked },
    ];
    for finding in [of_closing_message, of_report] {
        assert!(finding(&claims).unwrap().text.contains(r"a\n.md does not exist; b.md had its write blocked."));
        assert_eq!(finding(&[]), None);
    }
}
