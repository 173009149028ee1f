//! The layering that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// Each layer, and what it may import. `cmd` may import them all.
const LAYERS: [(&str, &[&str]); 9] = [
    ("worktree", &["model", "host", "store"]),
    ("store", &["model", "agent", "host"]),
    ("agent", &["model", "host"]),
    ("host", &["model"]),
    ("report", &["model", "agent", "rules", "undo"]),
    ("undo", &["model"]),
    ("rules", &["model"]),
    ("shell", &["model"]),
    ("model", &[]),
];
const PURE_LAYERS: [&str; 5] = ["report", "undo", "rules", "shell", "model"];

/// The ways to reach the disk, the process, a clock or the local time zone.
const IMPURE: [&str; 7] = [
    r"\bstd::(\{[^;]*)?\b(fs|env|process|net|thread)\b",
    r"\.(exists|try_exists|metadata|symlink_metadata|is_file|is_dir|is_symlink|read_dir|read_link|canonicalize)\(\)",
    r"\b(path::absolute|walkdir|tempfile|nix|sysinfo)(::|\()|\bgix::(open|discover)",
    r"\b(stdin|stdout|stderr)\(\)|\b(e?print(ln)?|dbg)!",
    r"\b(Instant|SystemTime)\b|::now\b",
    r"\bTimeZone::(try_)?system\b|\.in_tz\(",
    r"\.(timeout|deadline)\(",
];

/// The shell's grammar is recursive: a command has words and redirects, and those may hold commands.
const MAY_RECURSE: &str = "shell/syntax/commands";

struct Module {
    path: PathBuf,
    /// Without its comments and its tests.
    code: String,
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn modules() -> Vec<Module> {
    let mut modules = Vec::new();
    for entry in walkdir::WalkDir::new(source()) {
        let file = entry.unwrap().into_path();
        let mut path = file.strip_prefix(source()).unwrap().with_extension("");
        if path.ends_with("mod") {
            path.pop();
        }
        let is_rust = file.extension().is_some_and(|extension| extension == "rs");
        if is_rust && !path.iter().any(|part| part == "tests") {
            let text = std::fs::read_to_string(file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            modules.push(Module { path, code: code.join("\n") });
        }
    }
    modules
}

impl Module {
    /// The full paths of the modules and items that it names through `crate` or `super`.
    fn imports(&self) -> Vec<PathBuf> {
        let paths = Regex::new(r"\b((?:crate|super)::(?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
        let mut imports = Vec::new();
        for found in paths.captures_iter(&self.code) {
            let mut base = self.path.clone();
            for part in found[1].split_terminator("::") {
                match part {
                    "crate" => base.clear(),
                    "super" => assert!(base.pop()),
                    name => base.push(name),
                }
            }
            let names = found[2].trim_matches(['{', '}']).split(',');
            imports.extend(names.map(|name| base.join(name.trim().replace("::", "/"))));
        }
        imports
    }
}

#[test]
fn imports_run_downwards() {
    for module in modules() {
        let Some((layer, below)) = LAYERS.iter().find(|(layer, _)| module.path.starts_with(layer)) else { continue };
        for import in module.imports() {
            let is_allowed = import.starts_with(layer) || below.iter().any(|lower| import.starts_with(lower));
            assert!(is_allowed, "{} imports {}", module.path.display(), import.display());
        }
    }
}

#[test]
fn deciding_needs_no_disk_and_no_clock() {
    let impure = Regex::new(&IMPURE.join("|")).unwrap();
    let mut found = Vec::new();
    for module in modules() {
        if PURE_LAYERS.iter().any(|layer| module.path.starts_with(layer)) {
            found.extend(impure.find(&module.code).map(|sign| format!("{}: {}", module.path.display(), sign.as_str())));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

/// The two modules with one parent that hold these paths, unless one path lies within the other.
fn siblings(one: &Path, other: &Path) -> Option<(PathBuf, PathBuf)> {
    let depth = one.iter().zip(other).position(|(a, b)| a != b)? + 1;
    Some((one.iter().take(depth).collect(), other.iter().take(depth).collect()))
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut imports: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
    for module in modules() {
        for (from, to) in module.imports().iter().filter_map(|import| siblings(&module.path, import)) {
            imports.entry(from).or_default().insert(to);
        }
    }
    imports.remove(Path::new(MAY_RECURSE));
    assert!(imports[Path::new("rules")].contains(Path::new("model")));

    // A module that imports none of the others, or that none of them imports, is in no circle.
    loop {
        let importing: BTreeSet<PathBuf> = imports.keys().cloned().collect();
        let imported: BTreeSet<PathBuf> = imports.values().flatten().cloned().collect();
        imports.retain(|from, to| {
            to.retain(|to| importing.contains(to));
            imported.contains(from) && !to.is_empty()
        });
        if imports.len() == importing.len() {
            break;
        }
    }
    assert!(imports.is_empty(), "{imports:#?}");
}
