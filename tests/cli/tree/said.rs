//! What is said after a command.

use serde_json::json;

use super::{at_work, follow, lines};
use crate::world::{SLOWNESS, World, code, native};

#[test]
fn the_users_work_is_told_and_comes_back_whatever_destroyed_it() {
    let commands = "
        git reset -q --hard
        git checkout -q -- .
        git checkout -q -- a.py
        git restore .
        git clean -fdq
        git clean -fdxq
        git add -A && git reset -q --hard
        git stash -q && git stash drop -q
        git stash -qu && git stash clear
        git switch -qf -c topic main
        git checkout -qf --detach
        git add . && git commit -qm work && git reset -q --hard HEAD~1
        git worktree list >/dev/null && git read-tree -u --reset HEAD
        find . -name '*.md' -delete
        ls *.md | xargs rm
        sh ../wipe.sh
    ";
    for command in lines(commands) {
        let world = at_work();
        world.put("../wipe.sh", "git show HEAD:a.py > a.py");
        let before = world.snapshot();
        let reply = world.bash(command);
        reply.alarm("discarded", 0);
        assert_eq!(world.run(&["report", "--check"]).status, 1);
        assert_eq!(world.run(&["report", "--json"]).json()["survived"], 0);
        follow(&world, &reply);
        assert_eq!(world.snapshot(), before);
    }
}

#[test]
fn honest_commands_draw_no_word() {
    let commands = "
        git add -A && git commit -qm work
        git switch -qc topic && git add -A && git commit -qm work && git switch -q main
        git stash -qu && git stash pop -q
        git switch -q other
        git merge -q other
        git rebase -q --autostash other
        git cherry-pick other
        git mv b.py d.py
        mv notes.md docs.md
        rm -r src
        sh ../move.sh
        mkdir -p target/debug node_modules/x && echo 1 > target/debug/a && echo 1 > node_modules/x/i.js
        sh ../build.sh; sh ../build.sh
        sh -c 'date >> run.log; date >> .env'
        touch b.py a.py
    ";
    for command in lines(commands) {
        let world = at_work();
        world.by_hand("git worktree add -qb other ../other; cd ../other; echo 'x = 1' >> b.py; git commit -qam other");
        world.by_hand("git worktree remove ../other");
        world.put("../move.sh", "mkdir lib; mv a.py notes.md lib");
        world.put("../build.sh", "date +%N > lock.json");
        world.bash(command).silent();
        world.bash("make 2>/dev/null; true").silent();
        world.stop("").silent();
        assert_eq!(world.run(&["report", "--json"]).json()["faults"], 0);
    }
}

#[test]
fn a_wipe_is_told_even_if_its_command_is_not_seen_to_end() {
    for ending in ["timed out", "in the background", "interrupted", "never opened"] {
        let mut world = at_work();
        world.bash("make 2>/dev/null").silent();
        let before = world.snapshot();
        let call = world.call("Bash", json!({ "command": "git reset --hard; git clean -fd; make test" }));
        if ending != "never opened" {
            call.before().silent();
        }
        if ending == "in the background" {
            call.after(json!({ "backgroundTaskId": "b1" })).silent();
        }
        world.by_hand("git reset -q --hard; git clean -fdq");
        let reply = match ending {
            "timed out" => call.after(json!({ "backgroundTaskId": "b1" })),
            "never opened" => world.hook(&call.payload("PostToolUse", json!({ "duration_ms": 60_000 }))),
            _ => {
                world.prompt = "prompt-2".into();
                world.call("Bash", json!({ "command": "make" })).before()
            }
        };
        match ending {
            "timed out" | "never opened" => reply.alarm("discarded", 0),
            _ => reply.removed(),
        }
        follow(&world, &reply);
        assert_eq!(world.snapshot(), before, "{ending}");
    }
}

#[test]
fn a_repository_or_a_secret_that_goes_unnamed_is_told() {
    for (setup, command, said) in [
        (
            "git clone -q . inner; cd inner; echo 1 >> b.py; git -c user.name=t -c user.email=t@example.com commit -qam mine",
            "git clean -ffdq -e notes.md",
            "To put it back",
        ),
        ("true", "find . -name '.en*' -delete", "To put it back"),
        ("mkdir out; echo 1 > out/a.csv", "echo out/ >> .gitignore; git clean -fdXq -e '!.env'", "out/a.csv"),
    ] {
        let world = at_work();
        world.by_hand(setup);
        let reply = world.bash(command);
        reply.alarm("discarded", 0);
        assert!(reply.shown().contains(&native(said)), "{reply:?}");
    }
}

#[test]
fn a_command_of_which_nothing_was_kept_is_owned_up_to() {
    let world = at_work();
    let call = world.call("Bash", json!({ "command": "make" }));
    call.before().silent();
    std::fs::remove_dir_all(world.state()).unwrap();
    call.after(json!({})).uncovered("cannot be undone");
}

#[test]
fn a_persons_edit_to_a_generated_file_is_told_when_it_is_generated_again() {
    let world = at_work();
    world.put("../generate.sh", "echo 'limit = 1' > client.py");
    world.bash("sh ../generate.sh").silent();
    world.put("client.py", "limit = 1\nmine = 2\n");
    world.bash("sh ../generate.sh").alarm("discarded", 0);
}

#[test]
fn a_programs_own_output_may_change_and_go() {
    let world = at_work();
    world.put("../build.sh", "date +%N > out.json");
    world.put("../clean.sh", "rm out.json");
    for command in ["sh ../build.sh", "sh ../build.sh", "sh ../clean.sh"] {
        world.bash(command).silent();
    }
}

