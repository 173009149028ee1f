//! Mercurial, Sapling and jj, by the files that they write.

use super::{exits, hidden, made_by, turn};
use crate::world::World;

/// Each store's file that says what is checked out, and the one that it writes when it saves the tree's files.
const STORES: [[&str; 2]; 3] = [
    [".hg/dirstate", ".hg/last-message.txt"],
    [".sl/dirstate", ".sl/last-message.txt"],
    [".jj/working_copy/checkout", ".jj/repo/op_heads/heads"],
];

fn under([mark, saved]: [&str; 2]) -> World {
    let world = made_by("seq -f first%g 9 > a.txt; seq -f only%g 9 > b.txt");
    world.put(mark, "first");
    world.put(saved, "first");
    world
}

#[test]
fn a_checkout_is_no_alarm_and_is_left_by_undo() {
    for store @ [mark, _] in STORES {
        let mut world = under(store);
        let checkout = format!("seq -f second%g 9 > a.txt; rm b.txt; echo second > {mark}");
        turn(&mut world, &format!("{checkout}; sleep 0.05; echo 1 > made.txt")).calm();
        assert!(exits(&world, 0, &["undo"]).contains("a.txt"));
        assert_eq!(world.by_hand(&format!("ls; head -1 a.txt; cat {mark}")), "a.txt\nsecond1\nsecond\n");
    }
}

#[test]
fn an_edit_that_is_committed_goes_and_the_store_stays() {
    for store @ [mark, saved] in STORES {
        let mut world = under(store);
        let before = world.text("a.txt");
        turn(&mut world, &format!("echo more >> a.txt; sleep 0.05; echo second | tee {saved} {mark}")).calm();
        exits(&world, 0, &["undo", "--all"]);
        assert_eq!([world.text("a.txt"), world.text(mark)], [before, "second\n".to_owned()]);
    }
}

#[test]
fn a_checkout_over_uncommitted_work_is_a_loss() {
    let world = under(STORES[0]);
    hidden(&world, "true").silent();
    world.by_hand("echo mine >> a.txt");
    hidden(&world, "seq -f second%g 9 > a.txt; echo second > .hg/dirstate").alarm("discarded", 0);
}

#[test]
fn shelving_is_no_loss() {
    let world = under(STORES[0]);
    hidden(&world, "true").silent();
    world.by_hand("seq -f mine%g 20 >> a.txt");
    let shelve = "echo shelf > .hg/last-message.txt; mkdir .hg/shelved; seq -f first%g 9 > a.txt; touch .hg/dirstate";
    hidden(&world, shelve).calm();
}

#[test]
fn the_removal_of_a_store_is_said() {
    hidden(&under(STORES[0]), "rm -r .hg").uncovered(".hg");
}
