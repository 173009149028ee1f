//! `undo -i`, on a pseudo-terminal. `j` goes down, `f` unfolds a file, space ticks, and `c` confirms.

use std::io::Read;
use std::sync::mpsc;
use std::time::Duration;

use super::*;

/// Runs `meanwhile` once the list is on the screen, and then types the keys. Returns whether it succeeded, and the screen.
fn pick_with(world: &World, args: &[&str], keys: &str, meanwhile: impl FnOnce()) -> (bool, String) {
    let size = nix::pty::Winsize { ws_row: 40, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    let pty = nix::pty::openpty(&size, None).unwrap();
    let end = || pty.slave.try_clone().unwrap();
    let mut command = world.command(BINARY);
    command.args(["undo", "-i"]).args(args).env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end());
    let mut child = command.spawn().unwrap();
    drop((command, pty.slave));
    let mut keyboard = File::from(pty.master);
    let (mut display, (sender, output)) = (keyboard.try_clone().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = display.read(&mut bytes) {
            let _ = sender.send(String::from_utf8_lossy(&bytes[..count]).into_owned());
        }
    });
    let mut screen = String::new();
    let mut meanwhile = Some(meanwhile);
    while let Ok(more) = output.recv_timeout(Duration::from_secs(30)) {
        screen += &more;
        if let Some(meanwhile) = meanwhile.take_if(|_| screen.contains("[File]")) {
            meanwhile();
            keyboard.write_all(keys.as_bytes()).unwrap();
        }
    }
    // One that still waits for a key fails the test.
    let _ = child.kill();
    (child.wait().unwrap().success(), screen)
}

#[track_caller]
fn pick(world: &World, keys: &str) -> String {
    let (has_succeeded, screen) = pick_with(world, &[], keys, || {});
    assert!(has_succeeded, "{}", plain(&screen));
    screen
}

fn after(before: &str, command: &str) -> World {
    let world = World::new();
    world.put("a.txt", before);
    world.put("test.txt", "check\n");
    commit_all(&world);
    run(&world, command);
    world.stop("Done.");
    world
}

#[test]
fn a_deleted_file_comes_back_and_the_fix_stays() {
    let world = after("bug\n", "echo fix > a.txt; mkdir new; echo x > new/x.txt; rm test.txt; git commit -qam fix");
    let as_left = world.snapshot();
    has(&pick(&world, "jj c"), &["Took back a part of the turn", "restored  test.txt"]);
    assert_eq!([world.text("a.txt"), world.text("new/x.txt"), world.text("test.txt")], ["fix\n", "x\n", "check\n"]);
    has(&sh(&world, "git log --oneline"), &["fix"]);
    out(&world, &["redo"]);
    assert_eq!(world.snapshot(), as_left);

    pick(&world, "j c");
    assert!(!world.path("new").exists());
    out(&world, &["undo"]);
    assert_eq!(sh(&world, "git status -s; git log --format=%s"), "start\n");
}

#[test]
fn a_hunk_goes_back_around_the_users_change() {
    let world = after(&numbered(30), "sed -i 's/^line 2$/two/; s/^line 20$/twenty/' a.txt");
    world.put("a.txt", world.text("a.txt") + "mine\n");
    pick(&world, "fj c");
    assert_eq!(world.text("a.txt"), numbered(30).replace("line 20", "twenty") + "mine\n");
    out(&world, &["undo"]);
    assert_eq!(world.text("a.txt"), numbered(30) + "mine\n");
}

#[test]
fn the_rest_of_a_hunk_can_still_be_shown_and_undone_and_each_step_redone() {
    let world = after("a\r\nb\r\nc\r\nd", r"printf 'a\r\nX\r\nY\r\nd' > a.txt");
    pick(&world, "fjj c");
    assert_eq!(world.text("a.txt"), "a\r\nb\r\nX\r\nY\r\nd");
    has(&out(&world, &["sessions"]), &["partly undone"]);
    has(&out(&world, &["diff"]), &[" b\r\n-c\r\n+X\r\n+Y\r\n"]);
    pick(&world, "fjjjj c");
    assert_eq!(world.text("a.txt"), "a\r\nb\r\nX\r\nd");
    out(&world, &["undo"]);
    assert_eq!(world.text("a.txt"), "a\r\nb\r\nc\r\nd");
    has(&world.run(&["undo"]).err, &["nothing to undo"]);
    for expected in ["a\r\nb\r\nX\r\nd", "a\r\nb\r\nX\r\nY\r\nd", "a\r\nX\r\nY\r\nd"] {
        out(&world, &["redo"]);
        assert_eq!(world.text("a.txt"), expected);
    }
    out(&world, &["undo"]);
    assert_eq!(sh(&world, "git status -s"), "");
}

#[test]
fn some_lines_of_a_new_file_go_and_then_the_file() {
    let world = after("", r"printf 'one\ntwo\n' > b.txt");
    pick(&world, "fjj c");
    assert_eq!(world.text("b.txt"), "two\n");
    out(&world, &["undo"]);
    assert!(!world.path("b.txt").exists());
}

#[test]
fn a_mode_a_binary_file_and_a_symlink_can_be_picked() {
    let world = after("one\n", r"echo two > a.txt; chmod +x a.txt; printf '\0' > b.bin; ln -s a.txt c.link");
    pick(&world, "fj c");
    assert_eq!(sh(&world, "test -x a.txt || cat a.txt"), "two\n");
    pick(&world, "ac");
    assert_eq!(sh(&world, "git status -s"), "");
}

#[test]
fn nothing_changes_without_a_choice_or_over_a_new_save() {
    let world = after("one\n", "echo two >> a.txt");
    let log = world.log_text();
    for keys in ["c", "q", "\x03"] {
        let (has_succeeded, screen) = pick_with(&world, &[], keys, || {});
        assert!(!has_succeeded && screen.contains("nothing was changed"), "{screen}");
    }
    assert!(pick_with(&world, &["--dry-run"], " c", || {}).0);
    has(&world.run(&["undo", "-i"]).err, &["needs a terminal"]);
    assert_eq!((world.text("a.txt"), world.log_text()), ("one\ntwo\n".into(), log));

    let (_, screen) = pick_with(&world, &[], " c", || drop(world.put("a.txt", "mine\none\ntwo\n")));
    has(&screen, &["changed while you were choosing"]);
    assert_eq!(world.text("a.txt"), "mine\none\ntwo\n");
}

#[test]
fn a_file_that_conflicts_does_not_hold_up_the_others() {
    let world = after("one\n", "echo two > a.txt; rm test.txt");
    world.put("a.txt", "mine\n");
    has(&pick(&world, " c"), &["later changes conflict: a.txt"]);
    assert_eq!([world.text("a.txt"), world.text("test.txt")], ["mine\n", "check\n"]);
}
