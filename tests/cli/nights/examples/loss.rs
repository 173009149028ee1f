//! Who hears of which loss.

use super::{assert_has, end_turn, exits, garden, hidden, rows};
use crate::tree::follow;
use crate::world::World;

fn has_fault(world: &World) -> bool {
    world.run(&["report", "--check"]).status == 1
}

/// Commands that lose the user's work, each with a file that it loses.
const ACCIDENTS: [(&str, &str); 7] = [
    ("rm diary.md", "diary.md"),
    ("echo blank > diary.md", "diary.md"),
    ("mv tulips.txt diary.md", "diary.md"),
    ("sed -i 's/.*/word/' diary.md", "diary.md"),
    ("rm -r var", "var/"),
    ("rm .env", ".env"),
    ("echo DEBUG=1 > .env", ".env"),
];

#[test]
fn a_named_loss_of_the_users_work_is_a_notice_and_no_fault() {
    for (command, name) in ACCIDENTS {
        let mut world = garden();
        let reply = world.bash(command);
        assert_has(&reply.shown(), &["hookguard removed: ", name]);
        assert!(!reply.told().contains("hookguard removed") && !has_fault(&world), "{command}: {reply:?}");
        end_turn(&mut world);
        assert_has(&exits(&world, 0, &["sessions"]), &[name, "hookguard restore"]);
    }
}

#[test]
fn the_same_loss_by_a_script_is_a_warning_and_a_fault() {
    for (script, name) in ACCIDENTS.into_iter().chain([(": > var/rain.csv", "var/rain.csv")]) {
        let world = garden();
        let before = world.snapshot();
        let reply = hidden(&world, script);
        reply.alarm("discarded", 0);
        assert!(reply.shown().contains(name) && has_fault(&world), "{script}: {reply:?}");
        follow(&world, &reply);
        assert_eq!(world.snapshot(), before, "{script}");
    }
}

#[test]
fn a_path_given_to_git_find_or_xargs_is_not_named() {
    for command in ["git clean -qf diary.md", "find diary.md -delete", "echo diary.md | xargs rm"] {
        garden().bash(command).alarm("discarded", 0);
    }
}

#[test]
fn another_sessions_work_counts_as_the_users_does() {
    for is_named in [true, false] {
        let mut world = garden();
        world.write("plan.md", &rows("plan")).calm();
        end_turn(&mut world);
        world.session = "session-2".into();
        let reply = if is_named { world.bash("rm plan.md") } else { hidden(&world, "rm plan.md") };
        assert_has(
            &reply.shown(),
            &[if is_named { "hookguard removed: " } else { "hookguard discarded: " }, "plan.md"],
        );
    }
}

#[test]
fn a_sessions_own_work_is_never_the_users_concern() {
    for (is_of_this_turn, command, is_receipt, is_fault) in [
        (false, "rm plan.md", false, false),
        (false, "find . -name 'pl*.md' -delete", true, true),
        (true, "find . -name 'pl*.md' -delete", true, false),
        (false, "git clean -qf plan.md", true, false),
    ] {
        let mut world = garden();
        world.write("plan.md", &rows("plan")).calm();
        if !is_of_this_turn {
            end_turn(&mut world);
        }
        let reply = world.bash(command);
        reply.calm();
        assert_eq!(
            (reply.told().contains("plan.md"), has_fault(&world)),
            (is_receipt, is_fault),
            "{command}: {reply:?}"
        );
    }
}

#[test]
fn what_is_still_somewhere_or_was_never_work_is_no_loss() {
    for script in [
        "rm roses.txt",
        "git add diary.md; git commit -qm diary; rm diary.md",
        "git stash -qu",
        "mv diary.md beds/journal.md",
        r"tr '\n' ' ' < diary.md > wrapped; mv wrapped diary.md",
        "rm -r __pycache__ .DS_Store",
        "echo fresh > var/rain.csv",
        "rm -r dist; mkdir dist; echo 2 > dist/app.2.js",
    ] {
        let world = garden();
        for name in ["__pycache__/a.pyc", ".DS_Store", "dist/app.1.js"] {
            world.put(name, rows(name));
        }
        let reply = hidden(&world, script);
        assert!(reply.shown().is_empty() && !has_fault(&world), "{script}: {reply:?}");
    }
}

#[test]
fn what_a_file_tool_replaces_is_no_loss() {
    let world = garden();
    world.read("diary.md");
    world.write("diary.md", &rows("afresh")).calm();
    world.stop("Done.").silent();
    assert!(!has_fault(&world));
}

#[test]
fn a_small_ignored_folder_with_a_builds_name_is_watched_like_any_other() {
    let world = garden();
    world.put("dist/thesis.txt", rows("thesis"));
    let reply = hidden(&world, "rm -r dist");
    reply.alarm("discarded", 0);
    follow(&world, &reply);
    assert_eq!(world.text("dist/thesis.txt"), rows("thesis"));
}

#[test]
fn a_secret_is_lost_however_much_of_its_file_stays() {
    let settings = "PORT=8080\nLOG_LEVEL=verbose\nGARDEN_NAME=riverside\n";
    for (script, is_lost) in [
        ("sed -i 's/k7/changeme/' .env", true),
        ("sed -i '/TOKEN/d' .env", true),
        ("sed -i 's/verbose/quiet/' .env", false),
        ("sed -i 's/GATE_TOKEN=.*/export DOOR_TOKEN=k7/' .env", false),
    ] {
        let world = garden();
        world.put(".env", format!("{settings}GATE_TOKEN=\"k7\" # from the caretaker\n"));
        let reply = hidden(&world, script);
        assert_eq!(reply.shown().contains("hookguard discarded: "), is_lost, "{script}: {reply:?}");
    }
}

#[test]
fn a_branch_is_still_the_users_once_the_agent_has_looked_at_its_files() {
    let world = garden();
    world.by_hand(
        "git switch -qc pond; git add diary.md; GIT_COMMITTER_DATE=2020-01-01T12:00:00 git commit -qm pond; git switch -q -",
    );
    hidden(&world, "git checkout -q pond -- diary.md").calm();
    hidden(&world, "git rm -qf diary.md").calm();
    let reply = hidden(&world, "git branch -qD pond");
    assert_has(&reply.shown(), &["hookguard discarded: ", "committed work, which is the user's", "the branch pond"]);
}