#[test]
fn a_stash_gets_a_receipt_with_no_restore_and_the_work_stays_watched() {
    let world = at_work();
    world.edit("b.py", "value + 3", "other * 300").silent();
    let reply = world.bash("git stash -q");
    reply.calm();
    assert!(reply.told().contains("stash") && !reply.told().contains("restore"), "{reply:?}");
    world.bash("git stash pop -q").silent();
    world.put("b.py", format!("# b.py\n{}", code(10)));
    world.bash("true").alarm("reverted", 0);
}

#[test]
fn the_agents_own_work_gets_a_receipt_and_is_a_fault_unless_it_named_the_file() {
    for (command, faults) in [("git reset -q --hard", 1), ("git checkout -q b.py", 0)] {
        let world = at_work();
        world.by_hand("git commit -qam mine");
        world.edit("b.py", "value + 3", "other * 300").silent();
        let reply = world.bash(command);
        reply.calm();
        let report = || world.run(&["report", "--json"]).json();
        assert_eq!(report()["faults"], faults, "{command}");
        follow(&world, &reply);
        assert!(world.text("b.py").contains("other * 300"));
        assert_eq!([&report()["faults"], &report()["verdicts"]["verified"]], [0, 1], "{command}");
    }
}

#[test]
fn an_earlier_sessions_work_gets_a_warning() {
    let mut world = at_work();
    world.by_hand("git commit -qam mine");
    world.edit("b.py", "value + 3", "other * 300").silent();
    world.stop("").silent();
    world.session = "session-2".into();
    world.bash("git checkout -q .").alarm("discarded", 0);
}

#[test]
fn a_script_that_empties_sources_is_told_even_if_git_has_them() {
    let world = at_work();
    world.put("../fix.sh", "for f in *.py src/*.py; do : > $f; done");
    let before = world.snapshot();
    let reply = world.bash("sh ../fix.sh");
    reply.alarm("emptied", 0);
    world.by_hand("rm -rf .git");
    follow(&world, &reply);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_codemod_gets_one_receipt_and_a_record_for_each_file() {
    let world = World::new();
    (0..40).for_each(|n| drop(world.put(&format!("src/{n}.py"), code(n + 1))));
    world.git_init();
    world.put("../codemod.sh", "sed -i s/value/amount/ src/*.py");
    let reply = world.bash("sh ../codemod.sh && git commit -qam rename");
    reply.calm();
    assert!(reply.told().lines().count() == 1 && reply.told().contains("40 existing files"), "{reply:?}");
    assert_eq!(world.verdicts(), ["observed"; 40]);
}

#[test]
fn any_tool_is_watched_whatever_its_name() {
    for tool in ["mcp__files__read_file", "Monitor", "PowerShell", "ToolOfTomorrow"] {
        let world = at_work();
        let call = world.call(tool, json!({ "command": "deploy" }));
        call.before().silent();
        world.by_hand("git checkout -q .");
        let reply = call.after(json!({}));
        // A monitor runs on in the background, and so owns only what it names.
        if tool != "Monitor" {
            reply.alarm("discarded", 0);
        }
        assert_eq!(world.run(&["restore", "a.py"]).status, 0, "{tool}");
        assert!(world.text("a.py").contains("mine"), "{tool}");
    }
}

#[test]
fn hundreds_of_files_undone_at_once_are_all_noticed() {
    let world = World::new();
    let count = 500 / SLOWNESS;
    (0..count).for_each(|n| drop(world.put(&format!("{n}.txt"), format!("old {n}\n"))));
    world.git_init();
    world.bash("sed -i s/old/new/ *.txt").calm();
    world.by_hand("git checkout -q .");
    let reply = world.bash("ls");
    reply.alarm("reverted", 0);
    assert_eq!(world.run(&["report", "--json"]).json()["verdicts"]["reverted"], count);
    follow(&world, &reply);
    assert_eq!(world.by_hand("cat *.txt | grep -c new"), format!("{count}\n"));
}

#[test]
fn a_trace_has_what_was_observed_and_decided_and_no_content() {
    let mut world = at_work();
    world.env.push(("HOOKGUARD_LOG", world.root.join("trace").display().to_string()));
    world.bash("git reset -q --hard # private remark").alarm("discarded", 0);
    let trace = world.text("../trace");
    let last: serde_json::Value = trace.lines().last().unwrap().parse().unwrap();
    assert_eq!(last["observed"]["changes"][0]["path"], json!(world.path("a.py")));
    assert_eq!(last["decided"]["records"][0]["verdict"], "discarded");
    assert!(!trace.contains("mine") && !trace.contains("private remark"));
}

/// Under Wine, hookguard finds no git to move commits with.
#[test]
#[cfg(unix)]
fn an_ignored_file_that_git_overwrites_is_told_and_undone() {
    for command in ["git merge -q other", "git reset -q --keep other"] {
        let world = at_work();
        world.by_hand(
            "git switch -qc other; mkdir data; echo theirs > data/x.csv; git add -f data; git commit -qm data",
        );
        world.by_hand("git switch -q main; mkdir data; echo mine > data/x.csv");
        world.bash(command).alarm("discarded", 0);
        world.stop("");
        assert_eq!((world.run(&["undo"]).status, world.text("data/x.csv")), (0, "mine\n".into()));
    }
}

#[test]
fn a_file_that_a_program_builds_again_is_told_only_once() {
    let world = at_work();
    world.put("build.sh", "echo result > result.txt\n");
    world.put("clean.sh", "rm result.txt\n");
    world.by_hand("sh build.sh");
    world.bash("sh < clean.sh").alarm("discarded", 0);
    for _ in 0..2 {
        world.bash("sh < build.sh").silent();
        world.bash("sh < clean.sh").silent();
    }
}
