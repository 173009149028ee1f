//! The folders that a sweep does not enter.

use std::fs;

use super::{program, store_holds};
use crate::tree::at_work;
use crate::world::{World, native};

fn logs_a_file_in(world: &World, folder: &str) -> bool {
    let inside = world.path(&format!("{folder}/")).display().to_string();
    let is_file = |record: &&serde_json::Value| record["kind"] != "git";
    world.records().iter().filter(is_file).any(|record| record["path"].as_str().unwrap_or("").starts_with(&inside))
}

#[test]
fn another_systems_store_is_never_swept() {
    for store in [".hg", ".jj", ".sl", ".svn", ".bzr", "_darcs", ".pijul", "vendor/lib/.hg"] {
        let world = at_work();
        world.put(&format!("{store}/data"), "history 1\n");
        program(&world, || drop(world.put(&format!("{store}/data"), "history 2\n"))).1.silent();
        assert!(!logs_a_file_in(&world, store) && !store_holds(&world, "history"), "{store}");
    }
}

#[test]
fn a_git_store_under_any_name_is_never_swept_or_undone_as_files() {
    for (store, make) in [
        (".bare", "mv .git .bare; echo 'gitdir: ./.bare' > .git"),
        ("mirror", "git clone -q --bare . mirror"),
        ("deep/other.git", "git clone -q --bare . deep/other.git"),
    ] {
        let world = at_work();
        world.by_hand(make);
        program(&world, || {
            world.by_hand(&format!("git --git-dir {store} config user.name other; echo more >> b.py"));
        });
        world.stop("Done.");
        assert!(!logs_a_file_in(&world, store), "{store}: {}", world.log_text());
        assert_eq!(world.run(&["undo", "--all"]).status, 0, "{store}");
        assert!(!world.text("b.py").contains("more") && world.text(&format!("{store}/config")).contains("other"));
    }
}

#[test]
fn an_ignored_folder_that_may_be_a_builds_is_watched_while_it_is_small() {
    for name in ["out", "bin", "build", "dist", "target"] {
        let world = at_work();
        world.put(".git/info/exclude", format!("{name}/\n"));
        let file = format!("{name}/thesis.txt");
        world.put(&file, "my work\n");
        let (id, reply) = program(&world, || fs::remove_dir_all(world.path(name)).unwrap());
        assert!(reply.shown().contains(&native(&file)), "{reply:?}");
        assert_eq!((world.run(&["restore", &id]).status, &*world.text(&file)), (0, "my work\n"), "{name}");
    }
}

#[test]
fn a_larger_one_is_not_copied_and_its_end_is_told_unless_it_has_a_marker() {
    for (removal, is_marked) in [("rm -r out", false), ("rm out/*", false), ("rm -r out", true)] {
        let world = at_work();
        world.put(".git/info/exclude", "out/\n");
        (0..500).for_each(|number| drop(world.put(&format!("out/{number}.o"), "object code\n")));
        if is_marked {
            world.put("out/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
        }
        let (_, reply) = program(&world, || drop(world.by_hand(removal)));
        if is_marked {
            reply.silent()
        } else {
            reply.uncovered("out is gone")
        }
        assert!(!store_holds(&world, "object code"));
    }
}

#[test]
fn one_that_grows_large_ceases_to_be_watched() {
    let world = at_work();
    world.put(".git/info/exclude", "dist/\n");
    world.put("dist/index.html", "page\n");
    program(&world, || (0..500).for_each(|number| drop(world.put(&format!("dist/js/{number}.js"), "bundle\n"))));
    assert!(!store_holds(&world, "bundle") && !logs_a_file_in(&world, "dist/js"));
}
