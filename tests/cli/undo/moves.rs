//! Undoing only the destination of a move.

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
