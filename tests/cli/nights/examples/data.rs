//! Databases and other data of programs, which go back as units.

use super::{assert_has, end_turn, exits, garden, hidden, refuses, rows, turn};
use crate::world::World;

const DATABASE: &str = "plants.sqlite";
const WAL: &str = "plants.sqlite-wal";

/// Appends to both files, as a write and a checkpoint do.
const MIGRATION: &str = r"printf '\0pages' >> plants.sqlite; printf '\0frames' >> plants.sqlite-wal";

fn garden_with_database() -> World {
    let world = garden();
    world.put(DATABASE, "SQLite format 3\0first pages");
    world.put(WAL, "\x37\x7f\x06\0first frames");
    world
}

#[test]
fn a_turn_that_only_wiped_a_database_is_not_passed_over() {
    let mut world = garden_with_database();
    turn(&mut world, "echo good > wanted.txt");
    let good = world.snapshot();
    turn(&mut world, r"printf 'SQLite format 3\0no rows' > plants.sqlite");
    assert_has(&refuses(&world, &["undo"]), &[DATABASE, "--all", "--turn"]);
    exits(&world, 0, &["undo", "--all"]);
    assert_eq!(world.snapshot(), good);
}

#[test]
fn naming_any_file_of_a_database_takes_all_of_them() {
    for name in [DATABASE, WAL] {
        let mut world = garden_with_database();
        let before = world.snapshot();
        turn(&mut world, &format!("{MIGRATION}; echo index > plants.sqlite-shm"));
        assert_has(&exits(&world, 0, &["undo", name]), &[WAL, "plants.sqlite-shm"]);
        assert_eq!(world.snapshot(), before, "{name}");
    }
}

#[test]
fn a_removed_wal_does_not_come_back_beside_a_newer_database() {
    let mut world = garden_with_database();
    turn(&mut world, r"printf '\0checkpoint' >> plants.sqlite; rm plants.sqlite-wal; echo more >> roses.txt");
    assert_has(&exits(&world, 0, &["undo"]), &[DATABASE]);
    assert!(!world.path(WAL).exists() && world.text(DATABASE).ends_with("checkpoint"));
    assert_eq!(world.text("roses.txt"), rows("roses.txt"));
}

#[test]
fn a_wal_stays_if_its_database_has_changed_since() {
    for script in [MIGRATION, r"printf '\0frames' >> plants.sqlite-wal", "rm plants.sqlite-wal"] {
        let mut world = garden_with_database();
        turn(&mut world, script);
        world.by_hand(r"printf '\0later pages' >> plants.sqlite");
        assert_has(&refuses(&world, &["undo", "--all"]), &[DATABASE]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_unit_waits_until_no_program_has_any_of_it_open() {
    use std::io::Read;
    use std::process::Stdio;

    for (script, open) in [(MIGRATION, WAL), ("echo 1 | tee -a var/rain.csv var/sun.csv", "var/sun.csv")] {
        let mut world = garden_with_database();
        let before = world.snapshot();
        turn(&mut world, script);
        // It ends when its input closes, also if the test fails first.
        let mut command = world.command("bash");
        command.args(["-c", r#"exec 3>> "$0"; echo; read"#, open]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        server.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

        assert_has(&refuses(&world, &["undo", "--all"]), &["open"]);
        refuses(&world, &["undo", "--all", "--force"]);
        server.wait().unwrap();
        exits(&world, 0, &["undo", "--all"]);
        assert_eq!(world.snapshot(), before);
    }
}

#[test]
fn what_was_only_removed_or_emptied_and_a_secrets_file_go_back_without_all() {
    for script in ["rm plants.sqlite*", ": > var/rain.csv; rm var/sun.csv", "echo GATE_CODE=0 > .env"] {
        let mut world = garden_with_database();
        let before = world.snapshot();
        turn(&mut world, script);
        exits(&world, 0, &["undo"]);
        assert_eq!(world.snapshot(), before, "{script}");
    }
}

#[test]
fn a_programs_changes_in_an_ignored_folder_go_back_together() {
    let mut world = garden();
    let before = world.snapshot();
    turn(&mut world, "cat var/rain.csv >> var/sun.csv; rm var/rain.csv");
    assert_has(&refuses(&world, &["undo"]), &["var"]);
    exits(&world, 0, &["undo", "var"]);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_file_that_the_user_names_and_a_file_tools_edit_stand_alone() {
    let mut world = garden();
    world.put("var/wind.csv", rows("wind"));
    world.edit("var/wind.csv", "wind3", "storm").calm();
    hidden(&world, "echo 1 | tee -a var/rain.csv var/sun.csv");
    end_turn(&mut world);
    let is_back = |name: &str| world.text(name) == rows(name);
    let names = ["var/wind.csv", "var/rain.csv", "var/sun.csv"];
    exits(&world, 0, &["undo"]);
    assert_eq!(names.map(is_back), [true, false, false]);
    exits(&world, 0, &["undo", "--turn", "prompt-1", "var/rain.csv"]);
    assert_eq!(names.map(is_back), [true, true, false]);
}
