//! What earlier versions stored. The samples in `tests/stored` never change; a format or new records add a folder.

use std::fs;
use std::path::Path;

use serde_json::json;
use walkdir::WalkDir;

use crate::store::{packs, plain_copies};
use crate::world::World;

/// A world that holds the sample, with its project moved into this one.
fn with_sample(version: &str) -> World {
    let (world, sample) = (World::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(version));
    let files = ["log", "copies"].into_iter().flat_map(|folder| WalkDir::new(sample.join(folder))).flatten();
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let inside = file.path().strip_prefix(&sample).unwrap();
        let mut bytes = fs::read(file.path()).unwrap();
        if inside.starts_with("log") {
            let project = json!(world.project).to_string();
            bytes = String::from_utf8(bytes).unwrap().replace("/home/dev/shop", project.trim_matches('"')).into();
        }
        fs::create_dir_all(world.state().join(inside).parent().unwrap()).unwrap();
        fs::write(world.state().join(inside), bytes).unwrap();
    }
    world.configure(&fs::read_to_string(sample.join("config.toml")).unwrap());
    world
}

/// The sample as it is, and once the end of a turn has packed its copies.
fn plain_and_packed(version: &str) -> [World; 2] {
    let packed = with_sample(version);
    packed.stop("Done.").silent();
    assert_eq!((plain_copies(&packed), packs(&packed).len()), (0, 1));
    [with_sample(version), packed]
}

#[test]
fn the_first_log_format_is_read_whole() {
    let world = with_sample("v1");
    let report = world.run(&["report", "--json", "--since", "all", "--until", "2027-02-01"]).json();
    let verdicts = json!({
        "verified": 2, "altered": 1, "observed": 1, "lost": 1, "corrupt": 1, "unchanged": 1, "reverted": 1,
        "discarded": 0, "withdrawn": 0,
        "failed": 1, "blocked": 1, "abandoned": 1, "unverified": 1,
    });
    assert_eq!(report["verdicts"], verdicts);
    let counts = ["damaged_lines", "newer_lines", "false_claims", "restores"].map(|name| report[name].as_u64());
    assert_eq!(counts, [0, 0, 1, 1].map(Some));
    assert_eq!(report["temp"]["warnings"], 1);
    assert_eq!(world.run(&["log", "--json"]).out, world.log_text());
}

#[test]
fn the_first_copies_can_be_shown_and_restored() {
    for world in plain_and_packed("v1") {
        assert!(world.run(&["show", "7fhM2F"]).out.contains("+    return order.total + 40"));
        let whole: String = (0..6).map(|n| format!("def tax_{n}(order):\n    return order.total + {n}\n\n")).collect();
        world.put("src/tax.py", &whole.replace("+ 1\n", "+ 10\n")[..120]);
        assert_eq!(world.run(&["restore", "src/tax.py"]).status, 0);
        assert_eq!(world.text("src/tax.py"), whole);
    }
}

#[test]
fn the_first_config_format_still_applies() {
    let world = with_sample("v1");
    world.write_call("vendor/a.txt", "\0").before().silent();
    world.put("a.py", crate::world::code(20));
    world.write_call("a.py", "pass\n").before().alarm("unread-overwrite", 0);
}

#[test]
fn the_records_of_the_watched_tree_are_read_whole() {
    let world = with_sample("v1-tree");
    let report = world.run(&["report", "--json", "--since", "all", "--until", "2027-02-01"]).json();
    let counts = ["requested", "faults", "restores", "damaged_lines", "newer_lines"].map(|name| report[name].as_u64());
    assert_eq!(counts, [7, 2, 2, 0, 0].map(Some));
    assert_eq!(world.run(&["log", "--json"]).out, world.log_text());
}

#[test]
#[cfg(target_os = "linux")]
fn a_stored_turn_can_be_undone_with_its_modes_links_and_odd_names() {
    for world in plain_and_packed("v1-tree") {
        world.put("src/tax.py", "RATE = 0.08\n");
        let ran = world.run(&["undo", "--turn", "eb7ae107"]);
        assert_eq!(ran.status, 0, "{ran:?}");
        let found = world.by_hand("cat src/tax.py notes.md .env caf?.txt; readlink run; stat -c %a bin bin/run");
        assert_eq!(found, "RATE = 0.10\nmy notes\nand more\nDEBUG=1\nodd\nbin/run\n750\n755\n");
    }
}

#[test]
#[cfg(unix)]
fn the_first_packs_give_back_whole_versions_and_chunks() {
    let world = with_sample("v1-packs");
    let rows = (0..3000).map(|n| format!("{n},widget,{}\n", n * n)).collect::<String>().repeat(12);
    for (name, call, content) in [
        ("tax.py", "toolu_first", "RATE = 0.10\n"),
        ("tax.py", "toolu_second", "RATE = 0.08\n"),
        ("part-63.txt", "toolu_first", "part 63\n"),
        ("orders.csv", "toolu_first", &rows),
        ("orders.csv", "toolu_second", &format!("{rows}one more row\n")),
    ] {
        let ran = world.run(&["restore", name, "--at", call]);
        assert!(ran.status == 0 && world.text(name) == content, "{name} at {call}: {ran:?}");
    }
}
