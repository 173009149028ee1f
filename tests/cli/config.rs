//! Config files, and the pages that describe them.

use std::fs;

use hookguard::model::finding::Rule;
use serde_json::json;
use strum::VariantArray;

use crate::world::{Ran, World};

fn fuse(world: &World, name: &str) -> Ran {
    world.put(name, "const x = 1;\n");
    world.edit_call(name, "const ", "let").before()
}

#[test]
fn a_rule_can_block_warn_or_be_off_and_the_project_has_the_last_word() {
    let world = World::new();
    world.configure("[rules]\nfused-words = \"warn\"\n");
    fuse(&world, "a.js").alarm("fused-words", 0);
    world.put(".claude/hookguard.toml", "rules.fused-words = 'off'");
    fuse(&world, "b.js").silent();
    world.put(".claude/hookguard.toml", "\u{feff}\r\n[rules]\r\n\r\n  fused-words=\"block\"\r\n");
    fuse(&world, "c.js").alarm("fused-words", 2);
}

#[test]
fn ignored_paths_are_not_checked_or_logged() {
    let world = World::new();
    world.put(".claude/hookguard.toml", "ignore = ['*.min.js', 'vendor/', 'gen/**/*.js']");
    for name in ["web/a.min.js", "lib/vendor/x/a.js", "gen/x/y/a.js"] {
        fuse(&world, name).silent();
        world.bash(&format!("sed -i s/nothing/x/ {name}")).silent();
    }
    assert_eq!(world.log_text(), "");
    fuse(&world, "src/gen/x/a.js").alarm("fused-words", 2);
}

#[test]
fn receipts_and_the_whole_hook_can_be_turned_off() {
    let mut world = World::new();
    world.configure("receipts = false");
    world.put("a.txt", "a\nb\nc\n");
    world.write("a.txt", "a\nb\nd\n").silent();
    world.env.push(("HOOKGUARD", "off".into()));
    fuse(&world, "a.js").silent();
    assert_eq!(world.verdicts(), ["verified"]);
}

#[test]
fn a_bad_line_warns_once_and_costs_only_its_own_setting() {
    for (text, problem) in [
        ("colour = 1", "line 2: `colour` is no known setting"),
        ("min_free_mb = -1", "line 2: `min_free_mb` must be a whole number"),
        ("rules.omission = 'loud'", "line 2: `rules.omission` must be"),
        ("copies.days = 0", "line 2: `copies.days` can only be set in the user's"),
    ] {
        let world = World::new();
        world.put(".claude/hookguard.toml", format!("rules.fused-words = 'off'\n{text}\n"));
        let reply = fuse(&world, "a.js");
        reply.alarm("config", 0);
        assert!(reply.shown().contains(&format!("hookguard.toml {problem}")), "{reply:?}");
        fuse(&world, "a.js").silent();
    }
}

#[test]
fn a_file_that_is_not_toml_means_defaults() {
    let world = World::new();
    world.configure("rules.fused-words = 'off'\n\n[rules\n");
    assert!(world.call("Glob", json!({})).before().shown().contains("config.toml line 3: "));
    fuse(&world, "a.js").alarm("fused-words", 2);
}

#[test]
fn the_rules_page_lists_every_rule_with_its_default() {
    let page = fs::read_to_string("docs/rules.md").unwrap();
    let cells = page.lines().map(|line| line.split(" | ").collect::<Vec<_>>());
    let rows = cells.filter(|cells| cells.len() == 4 && ["block", "warn"].contains(&cells[1]));
    let listed: Vec<_> = rows.map(|cells| format!("{} {}", cells[0].trim_matches(['|', ' ', '`']), cells[1])).collect();
    assert_eq!(listed, Rule::VARIANTS.iter().map(|rule| format!("{rule} {}", rule.full_level())).collect::<Vec<_>>());
}

#[test]
fn the_example_in_the_docs_is_accepted() {
    let page = fs::read_to_string("docs/configuration.md").unwrap();
    let world = World::new();
    world.configure(page.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    world.call("Glob", json!({})).before().silent();
}
