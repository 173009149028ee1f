//! What hookguard expects of a patch, against what Codex makes of it.

use std::cell::RefCell;
use std::fs;

use hookguard::agent::codex::patch::apply;
use hookguard::model::change::Change;
use hookguard::model::text::Text;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::model::{patch_call, script};
use super::session::Session;
use crate::world::{World, seeded};

const CASES: u32 = 1500;
/// Few enough to meet often, and alike in each way that Codex allows for.
const LINES: [&str; 12] = ["a", "a", "a ", "  a", "\ta", "b", "b", "", "", " ", "- 'c'", "–\u{a0}‘c’"];

fn file() -> impl Strategy<Value = String> {
    let styles = select(&[["\n", "\n"], ["\r\n", "\r\n"], ["\n", "\r\n"], ["\r", "\r\n"]]);
    let line =
        |endings: [&'static str; 2]| (select(&LINES), 0..2usize).prop_map(move |(text, n)| [text, endings[n]].concat());
    let lines = styles.prop_flat_map(move |endings| vec(line(endings), 0..14));
    let bom = select(&["", "", "", "\u{feff}"]);
    (bom, lines, select(&["", "", "b"])).prop_map(|(bom, lines, unended)| [bom, &lines.concat(), unended].concat())
}

fn hunks() -> impl Strategy<Value = String> {
    let marked = (select(&[" ", "-", "+", "+"]), select(&LINES)).prop_map(|(mark, text)| format!("{mark}{text}\n"));
    let line = prop_oneof![20 => marked, 1 => select(&["\n", " \u{feff}a\n"]).prop_map(str::to_owned)];
    let start = select(&["@@\n", "@@\n", "@@\n", "@@ \n", "@@ a\n", "@@  b \n"]);
    let end = select(&["", "", "", "", "", "*** End of File\n", "*** End of File\n\n"]);
    let hunk = (start, vec(line, 1..4), end).prop_map(|(start, lines, end)| [start, &lines.concat(), end].concat());
    vec(hunk, 1..3).prop_map(|hunks| hunks.concat())
}

#[test]
#[ignore = "needs npm"]
fn seeded_patches_give_the_expected_text() {
    let cases = RefCell::new(Vec::new());
    seeded(CASES, (file(), hunks()), |case| cases.borrow_mut().push(case));
    let cases = cases.into_inner();

    let world = World::new();
    let mut calls = Vec::new();
    for (number, (before, hunks)) in cases.iter().enumerate() {
        world.put(&number.to_string(), before);
        let call = patch_call(&format!("*** Update File: {number}\n{hunks}"));
        calls.push(format!("try {{ {call}; text('[{number} applied]') }} catch {{}}\n"));
    }
    // Codex slows down as the files of one turn add up.
    let play = |calls: &[String]| {
        let mut session = Session::start(&world, vec![script(&calls.concat())]);
        session.turn();
        session.end().told.concat()
    };
    let told: String = calls.chunks(150).map(play).collect();

    let mut applied = 0;
    for (number, (before, hunks)) in cases.iter().enumerate() {
        let (text, change) = (Text::of(before), Change::Patch(hunks.into()));
        let expected = apply(&text, &change).map(|expected| expected.text().to_owned());
        let bytes = fs::read(world.path(&number.to_string())).unwrap();
        let real = told.contains(&format!("[{number} applied]")).then(|| Text::decode(&bytes).body.into_owned());
        assert_eq!(expected, real, "{before:?} {hunks:?}");
        applied += u32::from(real.is_some());
    }
    assert!(applied > CASES / 4, "only {applied} applied");
}
