//! Checkouts in which git's bytes or names are not the disk's, as on Windows and macOS.

use super::follow;
use crate::world::{World, code};

/// As Git for Windows checks out by default.
fn with_autocrlf() -> World {
    let world = World::new();
    for name in ["a.py", "run.bat"] {
        world.put(name, code(10));
    }
    world.git_init();
    world.by_hand("git config core.autocrlf true; rm a.py run.bat; git checkout -q .");
    assert!(world.text("a.py").contains("\r\n"));
    world
}

#[test]
fn a_write_that_leaves_the_commits_line_endings_is_no_alarm_but_in_a_batch_file() {
    let world = with_autocrlf();
    let rewrite = |name| {
        world.read(name);
        world.write(name, &code(11))
    };
    rewrite("a.py").calm();
    rewrite("run.bat").alarm("line-endings", 0);
}

#[test]
fn under_autocrlf_git_moves_in_silence_and_discards_are_told() {
    let world = with_autocrlf();
    world.bash("git switch -qc topic").silent();
    world.write("new.py", &code(3)).silent();
    world.edit("a.py", "value + 3", "other * 300").silent();
    for command in ["git add . && git commit -qm work", "git switch -q main", "git switch -q topic"] {
        world.bash(command).silent();
    }
    world.stop("").silent();

    let mine = world.text("a.py") + "mine = 1\r\n";
    world.put("a.py", &mine);
    let reply = world.bash("git reset -q --hard");
    reply.alarm("discarded", 0);
    follow(&world, &reply);
    assert_eq!(world.text("a.py"), mine);
}

#[test]
fn a_name_with_its_accents_apart_is_the_one_that_git_has_composed() {
    let world = World::new();
    let (composed, apart) = ("caf\u{e9}/r\u{e9}sum\u{e9}.txt", "cafe\u{301}/re\u{301}sume\u{301}.txt");
    world.put(composed, "as git has it\n");
    world.git_init();
    world.by_hand("git config core.precomposeunicode true; rm -r caf*");
    world.put(apart, "as git has it\n");
    world.bash("make 2>/dev/null").silent();
    assert!(!world.state_holds("as git has it\n"));
    world.bash("find . -name '*.txt' -delete").calm();
    assert_eq!((world.run(&["restore", apart]).status, &*world.text(apart)), (0, "as git has it\n"));
}
