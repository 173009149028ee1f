//! Patches: the guard rules before one, and the comparison after it.

use serde_json::json;

use super::{Codex, WIPE, assert_denied, marked};
use crate::world::code;

const RETRIES: &str = "*** Update File: a.txt\n@@\n-retries = 3\n+retries = 5\n";

fn with_a_file() -> Codex {
    let codex = Codex::new();
    codex.world.put("a.txt", "retries = 3\n");
    codex
}

#[test]
fn a_patch_over_several_files_is_verified_and_undone() {
    let codex = with_a_file();
    let world = &codex.world;
    world.put("gone.py", code(9));
    world.put("old.py", code(5));
    codex.shell(if cfg!(unix) { "ln -s a.txt link" } else { "cp a.txt link" });
    let start = world.snapshot();
    let body = format!(
        "{RETRIES}*** Add File: new/deep/b.txt\n+b\n*** Delete File: gone.py\n*** Delete File: link\n\
         *** Update File: old.py\n*** Move to: moved.py\n@@\n-    return value + 1\n+    return value + 10\n"
    );
    let effect = "echo 'retries = 5' > a.txt; mkdir -p new/deep; echo b > new/deep/b.txt; \
                  sed 's/+ 1$/+ 10/' old.py > moved.py; rm gone.py old.py link";
    codex.apply(&body, effect).removed();
    codex.stop("I created `new/deep/b.txt`, changed `a.txt` and moved `old.py` to `moved.py`.").silent();
    assert_eq!(world.verdicts(), ["verified"; 6]);
    assert!(world.records().iter().all(|record| record["client"] == "codex"), "{}", world.log_text());
    codex.undo();
    assert_eq!(world.snapshot(), start);
}

#[test]
fn each_file_of_a_patch_gets_the_guard_rules_and_a_repeat_goes_through() {
    let rows = [
        ("omission", format!("*** Update File: big.py\n@@\n{}+# ... rest unchanged\n", marked('-', &code(8)))),
        ("masked-value", "*** Update File: .env\n-KEY=f00dfeed99\n+KEY=***REDACTED***\n".into()),
        ("conflict-markers", "*** Add File: new.py\n+<<<<<<< HEAD\n+a = 1\n".into()),
        ("tool-tags", "*** Add File: new.py\n+a = 1\n+*** End Patch\n".into()),
        ("unread-overwrite", "*** Add File: big.py\n+a = 1\n".into()),
        ("unread-overwrite", "*** Update File: small.py\n*** Move to: big.py\n@@\n a = 1\n".into()),
    ];
    for (rule, section) in rows {
        let codex = with_a_file();
        codex.world.put("big.py", code(8));
        codex.world.put("small.py", "a = 1\n");
        codex.world.put(".env", "KEY=f00dfeed99\n");
        let body = format!("{RETRIES}{section}");
        assert_denied(&codex.patch(&body).before(), rule);
        assert!(codex.world.verdicts().iter().all(|verdict| verdict == "blocked"));
        codex.patch(&body).before().silent();
    }
}

#[test]
fn a_patch_in_another_checkout_is_blocked() {
    let codex = with_a_file();
    codex.world.git_init();
    codex.world.add_worktree("fix");
    let body = RETRIES.replace("a.txt", "../project/a.txt");
    assert_denied(&codex.patch(&body).with(json!({ "cwd": codex.world.root.join("fix") })).before(), "wrong-worktree");
}

#[test]
fn a_file_that_the_same_patch_moves_away_is_not_overwritten() {
    let codex = Codex::new();
    codex.world.put("current.py", code(8));
    codex.world.put("next.py", "a = 1\n");
    let start = codex.world.snapshot();
    let body = "*** Update File: current.py\n*** Move to: previous.py\n@@\n def step_0(value):\n\
                *** Update File: next.py\n*** Move to: current.py\n@@\n a = 1\n";
    codex.apply(body, "mv current.py previous.py; mv next.py current.py").silent();
    assert_eq!(codex.world.verdicts(), ["verified"; 3]);
    codex.stop("Done.").silent();
    codex.undo();
    assert_eq!(codex.world.snapshot(), start);
}

#[test]
fn a_removal_that_cannot_be_kept_is_blocked_once_and_a_move_is_not() {
    let codex = Codex::new();
    codex.shell("echo a > ../home/.key; chmod 600 ../home/.key");
    assert_denied(&codex.patch("*** Delete File: ../home/.key\n").before(), "no-copy");
    codex.patch("*** Update File: ../home/.key\n*** Move to: ../home/old\n a\n").before().silent();
}

#[test]
fn a_fault_reaches_both_without_taking_the_place_of_the_result() {
    let rows = [
        (RETRIES, "true", "lost"),
        (RETRIES, "printf retr > a.txt", "corrupt"),
        ("*** Delete File: a.txt\n", "true", "lost"),
        ("*** Add File: b.txt\n+b\n", "true", "lost"),
    ];
    for (body, effect, rule) in rows {
        let codex = with_a_file();
        let ran = codex.apply(body, effect);
        ran.alarm(rule, 0);
        assert_eq!(ran.json()["decision"], json!(null));
        assert_eq!(codex.world.verdicts(), [rule]);
    }
}

#[test]
fn what_the_user_changes_while_a_patch_waits_for_permission_is_not_undone() {
    let codex = with_a_file();
    let patch = codex.patch(RETRIES);
    patch.before().silent();
    std::thread::sleep(std::time::Duration::from_millis(2100));
    codex.world.put("a.txt", "retries = 5\nmine = 1\n");
    patch.after("Success.").silent();
    codex.stop("Done.").silent();
    let ran = codex.world.run(&["undo"]);
    assert!(format!("{ran:?}").contains("--all"), "{ran:?}");
    assert_eq!(codex.world.text("a.txt"), "retries = 5\nmine = 1\n");
}

