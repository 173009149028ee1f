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

/// Writes the project's file and makes a call. Returns what the user is shown.
fn configure_project(world: &World, text: &str) -> String {
    world.put(".claude/hookguard.toml", text);
    world.call("Glob", json!({})).before().shown()
}

#[test]
fn a_project_can_raise_what_the_user_set_but_not_lower_it() {
    let world = World::new();
    world.configure("[rules]\nfused-words = \"Warn\"\n");
    fuse(&world, "a.js").alarm("fused-words", 0);
    assert_eq!(configure_project(&world, "rules.fused-words = 'off'"), "");
    fuse(&world, "b.js").alarm("fused-words", 0);
    assert_eq!(configure_project(&world, "\u{feff}\r\n[rules]\r\n\r\n  fused-words=\"BLOCK\"\r\n"), "");
    fuse(&world, "c.js").alarm("fused-words", 2);
}

#[test]
fn the_user_is_told_once_whenever_a_project_starts_to_lower_or_changes_it() {
    let mut world = World::new();
    let path = world.path(".claude/hookguard.toml");
    let news = format!("hookguard config: {} sets `fused-words` to off.", path.display());
    assert_eq!(configure_project(&world, "rules.fused-words = 'off'"), news);
    fuse(&world, "a.js").silent();
    world.session = "session-2".into();
    assert_eq!(configure_project(&world, "# Agreed.\n[rules]\nfused-words = 'Off'"), "");
    assert!(configure_project(&world, "rules.fused-words = 'off'\nignore = ['*']").contains("ignores `*`; sets"));
    assert_eq!(configure_project(&world, "rules.fused-words = 'off'"), news);

    fs::remove_file(path).unwrap();
    fuse(&world, "a.js").alarm("fused-words", 2);
    assert_eq!(configure_project(&world, "rules.fused-words = 'off'"), news);
}

#[test]
fn of_calls_at_once_only_one_tells_the_news_and_not_to_the_model() {
    let world = World::new();
    world.put(".claude/hookguard.toml", "ignore = ['*']");
    let replies = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| world.call("Glob", json!({})).before())).map(|call| call.join().unwrap())
    });
    assert_eq!(replies.iter().filter(|reply| reply.shown().contains("ignores `*`")).count(), 1);
    assert!(replies.iter().all(|reply| reply.told().is_empty()));
}

#[test]
fn doctor_and_report_show_what_a_project_lowers() {
    let mut world = World::new();
    world.write("a.txt", "a\n").silent();
    let lowered = format!("{} ignores `*`.", world.put(".claude/hookguard.toml", "ignore = ['*']").display());
    assert!(world.run(&["doctor"]).out.contains(&lowered));
    assert_eq!(world.run(&["report", "--json"]).json()["lowered"], json!([lowered]));
    assert!(world.run(&["report", "--until", "2020-01-01"]).out.contains(&lowered));
    world.project = world.home.clone();
    assert!(world.run(&["report"]).out.contains(&lowered));
}

#[test]
fn a_project_cannot_stop_copies() {
    let world = World::new();
    configure_project(&world, "min_free_mb = 999999999999\nrules.space = 'off'");
    world.put("a.txt", "the only version\n");
    world.edit("a.txt", "only", "next");
    assert_eq!(world.run(&["restore", "a.txt"]).status, 0);
    assert_eq!(world.text("a.txt"), "the only version\n");
}

#[test]
fn ignored_paths_are_not_checked_or_logged() {
    let world = World::new();
    configure_project(&world, "ignore = ['*.min.js', 'vendor/', 'gen/**/*.js']");
    for name in ["web/a.min.js", "lib/vendor/x/a.js", "gen/x/y/a.js"] {
        fuse(&world, name).silent();
        world.bash(&format!("sed -i s/nothing/x/ {name}")).silent();
    }
    assert!(!world.log_text().contains(".js") && !world.log_text().contains("vendor"));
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
        ("ignore = ['*.{css,map}']", "line 2: braces are not expanded in `*.{css,map}`"),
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
    for rule in Rule::VARIANTS {
        let row = page
            .lines()
            .find_map(|line| line.strip_prefix(&format!("| `{rule}` | ")))
            .unwrap_or_else(|| panic!("{rule}"));
        // The table of the rules that block before a call has no column for the default.
        let warns = row.starts_with("warn | ") || row.starts_with("notice | ");
        assert_eq!(if warns { "warn" } else { "block" }, rule.full_level().to_string(), "{rule}");
    }
}
