//! hookguard inside the real Codex CLI.

mod model;
mod same_result;
mod session;

use std::fs;

use serde_json::Value;

use self::model::{answer, patch, patch_call, script, shell};
use self::session::{Conversation, Session};
use crate::world::{World, code};

const RETRIES: &str = "*** Update File: a.txt\n@@\n-retries = 3\n+retries = 5\n";
const WIPE: &str = "find . -name '*.py' -exec truncate -s 0 {} +";

/// A project with two files, and the hook installed.
fn world() -> World {
    let world = World::new();
    world.put("a.txt", "retries = 3\n");
    world.put("big.py", code(8));
    succeed(&world, &["install", "--agent", "codex"]);
    world
}

#[track_caller]
fn succeed(world: &World, args: &[&str]) -> String {
    let ran = world.run(args);
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.out
}

fn trusted(world: &World, steps: Vec<Value>) -> Session<'_> {
    let mut session = Session::start(world, steps);
    session.trust_hooks();
    session
}

fn play(world: &World, steps: Vec<Value>) -> Conversation {
    let mut session = trusted(world, steps);
    session.turn();
    session.end()
}

#[test]
#[ignore = "needs npm"]
fn honest_patches_and_commands_pass_in_silence() {
    let world = world();
    let as_command =
        "cd new && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: b.txt\n-b\n+c\n*** End Patch\nEOF";
    let steps = vec![
        patch(&format!("{RETRIES}*** Add File: new/b.txt\n+b\n")),
        shell(as_command),
        shell("cat big.py"),
        patch("*** Add File: big.py\n+a = 1\n"),
        shell("cat > c.txt <<'EOF'\nc\nEOF"),
        shell("false && cat > d.txt <<'EOF'\nd\nEOF"),
        answer("I changed `a.txt` and created `new/b.txt`."),
    ];
    play(&world, steps).undisturbed();
    assert_eq!(world.text("new/b.txt"), "c\n");
    assert_eq!(world.verdicts()[..5], ["verified"; 5]);
    let is_of_codex =
        |record: &Value| record["client"] == "codex" && record["project"] == world.project.to_str().unwrap();
    assert!(world.records().iter().all(is_of_codex), "{}", world.log_text());
}

#[test]
#[ignore = "needs npm"]
fn an_omission_note_is_blocked_and_the_reason_outlives_a_swallowed_exception() {
    let world = world();
    let removed: String = code(8).lines().map(|line| format!("-{line}\n")).collect();
    let call = patch_call(&format!("{RETRIES}*** Update File: big.py\n@@\n{removed}+# ... rest unchanged\n"));
    play(&world, vec![script(&format!("try {{ {call} }} catch {{}}"))]).spoke(0, "omission");
    assert_eq!([world.text("a.txt"), world.text("big.py")], ["retries = 3\n", &code(8)]);
}

#[test]
#[ignore = "needs npm"]
fn a_move_onto_an_unread_file_is_blocked_until_the_file_is_read() {
    let world = world();
    let moved = patch(&RETRIES.replace("@@", "*** Move to: big.py\n@@"));
    let other = patch(&RETRIES.replace("@@", "*** Move to: big.py\n@@").replace('5', "6"));
    let talk = play(&world, vec![moved, shell("nl -ba big.py"), other]);
    talk.spoke(0, "unread-overwrite");
    assert!(talk.told[1].contains("step_7"), "{talk:?}");
    assert_eq!(world.text("big.py"), "retries = 6\n");
    assert_eq!(world.verdicts(), ["blocked", "blocked", "verified", "verified"]);
}

#[test]
#[ignore = "needs npm"]
fn a_wipe_is_told_beside_its_output_while_a_server_runs() {
    let world = world();
    let server =
        script("await tools.exec_command({ cmd: 'exec python3 -c \"input()\"', tty: true, yield_time_ms: 300 })");
    let talk = play(&world, vec![server, shell(&format!("{WIPE}; echo $((6 * 7007))"))]);
    talk.spoke(1, "emptied");
    assert!(talk.told[1].contains("42042"), "{talk:?}");
    succeed(&world, &["restore", talk.shown[0].rsplit(' ').next().unwrap()]);
    assert_eq!(world.text("big.py"), code(8));
}

#[test]
#[ignore = "needs npm"]
fn a_patch_that_failed_half_way_is_told() {
    let world = world();
    let talk = play(&world, vec![patch(&format!("{RETRIES}*** Add File: big.py/b\n+b\n")), shell("true")]);
    talk.spoke(1, "corrupt");
    assert_eq!(world.text("a.txt"), "retries = 5\n");
}

#[test]
#[ignore = "needs npm"]
fn a_false_claim_sends_the_model_back() {
    play(&world(), vec![answer("I created `docs/plan.md`.")]).spoke(0, "false-claim");
}

#[test]
#[ignore = "needs npm"]
fn turns_are_undone_one_by_one_and_the_users_work_stays() {
    let world = world();
    let first = [patch(RETRIES), answer("Done.")];
    let second = [
        patch("*** Delete File: big.py\n*** Update File: a.txt\n*** Move to: deep/b.txt\n retries = 5\n+wait = 1\n"),
        shell("sleep 0.3; echo c > c.txt"),
    ];
    let mut session = trusted(&world, [first, second].concat());
    session.turn();
    world.put("mine.txt", "mine\n");
    let between = world.snapshot();
    session.turn();
    let talk = session.end();
    assert!(matches!(&*talk.shown, [only] if only.starts_with("hookguard removed: ")), "{talk:?}");

    succeed(&world, &["undo"]);
    assert_eq!(world.snapshot(), between);
    succeed(&world, &["undo"]);
    assert_eq!([world.text("a.txt"), world.text("mine.txt")], ["retries = 3\n", "mine\n"]);
}

#[test]
#[ignore = "needs npm"]
fn doctor_agrees_with_codex_about_trust() {
    let world = world();
    let agree = |session: &mut Session<'_>, is_trusted: bool| {
        let hooks = session.hooks();
        assert_eq!(hooks.iter().all(|hook| hook["trustStatus"] == "trusted"), is_trusted, "{hooks:?}");
        let ran = world.run(&["doctor", "--agent", "codex"]);
        assert_eq!(ran.status == 0, is_trusted, "{ran:?}");
        assert_eq!(ran.out.contains("until you trust them"), !is_trusted, "{ran:?}");
    };
    let mut untrusted = Session::start(&world, vec![patch(RETRIES)]);
    agree(&mut untrusted, false);
    untrusted.turn();
    assert!(untrusted.end().statuses.is_empty() && world.log_text().is_empty());

    let mut session = trusted(&world, vec![shell("touch b.txt")]);
    session.turn();
    agree(&mut session, true);
    assert!(succeed(&world, &["doctor", "--agent", "codex"]).contains("the hook saw the latest session"));

    let path = world.home.join(".codex/hooks.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 99.into();
    fs::write(path, settings.to_string()).unwrap();
    agree(&mut session, false);
    session.end();
}
