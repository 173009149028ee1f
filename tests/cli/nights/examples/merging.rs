//! Later changes stay.

use super::{assert_has, exits, garden, refuses, rows, turn};

#[test]
fn a_later_change_right_next_to_the_turns_is_merged() {
    for (agents, later) in [
        ("s/roses4/agent/", "s/roses5/mine/"),
        ("s/roses4/agent/", "s/roses3/mine/"),
        ("s/roses4/agent/", "/roses5/d"),
        ("/roses4/d", "s/roses5/mine/"),
        ("/roses4/a agent", "s/roses5/mine/"),
    ] {
        let mut world = garden();
        let wanted = world.by_hand(&format!("sed '{later}' roses.txt"));
        turn(&mut world, &format!("sed -i '{agents}' roses.txt"));
        world.by_hand(&format!("sed -i '{later}' roses.txt"));
        exits(&world, 0, &["undo"]);
        assert_eq!(world.text("roses.txt"), wanted, "{agents}, then {later}");
    }
}

#[test]
fn two_insertions_at_one_point_conflict_and_then_nothing_is_written() {
    let mut world = garden();
    turn(&mut world, "sed -i /roses4/d roses.txt; echo more >> tulips.txt");
    world.by_hand("sed -i '/roses3/a mine' roses.txt");
    assert_has(&refuses(&world, &["undo"]), &["roses.txt", "--force"]);
}

#[test]
fn force_gives_only_the_conflicting_lines_their_earlier_text() {
    let mut world = garden();
    turn(&mut world, "sed -i s/roses2/agent/ roses.txt");
    world.by_hand("sed -i 's/agent/contested/; s/roses8/mine/' roses.txt");
    let before = world.snapshot();
    exits(&world, 0, &["undo", "--force"]);
    assert_eq!(world.text("roses.txt"), rows("roses.txt").replace("roses8", "mine"));
    exits(&world, 0, &["redo"]);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn an_undo_follows_a_later_move() {
    for (by_hand, by_later_turn, place) in [
        ("mv beds/herbs.txt spices.txt", "true", "spices.txt"),
        ("git mv beds plots", "true", "plots/herbs.txt"),
        ("true", "mv beds/herbs.txt spices.txt", "spices.txt"),
        ("mv beds/herbs.txt between.txt", "mv between.txt spices.txt", "spices.txt"),
    ] {
        let mut world = garden();
        turn(&mut world, "sed -i s/herbs2/agent/ beds/herbs.txt");
        world.by_hand(by_hand);
        turn(&mut world, by_later_turn);
        world.by_hand(&format!("echo mine >> {place}"));
        assert_has(&exits(&world, 0, &["undo", "--turn", "prompt-1"]), &[place]);
        assert_eq!(world.text(place), rows("herbs") + "mine\n", "{by_hand}; {by_later_turn}");
        assert!(!world.path("beds/herbs.txt").exists());
    }
}
