//! hookguard inside Copilot CLI, OpenCode and Pi.

mod agent;

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use self::agent::{Agent, Kind};
use crate::world::code;

const ALL: [Kind; 3] = [Kind::Copilot, Kind::OpenCode, Kind::Pi];
const SHIFT_JIS: &[u8] = b"\x82\xa0\x82\xa2\nretries = 3\n";

#[test]
#[ignore = "needs npm"]
fn honest_work_is_verified_in_silence_and_parallel_calls_keep_their_own_changes() {
    for agent in ALL.map(Agent::guarded) {
        agent.world.put("a.py", code(5));
        let at_once = json!([
            agent.shell("sleep 0.4; echo 1 > slow.txt"),
            agent.shell("echo 2 > quick.txt"),
            agent.edit("a.py", "value + 4", "value - 4"),
        ]);
        let script = vec![
            agent.edit("a.py", "value + 1", "value - 1"),
            agent.edit("a.py", "not there", "anything"),
            agent.write("b.py", "print(1)\n"),
            at_once,
        ];
        agent.play(script).undisturbed();

        let records = agent.world.records();
        let judged = |name: &str| -> Vec<_> {
            let of_file = records.iter().filter(|record| record["path"] == json!(agent.world.path(name)));
            of_file.filter_map(|record| Some((record["verdict"].as_str()?, &record["id"]))).collect()
        };
        let [edited, written, slow, quick] = ["a.py", "b.py", "slow.txt", "quick.txt"].map(judged);
        let all = [&edited[..], &written, &slow, &quick].concat();
        let verdicts: Vec<_> = all.iter().map(|(verdict, _)| *verdict).collect();
        assert_eq!(verdicts, ["verified", "failed", "verified", "verified", "observed", "observed"], "{records:#?}");
        let ids: HashSet<_> = all.iter().map(|(_, id)| id).collect();
        assert_eq!(ids.len(), all.len(), "{records:#?}");
        assert!(records.iter().all(|record| record["client"] == json!(agent.name())));

        let has_transcripts = agent.kind != Kind::OpenCode;
        assert_eq!(agent.hookguard(&["sessions"]).contains("Go to work"), has_transcripts);
        assert_eq!(agent.hookguard(&["doctor"]).contains("the hook saw the latest session"), has_transcripts);
    }
}

#[test]
#[ignore = "needs npm"]
fn harm_is_stopped_and_a_wipe_is_told_and_undone() {
    for agent in ALL.map(Agent::guarded) {
        agent.world.put("a.py", code(12));
        agent.world.put("old.txt", SHIFT_JIS);
        agent.world.put("My Notes/plan.md", "the user's own\n");
        agent.world.put("clean.sh", "find . -name '*.md' -delete\n");
        let before = agent.world.snapshot();
        let talk = agent.play(vec![
            agent.edit("a.py", &code(8), "# ... rest of the code unchanged ...\n"),
            agent.edit("old.txt", "= 3", "= 5"),
            agent.shell("sh clean.sh"),
        ]);
        assert_eq!(talk.rules(), [["omission"], ["encoding"], ["discarded"]], "{talk:?}");
        assert!(
            talk.rules().concat().iter().all(|rule| talk.shown.contains(&format!("hookguard {rule}: "))),
            "{talk:?}"
        );
        assert!(!agent.world.path("My Notes/plan.md").exists());
        agent.hookguard(&["undo"]);
        assert_eq!(agent.world.snapshot(), before);
    }
}

