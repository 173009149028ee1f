//! What hints may cost, and where they stop.

use std::cell::Cell;
use std::path::Path;

use hookguard::shell::{self, Dialect, Entry};

use super::{Names, hints, project};

/// Every folder holds a hundred files and a hundred more folders.
#[derive(Default)]
struct Endless {
    listed: Cell<usize>,
}

impl shell::World for Endless {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(if path.extension().is_some() { Entry::File } else { Entry::Folder })
    }

    fn list(&self, _: &Path, most: usize) -> Vec<(String, Entry)> {
        let pair = |n| [(format!("f{n}.txt"), Entry::File), (format!("d{n}"), Entry::Folder)];
        self.listed.set(self.listed.get() + most.min(200));
        (0..100).flat_map(pair).take(most).collect()
    }
}

#[test]
fn no_folder_is_listed_for_a_search_or_a_removal() {
    let world = Names::default();
    let command = "ls src/*; find . -name '*.rs' | xargs wc -l; grep -rl x . > out; rm -r src";
    assert_eq!(shell::hints(command, Dialect::Posix, &project(), &world).named.len(), 2);
    assert_eq!(world.listings.get(), 0);
}

#[test]
fn a_script_costs_few_lookups_and_likely_names_come_first() {
    let world = Names::default();
    let words: String = (0..5000).map(|number| format!("'word{number}', ")).collect();
    let command = format!("python3 -c \"f({words} 'src/x.rs')\"");
    assert_eq!(shell::hints(&command, Dialect::Posix, &project(), &world).named.len(), 1);
    assert_eq!(world.lookups.get(), 64);
}

#[test]
fn a_huge_glob_is_cut_short() {
    for (command, most) in [("sed -i s/x/y/ */*/*.txt", 40_000), ("rm */*/*/*/x.y", 40_000), ("cat */*/*", 500)] {
        let world = Endless::default();
        let hints = shell::hints(command, Dialect::Posix, &project(), &world);
        assert!(hints.named.len() <= 20_000 && world.listed.get() <= most, "{command}");
    }
}

#[test]
fn long_ordinary_commands_are_followed() {
    let body = "if (a(\"b\") { it's $(( [x] \n".repeat(10_000);
    let many = "echo \"(a)\" >> a && true\n".repeat(2_000);
    for command in [format!("cat > a <<'E'\n{body}E"), format!("echo '{}' > a", "(".repeat(200_000)), many] {
        assert_eq!(hints(&format!("{command}\nrm b")).named.len(), 2);
    }
}

#[test]
fn hostile_text_is_no_reader_and_keeps_earlier_names() {
    let openers =
        ["(", "( ", "$(", "\"$(", "${a:-", "{ ", "<(", "a=(", "if ", "case a in a) ", "$((", "a ", "`$(", "f()"];
    let mut texts: Vec<_> = openers.iter().map(|opener| format!("echo; {}", opener.repeat(60_000))).collect();
    texts.extend([
        format!("x=ab; {}", "x=$x$x; ".repeat(64)),
        format!("{}ls", "command ".repeat(10_000)),
        format!("echo {}", "{a,b}{1..400} ".repeat(10_000)),
        "f() { f | f; }; f".into(),
        "x='eval $x'; eval $x".into(),
        "for a in {1..999}; do for b in {1..999}; do :; done; done".into(),
    ]);
    for text in texts {
        assert!(!hints(&text).only_reads, "{text:.40}");
        assert_eq!(hints(&format!("rm a\n{text}")).named[0].path, project().join("a"), "{text:.40}");
    }
    assert!(!hints(&format!("echo {}", "x".repeat(2 << 20))).only_reads);
    for opener in ["(", "{", "\"$(", "@{"] {
        let hints = shell::hints(&opener.repeat(60_000), Dialect::PowerShell, &project(), &Names::default());
        assert!(!hints.only_reads, "{opener}");
    }
}

#[test]
fn searches_and_mirrors_are_cut_short() {
    for command in
        ["find /p -name '*.x' -delete", "find /p | xargs -I{} sh -c 'find {} -delete'", "rsync --delete a/ /p"]
    {
        let world = Endless::default();
        shell::hazards(command, Dialect::Posix, &project(), &world);
        // A mirror lists the top of its source besides.
        assert!(world.listed.get() <= 15_000 + 200, "{command}");
    }
    for command in ["find . -type f -delete", "find . -type f | xargs rm", "find . -type f | xargs -I{} sh -c 'rm {}'"]
    {
        let hazards = shell::hazards(command, Dialect::Posix, &project(), &Endless::default());
        assert_eq!(hazards.cleared, [project()], "{command}");
        assert_eq!(hazards.named[0].path == project(), !command.contains("sh -c"), "{command}");
    }
}

#[test]
fn no_mix_of_tokens_hides_an_earlier_removal() {
    let tokens: Vec<&str> =
        "find . -name ( ) \\( ! -o -exec {} \\; + -delete xargs -I | ; && $( ${a:- ${a:? } \" ' $1 $_ trap sh -c \
        cmd /c pwsh %a% % set a= read while do done rsync --delete robocopy /mir src/ ~ 書 eval source ls <# $a ="
            .split(' ')
            .collect();
    let commands = proptest::collection::vec(proptest::sample::select(tokens), 1..14);
    crate::world::seeded(3000, commands, |words| {
        for dialect in [Dialect::Posix, Dialect::PowerShell] {
            let hazards =
                shell::hazards(&format!("rm gone\n{}", words.join(" ")), dialect, &project(), &Names::default());
            assert_eq!(hazards.named[0].path, project().join("gone"));
        }
    });
}