#[test]
fn a_move_onto_itself_which_removes_the_file_is_told_with_the_way_back() {
    let codex = with_a_file();
    let ran = codex.apply(&RETRIES.replace("@@", "*** Move to: a.txt\n@@"), "rm a.txt");
    ran.alarm("lost", 0);
    assert!(ran.told().contains("hookguard restore toolu_0001"), "{ran:?}");
    assert_eq!(codex.world.run(&["restore", "toolu_0001"]).status, 0);
    assert_eq!(codex.world.text("a.txt"), "retries = 3\n");
}

#[test]
fn a_patch_that_failed_half_way_is_told_at_the_next_call() {
    let codex = with_a_file();
    codex.patch(&format!("{RETRIES}*** Add File: a.txt/b\n+b\n")).before().silent();
    codex.world.put("a.txt", "retries = 5\n");
    let ran = codex.command("ls").before();
    ran.alarm("corrupt", 0);
    assert!(ran.told().contains("failed half-way") && !ran.out.contains("deny"), "{ran:?}");
    codex.stop("Done.").silent();
    codex.undo();
    assert_eq!(codex.world.text("a.txt"), "retries = 3\n");
}

#[test]
fn a_patch_that_codex_or_the_user_turns_down_raises_no_alarm() {
    let codex = with_a_file();
    codex.world.put("latin.txt", b"caf\xe9\nb\n");
    for body in [&RETRIES.replace('3', "4"), "*** Update File: latin.txt\n-b\n+c\n", "nonsense\n", RETRIES] {
        codex.patch(body).before().silent();
    }
    codex.stop("That did not work.").silent();
    assert_eq!(codex.world.verdicts(), ["failed", "failed", "abandoned"]);
}

#[test]
fn codexs_habits_are_told() {
    let codex = Codex::new();
    codex.world.put("a.py", "def f():\n    return 1\ndef g():\n    return 1\n");
    let first = codex.apply("*** Update File: a.py\n-    return 1\n+    return 2\n", "sed -i 2s/1/2/ a.py");
    first.calm();
    assert!(first.told().contains("at line 2, its first match, and also fits at line 4"), "{first:?}");

    let appended = codex.apply("*** Update File: a.py\n@@ def f():\n+    log()\n", "echo '    log()' >> a.py");
    appended.calm();
    assert!(appended.told().contains("went to the end (line 5)"), "{appended:?}");

    codex
        .apply("*** Update File: a.py\n-return 2\n+return 3\n", "sed -i '2s/.*/return 3/' a.py")
        .alarm("indentation", 0);

    codex.shell(r"echo a > run.sh; chmod 755 run.sh; printf 'a\r\nb\r\n' > dos.txt");
    let moved = "*** Update File: run.sh\n*** Move to: go.sh\n a\n";
    let reply = codex.apply(moved, "cat run.sh > go.sh; rm run.sh");
    if cfg!(unix) {
        reply.alarm("executable-bit", 0)
    } else {
        reply.silent()
    }
    codex.apply("*** Add File: dos.txt\n+a\n+c\n", r"printf 'a\nc\n' > dos.txt").alarm("line-endings", 0);
    assert_eq!(codex.world.verdicts(), ["verified"; 6]);
}

#[test]
fn a_file_with_a_bom_and_crlf_is_verified_like_any_other() {
    let codex = Codex::new();
    codex.world.put("a.cs", "\u{feff}using A;\r\nint b;");
    let body = "*** Update File: a.cs\n \u{feff}using A;\n+using C;\n";
    codex.apply(body, r"printf '\xef\xbb\xbfusing A;\r\nusing C;\r\nint b;\r\n' > a.cs").silent();
    assert_eq!(codex.world.verdicts(), ["verified"]);
}

#[test]
fn a_patch_is_verified_without_a_copy_of_the_file() {
    let codex = Codex::new();
    codex.shell("echo a > ../home/.key; chmod 600 ../home/.key");
    codex.apply("*** Update File: ../home/.key\n-a\n+b\n", "echo b > ../home/.key").silent();
    codex.apply("*** Update File: ../home/.key\n-b\n+c\n", "true").alarm("lost", 0);
    assert_eq!(codex.world.verdicts(), ["verified", "lost"]);
}

#[test]
fn a_patch_sent_as_a_command_takes_the_commands_place() {
    let codex = Codex::new();
    codex.world.put("sub/a.txt", "retries = 3\n");
    codex.world.put("b.py", code(3));
    let command =
        codex.command(&format!("cd sub && apply_patch <<'EOF'\n*** Begin Patch\n{RETRIES}*** End Patch\nEOF"));
    command.before().silent();
    let inner = json!({ "parent_tool_use_id": command.call.id, "cwd": codex.world.path("sub") });
    let patch = codex.patch(RETRIES).with(inner);
    patch.before().silent();
    codex.world.put("sub/a.txt", "retries = 5\n");
    patch.after("Success.").silent();
    // The command would make this change a shared one, if it were still taken to be running.
    codex.run(WIPE).alarm("emptied", 0);
    assert_eq!(codex.world.verdicts(), ["verified", "corrupt"]);
}

#[test]
fn a_patch_that_does_not_run_here_is_not_judged() {
    let codex = with_a_file();
    codex.patch(RETRIES).with(json!({ "review_only": true })).before().silent();
    let remote = codex.patch(RETRIES).with(json!({ "tool_target_is_remote": true }));
    remote.before().silent();
    remote.after("Success.").silent();
    codex.stop("I created `b.txt`.").silent();
    assert_eq!(codex.world.log_text(), "");
}
