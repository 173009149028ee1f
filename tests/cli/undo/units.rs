//! A database goes back with the files beside it, or not at all.

use std::fs;

use super::*;

/// The turn wrote only to the write-ahead log. Then the database was closed, which moves that into the database.
fn checkpointed(name: &str) -> World {
    let mut world = at_work();
    world.put(".gitignore", "app*\n");
    world.put(name, "\0three rows");
    world.put("../wipe.sh", format!(r"printf '\0no rows' > {name}-wal; printf '\0index' > {name}-shm; echo x >> b.py"));
    world.bash("sh ../wipe.sh").calm();
    end_turn(&mut world);
    world.by_hand(&format!("cat {name}-wal > {name}; rm {name}-*"));
    world
}

#[test]
fn a_change_that_has_gone_from_the_log_into_its_database_is_not_taken_for_undone() {
    for name in ["app.db", "app.state", "store"] {
        for args in [&["undo", "--all"][..], &["undo", name], &["restore", name]] {
            let world = checkpointed(name);
            refused(&world.run(args), &format!("{name}: it has changed since"));
            assert_eq!(world.run(&[args, &["--force"]].concat()).status, 0);
            assert_eq!(world.text(name), "\0three rows", "{args:?}");
            assert!(!world.path(&format!("{name}-wal")).exists());
        }
    }
}

#[test]
fn such_a_database_is_named_as_left_and_can_still_go_back() {
    let world = checkpointed("app.db");
    let ran = world.run(&["undo"]);
    assert!(ran.status == 0 && ran.out.contains("programs wrote:\n  app.db\n"), "{ran:?}");
    assert_eq!(world.text("app.db"), "\0no rows");
    assert_eq!(world.run(&["undo", "--all", "--force"]).status, 0);
    assert_eq!(world.text("app.db"), "\0three rows");
}

#[test]
fn one_damaged_copy_holds_back_the_whole_unit_and_nothing_else() {
    let rows = [
        (["app.db", "app.db-wal"], "echo new > app.db; rm app.db-wal"),
        (["app.db-wal", "app.db"], "echo new > app.db; rm app.db-wal"),
        (["data/one", "data/two"], "echo new | tee data/one data/two data/three"),
    ];
    for ([damaged, sound], script) in rows {
        let world = at_work();
        world.put(damaged, "to be damaged");
        world.put(sound, "sound");
        world.put("../change.sh", format!("{script}; echo new > new.py"));
        world.bash("sh ../change.sh");
        let copies = fs::read_dir(world.state().join("copies")).unwrap().map(|entry| entry.unwrap().path());
        for copy in copies.filter(|copy| fs::read(copy).is_ok_and(|bytes| bytes == b"to be damaged")) {
            fs::write(copy, "is now broken").unwrap();
        }
        let mut wanted = world.snapshot();
        wanted.retain(|path, _| !path.ends_with("new.py"));
        refused(&world.run(&["undo", "--all", "--force"]), "the copy is damaged");
        assert_eq!(world.snapshot(), wanted, "{damaged}");
    }
}
