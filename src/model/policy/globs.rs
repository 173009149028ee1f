//! One config file's `ignore` list.

use std::fmt;
use std::path::{Component, Path};

use gix_glob::pattern::Case;
use gix_glob::{Pattern, wildmatch};

use crate::model::path::FOLDS_CASE;

const CASE: Case = if FOLDS_CASE { Case::Fold } else { Case::Sensitive };

#[derive(Clone, Debug, PartialEq)]
pub struct Globs(Vec<Glob>);

#[derive(Clone, Debug, PartialEq)]
struct Glob {
    pattern: Pattern,
    /// `/data` may mean the project's folder, as in `.gitignore`, or the system's.
    may_be_absolute: bool,
}

impl Glob {
    fn parse(text: &str) -> Option<Self> {
        let text = text.replace(std::path::MAIN_SEPARATOR, "/");
        let may_be_absolute = Path::new(text.trim_start_matches('!')).has_root();
        let text = match text.strip_prefix("./") {
            Some(rest) => format!("/{rest}"),
            None => text,
        };
        Some(Self { pattern: Pattern::from_bytes(text.as_bytes())?, may_be_absolute })
    }

    /// A path that is gone cannot be asked whether it was a folder, so `vendor/` also matches a file of that name.
    fn matches(&self, path: &[u8], name_start: usize) -> bool {
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let name_start = (name_start > 0).then_some(name_start);
        let is_folder = Some(true);
        self.pattern.matches_repo_relative_path(path.into(), name_start, is_folder, CASE, mode)
    }
}

impl Globs {
    pub fn new(texts: &[String]) -> Self {
        Self(texts.iter().filter_map(|text| Glob::parse(text)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn cover(&self, path: &Path, project: &Path) -> bool {
        if self.is_empty() {
            return false;
        }
        let Ok(inside) = path.strip_prefix(project) else {
            return self.cover_by(path, |_| true);
        };
        let has_absolute = self.0.iter().any(|glob| glob.may_be_absolute);
        self.cover_by(inside, |_| true) || (has_absolute && self.cover_by(path, |glob| glob.may_be_absolute))
    }

    /// Goes down the path. At each step the last glob that matches decides, and an ignored folder ends the search.
    fn cover_by(&self, path: &Path, applies: impl Fn(&Glob) -> bool) -> bool {
        let mut reached = Vec::with_capacity(path.as_os_str().len());
        for name in path.components().filter(|name| *name != Component::RootDir) {
            let name_start = reached.len();
            reached.extend(name.as_os_str().as_encoded_bytes());
            let decisive = self.0.iter().rfind(|glob| applies(glob) && glob.matches(&reached, name_start));
            if decisive.is_some_and(|glob| !glob.pattern.is_negative()) {
                return true;
            }
            reached.push(b'/');
        }
        false
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|glob| writeln!(f, "{} {}", glob.may_be_absolute, glob.pattern))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_work_as_in_gitignore_or_as_absolute_paths() {
        let rows = [
            ("*.min.js", "/work/shop/web/a.min.js", true),
            ("*.min.js", "/elsewhere/a.min.js", true),
            ("*.min.js", "/work/shop/web/a.js", false),
            ("vendor/", "/work/shop/lib/vendor/x/a.js", true),
            ("vendor/", "/work/shop/vendor", true),
            ("vendor", "/work/shop/vendors/a.js", false),
            ("work", "/work/shop/a.js", false),
            ("gen/**/*.ts", "/work/shop/gen/a.ts", true),
            ("gen/**/*.ts", "/work/shop/gen/x/y/a.ts", true),
            ("gen/**/*.ts", "/work/shop/src/gen/a.ts", false),
            ("gen/*.ts", "/work/shop/gen/x/a.ts", false),
            ("**/gen/*.ts", "/elsewhere/gen/a.ts", true),
            ("./build", "/work/shop/build/a", true),
            ("./build", "/work/shop/src/build/a", false),
            ("./work", "/work/shop/a", false),
            ("/build", "/work/shop/build/a", true),
            ("/build", "/work/shop/src/build/a", false),
            ("/work/shop/data", "/work/shop/data/a", true),
            ("/tmp/*.log", "/tmp/a.log", true),
            ("*.log !keep.log", "/work/shop/keep.log", false),
            ("*.log !keep.log", "/work/shop/a.log", true),
            ("logs/ !keep.log", "/work/shop/logs/keep.log", true),
            ("!keep.log", "/work/shop/a.log", false),
            ("資料/[a-c]?.txt", "/work/shop/資料/b1.txt", true),
            ("", "/work/shop/a", false),
        ];
        for (list, path, wanted) in rows {
            let globs = Globs::new(&list.split(' ').map(str::to_owned).collect::<Vec<_>>());
            assert_eq!(globs.cover(Path::new(path), Path::new("/work/shop")), wanted, "{list} {path}");
        }
    }
}