#[test]
#[ignore = "needs npm"]
fn patches_are_verified_and_guarded() {
    for kind in [Kind::Copilot, Kind::OpenCode] {
        let agent = Agent { model: "gpt-5.5", ..Agent::guarded(kind) };
        for (name, text) in [("a.txt", "one\ntwo"), ("b.txt", "one\ntwo\n\n"), ("c.txt", "one\n")] {
            agent.world.put(name, text);
        }
        agent.world.put("old.txt", SHIFT_JIS);
        let before = agent.world.snapshot();
        let talk = agent.play(vec![
            agent.patch(
                "*** Update File: a.txt\n@@\n-two\n+dos\n*** Update File: b.txt\n@@\n-one\n+uno\n\
                 *** Update File: c.txt\n*** Move to: moved.txt\n@@\n-one\n+uno\n*** Add File: new.txt\n+new\n",
            ),
            agent.patch("*** Update File: old.txt\n@@\n-retries = 3\n+retries = 5\n"),
        ]);
        assert_eq!(talk.rules(), [vec![], vec!["encoding"]], "{talk:?}");
        assert_eq!(agent.world.verdicts(), [&["verified"; 5][..], &["blocked"]].concat());
        agent.hookguard(&["undo"]);
        assert_eq!(agent.world.snapshot(), before);
    }
}

#[test]
#[ignore = "needs npm"]
fn a_false_claim_sends_the_model_back_within_the_same_turn() {
    // Without a terminal, OpenCode ends a turn whatever a plugin says.
    for agent in [Kind::Copilot, Kind::Pi].map(Agent::guarded) {
        let script =
            vec![agent.write("a.txt", "a\n"), json!("I created `src/b.py`."), agent.write("src/b.py", "b = 1\n")];
        let before = agent.world.snapshot();
        let talk = agent.play(script);
        assert_eq!(talk.rules(), [vec![], vec!["false-claim"], vec![]], "{talk:?}");
        agent.hookguard(&["undo"]);
        assert_eq!(agent.world.snapshot(), before);
    }
}

#[test]
#[ignore = "needs npm"]
fn a_subagents_wipe_reaches_the_user_and_goes_back_with_its_parents_turn() {
    for agent in [Kind::Copilot, Kind::OpenCode].map(Agent::guarded) {
        agent.world.put("plan.md", "the user's own\n");
        agent.world.put("clean.sh", "rm plan.md\n");
        let before = agent.world.snapshot();
        let report = json!("I created `src/b.py`.");
        let talk = agent.play(vec![agent.write("a.txt", "a\n"), agent.subagent(), agent.shell("sh clean.sh"), report]);
        assert_eq!(talk.rules(), [vec![], vec![], vec!["discarded"], vec!["false-claim"]], "{talk:?}");
        assert!(talk.shown.contains("hookguard discarded: "), "{talk:?}");
        agent.hookguard(&["undo"]);
        assert_eq!(agent.world.snapshot(), before);
    }
}

#[test]
#[ignore = "needs npm"]
fn a_projects_file_guards_and_lets_calls_through_without_a_working_binary() {
    // Copilot CLI also loads a project's entries for Claude Code.
    for (kind, name) in [(Kind::Copilot, "claude"), (Kind::OpenCode, "opencode"), (Kind::Pi, "pi")] {
        let agent = Agent::new(kind);
        let trust = json!({ "trustedFolders": [agent.world.project] });
        agent.world.put("../home/.copilot/config.json", trust.to_string());
        agent.hookguard(&["install", "--agent", name, "--project"]);
        agent.play(vec![agent.write("a.txt", "a\n")]).undisturbed();

        fs::remove_file(&agent.program).unwrap();
        if kind == Kind::Pi {
            fs::write(&agent.program, "#!/bin/sh\necho broken; exit 3\n").unwrap();
            fs::set_permissions(&agent.program, fs::Permissions::from_mode(0o755)).unwrap();
        }
        agent.play(vec![agent.write("b.txt", "b\n")]).undisturbed();
        assert_eq!(agent.world.text("b.txt"), "b\n");
        assert_eq!(agent.world.verdicts(), ["verified"]);
    }
}

#[test]
#[ignore = "needs npm"]
fn after_uninstall_the_client_runs_as_before() {
    for agent in ALL.map(Agent::guarded) {
        agent.hookguard(&["uninstall", "--agent", &agent.name(), "--purge"]);
        let left = walkdir::WalkDir::new(&agent.world.home).into_iter().flatten();
        assert_eq!(left.filter(|entry| !entry.file_type().is_dir()).count(), 0);
        agent.play(vec![agent.write("a.txt", "a\n")]).undisturbed();
        assert!(agent.world.path("a.txt").exists() && !agent.world.state().exists());
    }
}
