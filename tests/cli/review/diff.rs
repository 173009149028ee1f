//! `hookguard diff`

use proptest::collection::vec;
use proptest::sample::select;

use super::*;
use crate::world::seeded;

/// Its bytes need not be UTF-8.
fn save_patch(world: &World, args: &[&str]) {
    let patch = File::create(world.path("../turn.patch")).unwrap();
    assert!(world.command(BINARY).args(args).stdout(patch).output().unwrap().status.success());
}

/// Plays the turn, and has git take its patch back and apply it again.
#[track_caller]
fn round_trip(world: &World, turn: impl FnOnce()) {
    let start = world.snapshot();
    turn();
    let end = world.snapshot();
    save_patch(world, &["diff"]);
    sh(world, "git apply -R ../turn.patch");
    assert_eq!(world.snapshot(), start);
    sh(world, "git apply ../turn.patch");
    assert_eq!(world.snapshot(), end);
}

#[test]
#[cfg(unix)]
fn git_takes_back_every_kind_of_change() {
    let world = World::new();
    sh(
        &world,
        r#"printf 'a\r\nb\r\n' > crlf; printf 'a\nb' > open; printf 'a\rb\r' > cr; printf 'caf\xe9\n' > latin
        printf '\xef\xbb\xbfa\n' > bom; printf '\0\1\2' > binary; head -c 3000 /dev/urandom > noise; : > empty
        for name in gone plain run moved 'with space' to-link to-folder; do echo "$name" > "$name"; done
        echo run-gone > run-gone; chmod +x run run-gone; ln -s crlf link; ln -s open link-gone; ln -s cr to-file
        mkdir to-plain; echo in > to-plain/in"#,
    );
    commit_all(&world);
    let script = r#"printf 'a\r\nc\r\n' > crlf; printf 'a\nb\n' > open; printf 'a\rc\r' > cr; printf 'th\xe9\n' > latin
        printf 'a\n' > bom; printf '\0\1\3\4' > binary; printf '\0' > new-binary; rm noise empty gone run-gone link-gone
        : > new-empty; chmod +x plain; echo more >> run; chmod -x run; mkdir deep; mv moved 'deep/móved too'
        echo more >> 'with space'; ln -sf open link; ln -s nowhere new-link; ln -sf crlf to-link
        rm to-file to-folder; echo file > to-file; mkdir to-folder; echo x > to-folder/x; rm -r to-plain; echo p > to-plain
        for name in $'tab\tand\nnewline' 'quote"back\slash' $'\xff' '設計.md' ' -dash ' $'\e[2J'; do echo "$name" > "./$name"; done
        : > 'empty with space'"#;
    world.put("../change.sh", script);
    round_trip(&world, || drop(run(&world, "bash ../change.sh")));
}

#[test]
fn git_takes_back_random_texts() {
    let text = || vec(select(&["a\n", "b\n", "c\n", "d\r\n", "\n", "e", "\r", "-- x\n", "\\ y\n"][..]), 0..40);
    seeded(4, vec((text(), text()), 60), |files| {
        let world = World::new();
        for (name, (old, new)) in files.iter().enumerate() {
            world.put(&format!("f{name}"), old.concat());
            world.put(&format!("../new/f{name}"), new.concat());
        }
        commit_all(&world);
        round_trip(&world, || drop(run(&world, "cp ../new/* .")));
    });
}

#[test]
fn a_binary_patch_suits_a_repository_of_sha256() {
    let world = World::new();
    sh(&world, r"git init -q --object-format=sha256; printf '\0a' > data");
    round_trip(&world, || drop(run(&world, r"printf '\0b' > data")));
}

#[test]
fn the_scope_is_that_of_undo() {
    let mut world = World::new();
    ask(&mut world, "first-turn", "one");
    run(&world, "echo 1 > a.txt; mkdir src; echo 1 > src/b.txt");
    ask(&mut world, "second-turn", "two");
    run(&world, "echo 2 > a.txt");
    ask(&mut world, "idle-turn", "three");
    run(&world, "ls");

    assert_eq!(out(&world, &["diff"]), "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-1\n+2\n");
    has(&out(&world, &["diff", "--turn", "first"]), &["+1", "b/src/b.txt"]);
    for whole in [["--session", "last"], ["--since", "1h"], ["--since", "00:00"]] {
        let patch = out(&world, &[&["diff", "a.txt"][..], &whole].concat());
        assert!(patch.ends_with("--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+2\n"), "{patch}");
    }
    has(&out_in(&world, "src", &["diff", "--session", "last", "b.txt"]), &["b/src/b.txt"]);
    has(&world.run(&["diff", "src"]).err, &["the latest turn changed nothing there"]);

    has(&out(&world, &["undo", "--dry-run"]), &["a.txt", "hookguard diff"]);
    out(&world, &["undo"]);
    has(&out(&world, &["diff"]), &["b/src/b.txt"]);
    has(&world.run(&["diff", "--turn", "second"]).err, &["those changes are undone"]);
}

#[test]
fn nothing_to_show_is_no_error() {
    let world = World::new();
    let ran = world.run(&["diff"]);
    assert_eq!((ran.status, &*ran.out), (0, ""));
    has(&ran.err, &["nothing to show"]);
    assert!(!world.state().exists());
}

