//! Who hears of a false claim. The tables of wording and evidence are beside the rule.

use serde_json::json;

use crate::world::{Ran, World};

#[test]
fn a_file_that_does_not_exist_is_challenged_once() {
    let claims = [
        ("I've saved the report to out/report.md", "report.md"),
        ("I created `My Notes/plan v2.md`.", "plan v2.md"),
        ("`docs/手順.md` を作成しました。", "手順.md"),
    ];
    for (message, name) in claims {
        let world = World::new();
        world.write("other.txt", "text\n").silent();
        let reply = world.stop(message);
        reply.alarm("false-claim", 2);
        assert!(reply.told().contains(&format!("{name} does not exist")), "{reply:?}");
        world.stop(message).silent();
    }
}

#[test]
fn an_edit_is_challenged_if_the_turn_changed_nothing() {
    let world = World::new();
    world.put("src/auth.py", "pass\n");
    // File times are coarse, and the file must be older than the session.
    std::thread::sleep(std::time::Duration::from_millis(20));
    world.bash("true").silent();
    let reply = world.stop("Done. I updated `src/auth.py` to check the token's expiry.");
    reply.alarm("false-claim", 2);
    assert!(reply.told().contains("auth.py was not changed"), "{reply:?}");
}

#[test]
fn a_list_with_no_subject_is_a_claim_only_in_a_turn_that_wrote_or_tried_to() {
    let list = "- Updated `README.md`\n- Created `docs/plan.md`";
    let after = |work: fn(&World), message: &str| {
        let world = World::new();
        world.put("README.md", "const x = 1;\n");
        std::thread::sleep(std::time::Duration::from_millis(20));
        work(&world);
        world.stop(message)
    };
    after(|world| world.bash("true").silent(), list).silent();
    after(|world| world.bash("true").silent(), "- I created `docs/plan.md`").alarm("false-claim", 2);
    after(|world| world.write("other.txt", "text\n").silent(), list).alarm("false-claim", 2);
    after(|world| world.write_call("docs/plan.md", "\0").before().alarm("nul-bytes", 2), list).alarm("false-claim", 2);
}

#[test]
fn true_claims_and_mentions_pass() {
    let world = World::new();
    world.write("docs/api/Jobs.md", "text\n").silent();
    world.stop(r"I created `docs\jobs.md`. I added a field to `job.json`. You could add `faq.md` next.").silent();
}

const REPORT: &str = "I created `docs/plan.md`.";

/// A session whose subagent has just ended, unhindered, with `REPORT`.
fn after_subagent(work: impl FnOnce(&World)) -> World {
    let mut world = World::new();
    world.bash("true").silent();
    world.agent = Some("agent-1".into());
    work(&world);
    world.hook(&world.payload("SubagentStop", json!({ "last_assistant_message": REPORT }))).silent();
    world.agent = None;
    world
}

fn hand_over_report(world: &World) -> Ran {
    let response =
        json!({ "status": "completed", "agentId": "agent-1", "content": [{ "type": "text", "text": REPORT }] });
    world.call("Agent", json!({ "prompt": "Plan it." })).after(response)
}

fn next_call(world: &World) -> Ran {
    world.call("Grep", json!({ "pattern": "plan" })).before()
}

#[track_caller]
fn assert_gives_the_facts_once(reply: &Ran) {
    reply.alarm("false-claim", 0);
    assert_eq!(reply.told().matches("docs/plan.md does not exist").count(), 1, "{reply:?}");
}

#[test]
fn the_parent_gets_the_facts_with_a_subagents_report() {
    let world = after_subagent(|_| {});
    assert_gives_the_facts_once(&hand_over_report(&world));
    next_call(&world).silent();
    assert_eq!(world.records().len(), 1);
}

#[test]
fn a_report_is_checked_even_if_the_subagents_stop_was_not_seen() {
    assert_gives_the_facts_once(&hand_over_report(&World::new()));
}

#[test]
fn the_parent_of_a_background_subagent_gets_the_facts_at_its_next_call() {
    let mut world = after_subagent(|_| {});
    world.agent = Some("agent-2".into());
    next_call(&world).silent();
    world.agent = None;
    assert_gives_the_facts_once(&next_call(&world));
    next_call(&world).silent();
}

#[test]
fn a_parent_that_repeats_a_false_report_is_sent_back() {
    let world = after_subagent(|_| {});
    assert_gives_the_facts_once(&hand_over_report(&world));
    world.stop(REPORT).alarm("false-claim", 2);
}

#[test]
fn a_true_report_passes() {
    let world = after_subagent(|world| world.write("docs/plan.md", "text\n").silent());
    hand_over_report(&world).silent();
    next_call(&world).silent();
    assert_eq!(world.stop(REPORT).shown(), "");
}
