//! `bisect`.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::*;

const HAS_NO_BUG: &str = "! grep -rq bug --include=*.txt .";

/// Turns `t0` and so on, one for each command.
fn night(commands: &[&str]) -> World {
    let mut world = World::new();
    world.put("a.txt", numbered(30));
    world.put(".gitignore", "*.db\n");
    commit_all(&world);
    for (number, command) in commands.iter().enumerate() {
        ask(&mut world, &format!("t{number}"), &format!("Step {number}, please"));
        run(&world, command);
    }
    world.stop("Done.");
    world
}

fn busy_night() -> World {
    night(&[
        "mkdir -p src/deep; echo new > src/deep/n.txt",
        "sed -i 's/^line 3$/three/' a.txt; git add -A; git commit -qm three",
        "sed -i 's/^line 9$/bug/' a.txt; echo 1 > data.db",
        "mv a.txt src/b.txt; chmod +x src/b.txt",
        "rm -r src/deep; echo file > src/deep; ln -s b.txt src/link",
        "echo last >> src/b.txt",
    ])
}

fn bisect(world: &World, script: &str) -> Ran {
    world.run(&["bisect", "--", "sh", "-c", script])
}

#[track_caller]
fn assert_found(ran: &Ran, turn: &str) {
    assert!(ran.status == 0 && ran.out.ends_with(&format!("hookguard undo --turn {turn}\n")), "{ran:?}");
}

#[test]
fn it_names_the_turn_and_leaves_no_trace() {
    let world = busy_night();
    world.put("notes.md", "mine\n");
    out(&world, &["diff"]);
    let all = || (world.snapshot(), sh(&world, "git status -s; git reflog; git ls-files -s"), world.log_text());
    let before = all();
    let ran = bisect(&world, &format!("test -f data.db && grep -rq mine . || exit 200; {HAS_NO_BUG}"));
    assert_found(&ran, "t2");
    has(&ran.out, &["Searching 6 turns", "as it is now", "before the turn t0", "Step 2, please", "diff --turn t2"]);
    assert_eq!(all(), before);
    assert_eq!(world.run(&["redo"]).status, 1);
    world.call("Bash", json!({ "command": "true" })).before().silent();
}

#[test]
fn each_step_has_the_tree_as_its_turn_left_it() {
    let world = busy_night();
    let tests = [
        "! test -e src",
        "! grep -rq three .",
        HAS_NO_BUG,
        "test -f a.txt",
        "! test -L src/link",
        "! grep -rq last src",
    ];
    for (number, test) in tests.into_iter().enumerate() {
        assert_found(&bisect(&world, &test.replace("three .", "three --include=*.txt .")), &format!("t{number}"));
    }
}

#[test]
fn what_git_brought_in_a_turn_moves_too() {
    let side = "git checkout -qb side; echo bug > b.txt; git add .; git commit -qm bug; git checkout -q main";
    let world = night(&[side, "echo 1 >> a.txt", "git merge -q side", "echo 2 >> a.txt"]);
    assert_found(&bisect(&world, HAS_NO_BUG), "t2");
}

#[test]
fn both_ends_are_checked_and_exit_codes_are_gits() {
    let world = busy_night();
    let before = world.snapshot();
    let cases = [
        ("true".to_owned(), "passes on the tree as it is now"),
        ("exit 127".to_owned(), "already fails before the turn t0"),
        ("exit 125".to_owned(), "every step was skipped"),
        ("test -d src || exit 128; false".to_owned(), "only 1 to 127"),
        (format!("test -f a.txt && grep -q bug a.txt && exit 125; {HAS_NO_BUG}"), "one of these turns"),
    ];
    for (script, why) in cases {
        let ran = bisect(&world, &script);
        assert!(ran.status == 1 && (ran.out.clone() + &ran.err).contains(why), "{ran:?}");
        assert_eq!(world.snapshot(), before);
    }
    has(&world.run(&["bisect", "--", "no such program"]).err, &["cannot run no such program"]);
    assert_eq!(world.run(&["bisect"]).status, 2);
    has(&world.run(&["bisect", "--since", "t3", "--", "false"]).out, &["Searching 3 turns"]);
}