#[test]
fn a_change_in_between_is_not_shown_as_the_agents() {
    let mut world = World::new();
    world.put("a.txt", numbered(30));
    run(&world, "sed -i 's/^line 3$/first/' a.txt");
    ask(&mut world, "second-turn", "more");
    world.put("a.txt", world.text("a.txt").replace("line 5\n", "mine\n"));
    run(&world, "sed -i 's/^line 7$/second/' a.txt");

    let patch = out(&world, &["diff", "--session", "last"]);
    has(&patch, &["\n+first\n", "\n mine\n", "\n+second\n"]);
    save_patch(&world, &["diff", "--session", "last"]);
    sh(&world, "git init -q; git apply -R ../turn.patch");
    assert_eq!(world.text("a.txt"), numbered(30).replace("line 5\n", "mine\n"));
}

#[test]
fn changes_that_cannot_be_told_apart_come_step_by_step() {
    let mut world = World::new();
    world.put("a.txt", "start\n");
    run(&world, "echo first > a.txt");
    ask(&mut world, "second-turn", "more");
    world.put("a.txt", "mine\n");
    run(&world, "echo second > a.txt");
    let ran = world.run(&["diff", "--session", "last"]);
    has(&ran.out, &["-start\n+first\n", "-mine\n+second\n"]);
    has(&ran.err, &["step by step", "a.txt"]);
}

#[test]
fn what_the_patch_leaves_out_is_named() {
    let world = World::new();
    world.put(".gitignore", "*.csv\n");
    sh(&world, "echo old | tee a.txt b.txt run.csv ~/outside.txt");
    commit_all(&world);
    run(&world, "echo new | tee a.txt ~/outside.txt; chmod 664 b.txt; echo fresh > c.txt; echo x >> run.csv");
    has(&world.run(&["diff"]).err, &["outside.txt: git takes no patch", "data that programs wrote: run.csv"]);
    assert_eq!(world.run(&["diff"]).err.contains("b.txt: only its mode"), cfg!(unix));

    forget_copies(&world);
    let ran = world.run(&["diff"]);
    has(&ran.out, &["+fresh"]);
    has(&ran.err, &["leaves out a.txt: the copy is no longer kept"]);
    has(&out(&world, &["diff", "--stat"]), &["a.txt: not counted"]);
}

#[test]
fn the_sum_counts_lines() {
    let world = World::new();
    world.put("a.txt", numbered(5));
    world.put("old.txt", "moved\n");
    run(&world, r"sed -i '1,2d;$a end' a.txt; mv old.txt new.txt; printf '\0' > data");
    let stat = out(&world, &["diff", "--stat"]);
    let expected = "  changed  +1  -2  a.txt\n  created          data (binary)\n  moved            old.txt -> new.txt\n3 files, +1 -2\n";
    assert_eq!(stat.split_once('\n').unwrap().1, expected);
}

#[test]
#[cfg(unix)]
fn a_terminal_gets_colour_and_a_pager_and_no_control_characters() {
    let world = World::new();
    world.put("a.txt", "one\r\n");
    run(&world, r"printf 'two\033[2J\n' > a.txt; head -c 2048 /dev/zero > data");
    let shown = on_terminal(&world, &["diff"], "sed 's/^/paged /'");
    has(&shown, &["paged \x1b[31m-one", "\x1b[32m+two\\u{1b}[2J", "from CRLF to LF", "A binary file of 2 KB."]);
    lacks(&shown, &["\x1b[2J"]);
    for no_pager in ["", "no-such-pager"] {
        has(&on_terminal(&world, &["diff"], no_pager), &["-one"]);
    }
}

#[test]
fn a_state_directory_that_takes_no_write_is_still_read() {
    let world = World::new();
    run(&world, "echo new > a.txt");
    fs::remove_dir_all(world.state().join("latest")).unwrap();
    fs::write(world.state().join("latest"), "").unwrap();
    let ran = world.run(&["diff"]);
    assert_eq!(ran.status, 0);
    has(&ran.out, &["+new"]);
    has(&ran.err, &["cannot be written"]);
}

#[test]
fn a_dry_restore_shows_what_it_would_write() {
    let world = World::new();
    world.put("a.txt", numbered(20));
    let id = run(&world, "sed -i 's/^line 3$/agents/' a.txt; echo new > b.txt");
    world.put("a.txt", world.text("a.txt") + "mine\n");
    let before = world.snapshot();
    let shown = out(&world, &["restore", &id, "--dry-run"]);
    has(&shown, &["-agents\n+line 3\n", "b.txt removed", "-new"]);
    lacks(&shown, &["-mine"]);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn an_interrupted_command_has_the_files_that_it_named() {
    let world = World::new();
    world.call("Bash", json!({ "command": "echo new > a.txt; sleep 99" })).before().silent();
    world.put("a.txt", "new\n");
    transcribe(
        &world,
        json!({ "type": "user", "message": { "content": "[Request interrupted by user for tool use]" } }),
    );
    has(&out(&world, &["diff"]), &["+new"]);
    out(&world, &["undo"]);
    assert!(!world.path("a.txt").exists());
}
