//! Where the search for targets stops.

use std::cell::Cell;
use std::path::Path;

use hookguard::model::plan::Reach;
use hookguard::shell::{self, Entry};

use super::{Names, plan, plan_in};

/// Every folder holds a hundred files and a hundred more folders.
struct Endless(Cell<usize>);

impl shell::World for Endless {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(if path.extension().is_some() { Entry::File } else { Entry::Folder })
    }

    fn list(&self, _: &Path, most: usize) -> Vec<(String, Entry)> {
        let pair = |n| [(format!("f{n}.txt"), Entry::File), (format!("d{n}"), Entry::Folder)];
        self.0.set(self.0.get() + most.min(200));
        (0..100).flat_map(pair).take(most).collect()
    }
}

#[test]
fn a_project_may_live_under_a_skipped_name() {
    assert_eq!(plan_in("/target/dist", "rm -r conf node_modules; rm ../dist/*.py").targets.len(), 4);
}

#[test]
fn reading_lists_no_folder() {
    let world = Names { root: "/p", listed: Cell::new(0) };
    let plan = shell::plan("ls src/*; find . -name '*.rs' | xargs wc -l; grep -rl x . > out", Path::new("/p"), &world);
    assert_eq!((plan.targets.len(), plan.incomplete, world.listed.get()), (1, None, 0));
}

#[test]
fn a_huge_tree_is_cut_short() {
    for command in ["rm -rf .", "sed -i s/x/y/ **/*.txt", "rm */*/*/*/x.y", "find . -name '*.txt' -exec rm {} \\;"] {
        let world = Endless(Cell::new(0));
        let plan = shell::plan(command, Path::new("/p"), &world);
        assert_eq!(
            (plan.incomplete, plan.reach),
            (Some("the command reaches too many files"), Reach::Unknown),
            "{command}"
        );
        assert!(plan.targets.len() <= 2_000 && world.0.get() <= 40_000, "{command}");
    }
}

#[test]
fn long_ordinary_commands_are_followed() {
    let body = "if (a(\"b\") { it's $(( [x] \n".repeat(10_000);
    let many = "echo \"(a)\" >> a && true\n".repeat(2_000);
    for command in [format!("cat > a <<'E'\n{body}E"), format!("echo '{}' > a", "(".repeat(200_000)), many] {
        let plan = plan(&command);
        assert_eq!((plan.targets.len(), plan.incomplete), (1, None));
    }
}

#[test]
fn hostile_text_ends_with_a_reason_and_keeps_earlier_targets() {
    let openers = ["(", "( ", "$(", "\"$(", "${a:-", "{ ", "<(", "a=(", "if ", "case a in a) ", "$((", "a ", "`$("];
    let mut texts: Vec<_> = openers.iter().map(|opener| opener.repeat(100_000)).collect();
    texts.extend(["(".repeat(30), "x".repeat(2 << 20), format!("x=ab; {}", "x=$x$x; ".repeat(64))]);
    texts.extend([format!("touch {}", "{a,b}".repeat(40)), "f() { f | f; }; f".into()]);
    texts.push("for a in {1..999}; do for b in {1..999}; do :; done; done".into());
    for text in texts {
        let plan = plan(&format!("rm a\n{text}"));
        assert!(plan.incomplete.is_some() && plan.targets[0].path == Path::new("/p/a"), "{:.40}", text);
    }
    for text in ["cat <<E$[\t\t", "echo ~99999999999999999999999", "echo 99999999999>&2", "a[((((((((((((((((((((((((("]
    {
        assert_eq!(plan(&format!("rm a\n{text}")).targets.len(), 1, "{text}");
    }
}
