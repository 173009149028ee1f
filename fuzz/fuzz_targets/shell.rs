#![no_main]

use std::collections::HashSet;
use std::path::Path;

use hookguard::shell::{Dialect, Entry, World, hazards, hints};

/// Three levels of the same few names.
struct Tree;

impl World for Tree {
    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home".into())
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        match path.file_name().map(|name| name.to_str().unwrap()) {
            Some("a" | "b" | "a.py" | "書.md") => Some(Entry::File),
            None | Some("p" | "src" | "conf" | "target") => Some(Entry::Folder),
            _ => None,
        }
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        let names = ["a", "a.py", "書.md", "src", "conf", "target"].into_iter();
        let names = names.take(if folder.iter().count() > 4 { 0 } else { most });
        names.filter_map(|name| Some((name.into(), self.entry(Path::new(name))?))).collect()
    }
}

libfuzzer_sys::fuzz_target!(|command: &str| {
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        let hints = hints(command, dialect, Path::new("/p"), &Tree);
        let paths: HashSet<_> = hints.named.iter().map(|named| &named.path).collect();
        assert_eq!(paths.len(), hints.named.len());
        for path in &paths {
            assert!(path.is_absolute() && !path.to_str().unwrap().contains('\0'), "{path:?}");
        }
        let hazards = hazards(command, dialect, Path::new("/p"), &Tree);
        assert!(hazards.named.iter().all(|named| named.path.is_absolute()));
        if hints.only_reads {
            assert!(paths.is_empty() && hints.heredocs.is_empty());
        }
    }
});
