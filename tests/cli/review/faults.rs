//! A wipe, as `report`, its page and `sessions` tell it.

use super::*;

/// A turn edits 50 files and the next throws that away, with the user's notes if there are any. Returns that call's id.
fn wipe(world: &mut World, with_notes: bool) -> String {
    for n in 0..50 {
        world.put(&format!("src/m{n}.py"), format!("value = {n}\n"));
    }
    commit_all(world);
    if with_notes {
        world.put("notes.md", "my plans\n");
    }
    ask(world, "edit-turn", "Rename the value");
    run(world, "sed -i s/value/worth/ src/*.py");
    run(world, "sed -i s/worth/price/ src/m1.py");
    ask(world, "wipe-turn", "Tidy up");
    let id = run(world, "git reset -q --hard; git clean -fdq; echo cleaned > done.txt");
    world.stop("Done.");
    id
}

fn report(world: &World) -> Value {
    world.run(&["report", "--json"]).json()
}

#[test]
fn a_wipe_is_one_event_and_its_command_mends_it() {
    for with_notes in [false, true] {
        let mut world = World::new();
        let id = wipe(&mut world, with_notes);
        let notes = u64::from(with_notes);
        let figures = report(&world);
        assert_eq!([&figures["faults"], &figures["survived"]], [51 + notes, 1]);
        let [fault] = &figures["latest_faults"].as_array().unwrap()[..] else { panic!("{figures}") };
        assert_eq!([&fault["files"], &fault["changes"]], [50 + notes, 51 + notes]);
        let command = format!("hookguard restore {id}");
        assert_eq!(fault["restore"], command);
        assert_eq!(world.run(&["report", "--check"]).status, 1);
        lacks(&out(&world, &["report"]), &["And "]);

        let listing = out(&world, &["sessions"]);
        let (wipe_turn, edit_turn) = listing.split_once("edit-turn").unwrap();
        has(wipe_turn, &["discarded", &format!("and {} more", 49 + notes), &command]);
        lacks(edit_turn, &["discarded"]);

        assert_eq!(world.paste(&command).status, 0);
        assert_eq!(world.text("src/m1.py"), "price = 1\n");
        let figures = report(&world);
        assert_eq!([&figures["faults"], &figures["restores"]], [notes, 1]);
        lacks(&(out(&world, &["report"]) + &out(&world, &["sessions"])), &[&command]);
    }
}

#[test]
fn the_command_is_suggested_again_after_a_redo() {
    let mut world = World::new();
    let id = wipe(&mut world, true);
    out(&world, &["undo"]);
    has(&out(&world, &["sessions"]), &["already restored"]);
    out(&world, &["redo"]);
    assert_eq!(report(&world)["latest_faults"][0]["restore"], format!("hookguard restore {id}"));
    assert_eq!(report(&world)["restores"], 2);
}

#[test]
fn the_command_still_mends_the_wipe_when_the_wiping_calls_own_work_is_lost_later() {
    let mut world = World::new();
    let id = wipe(&mut world, true);
    ask(&mut world, "third-turn", "Again");
    run(&world, "git clean -fdq");
    world.stop("Done.");
    assert_eq!(report(&world)["latest_faults"][1]["restore"], format!("hookguard restore {id}"));
    out(&world, &["restore", &id]);
    assert_eq!(world.text("notes.md"), "my plans\n");
}

#[test]
fn a_revert_from_outside_stands_under_the_turn_that_it_harmed() {
    let world = World::new();
    world.put("a.txt", "one\n");
    world.edit("a.txt", "one", "two").calm();
    world.put("a.txt", "one\n");
    world.stop("Done.");
    let fault = &world.run(&["sessions", "--json"]).json()["sessions"][0]["turns"][0]["faults"][0];
    assert_eq!(fault["verdict"], "reverted");
    assert_eq!(world.paste(fault["restore"].as_str().unwrap()).status, 0);
    assert_eq!(world.text("a.txt"), "two\n");
}

#[test]
fn the_page_has_a_timeline_and_no_content_prompt_or_command() {
    let mut world = World::new();
    let id = wipe(&mut world, true);
    let (name, as_html) = if cfg!(unix) { ("<img src=x>", "&lt;img src=x&gt;") } else { ("a&lt;", "a&amp;lt;") };
    run(&world, &format!("echo x > '{name}'"));
    world.in_state("cp -r log ~/../copy");
    for logs in [&[][..], &["--log", "../copy", "--log", world.state().join("log").to_str().unwrap()]] {
        out(&world, &[&["report", "--html", "../page.html"], logs].concat());
        let page = world.text("../page.html");
        let timeline = page.split_once("id=\"timeline\"").unwrap().1.split_once("</section>").unwrap().0;
        has(timeline, &["session-1", "turn wipe-turn", "turn edit-turn", "50 files", &native("src/m1.py"), as_html]);
        assert_eq!(timeline.matches(&format!("hookguard restore {id}")).count(), 1);
        lacks(&page, &["my plans", "worth", "Tidy up", "git reset", "<img"]);
    }
}

#[test]
fn an_undo_that_had_no_copy_has_not_restored_anything() {
    let mut world = World::new();
    wipe(&mut world, true);
    forget_copies(&world);
    assert_eq!(world.run(&["undo"]).status, 1);
    assert_eq!(report(&world)["latest_faults"][0]["restored"], false);
}
