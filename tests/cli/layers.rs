//! The layering that `docs/architecture.md` describes.

use std::path::Path;

/// Each layer, what it may import, and whether it may do I/O.
const LAYERS: [(&str, &[&str], bool); 9] = [
    ("undo", &["model"], false),
    ("worktree", &["model", "host", "store"], true),
    ("model", &[], false),
    ("agent", &["model", "host"], true),
    ("shell", &["model"], false),
    ("rules", &["model"], false),
    ("report", &["model", "agent", "rules", "undo"], false),
    ("host", &["model"], true),
    ("store", &["model", "agent", "host"], true),
];
const IO: [&str; 8] =
    ["std::fs", "std::env", "std::process", "std::net", ".exists()", ".metadata()", "stdout()", "println!"];

#[test]
fn imports_run_downwards_and_deciding_is_pure() {
    for (layer, below, does_io) in LAYERS {
        let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        for file in files.into_iter().map(Result::unwrap).filter(|file| file.file_type().is_file()) {
            let (text, name) = (std::fs::read_to_string(file.path()).unwrap(), file.path().display());
            for import in text.split("crate::").skip(1).filter_map(|rest| rest.split([':', ';']).next()) {
                assert!(import == layer || below.contains(&import), "{name} imports {import}");
            }
            assert_eq!(IO.iter().find(|sign| !does_io && text.contains(**sign)), None, "{name} does I/O");
        }
    }
}