#[test]
fn a_step_that_conflicts_is_skipped() {
    let world = night(&["sed -i 's/^line 3$/three/' a.txt", "echo 1 > b.txt", "echo bug > c.txt"]);
    world.put("a.txt", world.text("a.txt").replace("three", "mine"));
    let ran = bisect(&world, HAS_NO_BUG);
    has(&ran.out, &["skipped, since a later change to a.txt conflicts"]);
    assert_found(&ran, "t2");
    assert_found(&world.run(&["bisect", "--force", "--", "grep", "-q", "^line 3$", "a.txt"]), "t0");
    has(&world.text("a.txt"), &["mine"]);
}

#[test]
fn two_steps_never_give_a_file_the_same_size_and_second() {
    let world = night(&["echo 1 > v.txt", "echo 2 > v.txt", "echo 3 > v.txt", "echo 4 > v.txt"]);
    let cached = "s=$(stat -c %Y v.txt); test \"$s\" = \"$(cat ../stamp)\" || cp v.txt ../cache; echo $s > ../stamp";
    assert_found(&bisect(&world, &format!("test -f v.txt || exit 0; {cached}; test $(cat ../cache) -lt 3")), "t2");
}

#[test]
fn what_is_written_meanwhile_is_not_lost() {
    let world = night(&["echo 1 >> a.txt", "echo bug >> a.txt"]);
    let before = world.text("a.txt");
    let ran = bisect(&world, "grep -q bug a.txt && exit 1; echo typed >> a.txt; echo new > notes.md");
    assert_found(&ran, "t1");
    has(&ran.out, &["left so: notes.md."]);
    assert_eq!([world.text("a.txt"), world.text("notes.md")], [before, "new\n".into()]);
    assert_eq!(world.paste(ran.out.lines().find(|line| line.contains("restore a.txt")).unwrap()).status, 0);
    has(&world.text("a.txt"), &["typed"]);
}

#[test]
fn it_refuses_while_an_agent_is_at_work() {
    let mut world = busy_night();
    world.session = "session-2".into();
    run(&world, "true");
    has(&bisect(&world, HAS_NO_BUG).err, &["an agent is at work"]);
    assert_found(&world.run(&["bisect", "--force", "--", "sh", "-c", HAS_NO_BUG]), "t2");
}

/// A bisect whose command waits in the earliest state, for as long as that bisect lives.
fn stuck(world: &World) -> Child {
    let script = "test -d src && exit 1; touch ../stuck; while kill -0 $PPID; do sleep 0.05; done";
    let mut command = world.command(BINARY);
    let child = command.args(["bisect", "--", "sh", "-c", script]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let began = Instant::now();
    while fs::remove_file(world.root.join("stuck")).is_err() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never came to the earliest state");
        std::thread::sleep(Duration::from_millis(10));
    }
    child.unwrap()
}

#[test]
fn an_interruption_puts_the_files_back() {
    let world = busy_night();
    let before = world.snapshot();
    for signal in [Signal::SIGINT, Signal::SIGHUP, Signal::SIGQUIT] {
        let mut child = stuck(&world);
        has(&world.run(&["undo"]).err, &["a bisect is under way"]);
        has(&bisect(&world, "true").err, &["another bisect is under way"]);
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
        assert_eq!(world.snapshot(), before);
    }
}

#[test]
fn after_a_kill_the_next_command_says_how_to_return() {
    let world = busy_night();
    let before = (world.snapshot(), world.log_text());
    let mut child = stuck(&world);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_ne!(world.snapshot(), before.0);
    for (args, status) in [(&["sessions"][..], 0), (&["diff"], 1), (&["undo"], 1), (&["bisect", "--", "true"], 1)] {
        let ran = world.run(args);
        assert!(ran.status == status && ran.err.contains("hookguard bisect --reset"), "{ran:?}");
    }
    has(&out(&world, &["bisect", "--reset"]), &["as they were"]);
    assert_eq!(world.run(&["diff"]).err, "");
    assert_eq!((world.snapshot(), world.log_text()), before);
}

#[test]
fn the_shells_folder_stays_although_a_turn_made_it() {
    let world = night(&["mkdir app; echo fine > app/a.txt", "echo bug > app/b.txt"]);
    let shown = sh(&world, &format!("cd app; '{BINARY}' bisect -- test ! -e b.txt; ls"));
    has(&shown, &["undo --turn t1\na.txt\nb.txt\n"]);
}
