//! Undoing moves, and changes to files that were moved since.

use super::*;

#[test]
fn a_moved_file_goes_back_and_the_rest_of_the_turn_stays() {
    let rows: [(&[&str], &str); 7] = [
        (&["git mv src lib"], "lib"),
        (&["mv src old", "mv old lib"], "lib"),
        (&["echo more >> src/c.py", "mv src lib", "echo again >> lib/c.py"], "lib"),
        (&["mv src lib && echo more >> lib/c.py"], "lib"),
        (&["mv a.py z.py && echo more >> z.py"], "z.py"),
        (&["cp a.py z.py && rm a.py"], "z.py"),
        (&["mv a.py notes.md"], "notes.md"),
    ];
    for (commands, destination) in rows {
        let mut world = at_work();
        world.by_hand("mkdir src/empty; echo mine > src/new.py; touch src/__init__.py other.py");
        world.bash("rm b.py other.py").calm();
        let wanted = world.snapshot();
        for command in commands {
            assert_eq!(world.bash(command).status, 0);
        }
        end_turn(&mut world);
        for _ in 0..2 {
            let ran = world.run(&["undo", destination]);
            assert_eq!((ran.status, world.snapshot()), (0, wanted.clone()), "{commands:?}: {ran:?}");
        }
    }
}

#[test]
fn of_files_that_are_alike_only_the_named_one_goes_back() {
    for verb in ["undo", "restore"] {
        let mut world = at_work();
        world.by_hand("mkdir src/one src/two; touch src/one/__init__.py src/two/__init__.py");
        world.bash("mv src lib").calm();
        end_turn(&mut world);
        assert_eq!(world.run(&[verb, "lib/one"]).status, 0);
        assert_eq!(world.by_hand("ls */*/__init__.py"), "lib/two/__init__.py\nsrc/one/__init__.py\n");
    }
}

#[test]
fn a_move_is_undone_although_it_went_through_a_stash() {
    let world = at_work();
    let before = world.snapshot();
    for command in ["mkdir lib; mv a.py b.py lib", "git stash -qu", "git stash pop -q"] {
        world.bash(command).calm();
    }
    world.stop("");
    assert_eq!((world.run(&["undo"]).status, world.snapshot()), (0, before));
}

#[test]
fn a_change_after_a_move_goes_back_to_the_old_place_with_the_file() {
    for (old, flags) in [("value + 8", &[][..]), ("other * 300", &["--force"])] {
        let mut world = at_work();
        let original = world.text("b.py");
        world.edit("b.py", "value + 3", "other * 300").silent();
        world.bash("mv b.py src/moved.py").calm();
        end_turn(&mut world);
        world.put("src/moved.py", world.text("src/moved.py").replace(old, "mine") + "last = 1\n");
        let after = world.snapshot();
        if !flags.is_empty() {
            refused(&world.run(&["undo"]), "moved.py: it has changed since");
        }
        assert_eq!(world.run(&[&["undo"], flags].concat()).status, 0);
        assert_eq!(world.text("b.py"), original.replace(old, "mine") + "last = 1\n");
        assert!(!world.path("src/moved.py").exists());
        assert_eq!((world.run(&["redo"]).status, world.snapshot()), (0, after));
    }
}

#[test]
fn a_file_that_was_moved_since_is_found_under_its_new_name() {
    let mut world = at_work();
    world.bash("echo first >> b.py").calm();
    end_turn(&mut world);
    let first = world.text("b.py");
    world.bash("echo second >> b.py").calm();
    end_turn(&mut world);
    world.by_hand("mv b.py src/moved.py");
    assert!(world.run(&["diff", "src"]).out.contains("+second"));
    for _ in 0..2 {
        let ran = world.run(&["undo", "src"]);
        assert!(ran.status == 0 && ran.out.contains("the changes to src in the turn"), "{ran:?}");
        assert_eq!(world.text("src/moved.py"), first);
    }
}

#[test]
fn a_change_of_the_users_between_two_moves_stays() {
    for last in ["mv y.py z.py", "mv y.py b.py", "mv y.py notes.md", "sed -i s/step_4/agents/ y.py"] {
        let mut world = at_work();
        world.bash("sed -i s/step_1/first/ b.py; mv b.py y.py").calm();
        end_turn(&mut world);
        world.by_hand("sed -i s/step_8/mine/ y.py");
        assert_eq!(world.bash(last).status, 0);
        end_turn(&mut world);
        let ran = world.run(&["undo", "--session", "last"]);
        assert_eq!(world.text("b.py"), world.by_hand("git show :b.py | sed s/step_8/mine/"), "{last}: {ran:?}");
        assert_eq!(world.by_hand("ls *.py; cat notes.md"), "a.py\nb.py\nmy notes\n", "{last}");
    }
}

#[test]
fn a_binary_file_that_the_user_changed_between_two_moves_is_a_conflict() {
    let mut world = at_work();
    world.put("x.bin", "\0one");
    world.bash("mv x.bin y.bin").calm();
    end_turn(&mut world);
    world.put("y.bin", "\0mine");
    world.bash("mv y.bin z.bin").calm();
    end_turn(&mut world);
    refused(&world.run(&["undo", "--session", "last"]), "z.bin: it has changed since");
    assert_eq!((world.run(&["undo", "--session", "last", "--force"]).status, &*world.text("x.bin")), (0, "\0one"));
}

#[test]
fn files_that_changed_places_go_back() {
    for script in ["mv a.py t; mv b.py a.py; mv t b.py", "mv a.py t; mv b.py a.py; mv notes.md b.py; mv t notes.md"] {
        for turns in 1..=2 {
            let mut world = at_work();
            let before = world.snapshot();
            for _ in 0..turns {
                assert_eq!(world.bash(script).status, 0);
                end_turn(&mut world);
            }
            let ran = world.run(&["undo", "--session", "last"]);
            assert_eq!((ran.status, world.snapshot()), (0, before), "{turns} times {script}: {ran:?}");
        }
    }
}
