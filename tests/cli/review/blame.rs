//! `blame`.

use super::*;
use crate::world::seeded;

/// For each line, its turn or else its author.
fn blame(world: &World, file: &str) -> Vec<String> {
    let who = |line: &str| {
        let line: Value = line.parse().unwrap();
        line["turn"].as_str().or(line["author"].as_str()).unwrap().to_owned()
    };
    out(world, &["blame", file, "--json"]).lines().map(who).collect()
}

fn turn(world: &mut World, id: &str, command: &str) -> String {
    ask(world, id, &format!("Do the {id} thing"));
    let call = run(world, command);
    world.stop("Done.");
    call
}

fn three_lines() -> World {
    let world = World::new();
    world.put("a.txt", numbered(3));
    commit_all(&world);
    world
}

#[test]
fn each_line_has_its_turn_through_moves_and_commits() {
    let mut world = three_lines();
    turn(&mut world, "first", "sed -i 's/line 1/one/' a.txt; git commit -qam one");
    world.put("a.txt", format!("mine\n{}", world.text("a.txt")));
    turn(&mut world, "second", "echo end >> a.txt");
    turn(&mut world, "third", "mkdir src; mv a.txt src/b.txt");
    world.put("src/b.txt", world.text("src/b.txt") + "unseen");
    assert_eq!(blame(&world, "src/b.txt"), ["user", "older", "first", "older", "second", "user"]);

    let rows: Vec<String> = out_in(&world, "src", &["blame", "b.txt"]).lines().map(str::to_owned).collect();
    assert!(rows[0].starts_with("you  ") && rows[1].starts_with("older  ") && rows[2].starts_with("first  "));
    assert!(rows[2].ends_with("Do the first thing   3  one"), "{rows:?}");
}

#[test]
fn one_line_has_its_call_and_a_command_that_takes_it_back() {
    let mut world = three_lines();
    let call = turn(&mut world, "first", "sed -i 's/line 1/one/' a.txt; echo x > other.txt");
    turn(&mut world, "second", "mv a.txt 'b c.txt'");
    let story = out(&world, &["blame", "b c.txt:2"]);
    has(&story, &["2  one\n", "Do the first thing", &call, "sed -i"]);
    lacks(&story, &["second"]);
    let suggested = |lead: &str| story.lines().find_map(|line| line.strip_prefix(lead)).unwrap();
    has(&world.paste(suggested("To see the call: ")).out, &["+one"]);
    assert_eq!(world.paste(suggested("To take it back: ")).status, 0);
    assert_eq!([world.text("b c.txt"), world.text("other.txt")], [numbered(3), "x\n".into()]);
    has(&out(&world, &["blame", "b c.txt:2"]), &["It is older"]);
}

#[test]
fn layout_is_seen_through_but_no_change_of_a_word() {
    let mut world = three_lines();
    turn(&mut world, "first", r#"printf "f(a, 'b')\nx = '1'\nreturn y + 1\nkeep()\n" > a.js"#);
    let formatted = "f(\r\n  a,\r\n  \"b\",\r\n);\r\nx = 1;\r\nreturn y;\r\n    keep();\r\n";
    world.put("../formatted", format!("\u{feff}{formatted}"));
    turn(&mut world, "second", "cp ../formatted a.js");
    assert_eq!(blame(&world, "a.js"), ["first", "first", "first", "first", "second", "second", "first"]);
}

#[test]
fn what_comes_back_is_as_old_as_it_was() {
    let mut world = three_lines();
    turn(&mut world, "first", "sed -i 's/line 0/zero/' a.txt");
    turn(&mut world, "second", "sed -i /zero/d a.txt");
    world.put("a.txt", world.text("a.txt") + "mine\n");
    out(&world, &["undo"]);
    let expected = ["first", "older", "older", "user"];
    assert_eq!(blame(&world, "a.txt"), expected);
    turn(&mut world, "third", "git stash -q");
    turn(&mut world, "fourth", "git stash pop -q");
    assert_eq!(blame(&world, "a.txt"), expected);
}

#[test]
fn a_commit_that_git_checks_out_is_no_turns_work() {
    let mut world = three_lines();
    sh(&world, "git checkout -qb side; echo theirs >> a.txt; git commit -qam theirs; git checkout -q main");
    turn(&mut world, "first", "sed -i 's/line 0/zero/' a.txt; git commit -qam zero");
    turn(&mut world, "second", "git checkout -q side");
    assert_eq!(blame(&world, "a.txt"), ["older", "older", "older", "git"]);
    turn(&mut world, "third", "git merge -q main -m merge");
    assert_eq!(blame(&world, "a.txt"), ["first", "older", "older", "git"]);
}

#[test]
fn a_line_is_not_put_down_to_a_turn_whose_start_has_no_copy() {
    let mut world = three_lines();
    turn(&mut world, "first", "echo one >> a.txt");
    turn(&mut world, "second", "echo two >> a.txt");
    forget_copies(&world);
    turn(&mut world, "third", "echo three >> a.txt");
    assert_eq!(blame(&world, "a.txt"), ["older", "older", "older", "older", "older", "third"]);
}

#[test]
fn links_that_do_not_lead_to_each_other_are_found_in_the_log() {
    let mut world = three_lines();
    turn(&mut world, "first", "echo one >> a.txt");
    turn(&mut world, "second", "echo two >> a.txt");
    world.in_state(r#"sed -i 's/"prev":\[[0-9,]*\],//' log/*; mv latest tracked"#);
    turn(&mut world, "third", "echo three >> a.txt");
    assert_eq!(blame(&world, "a.txt")[3..], ["first", "second", "third"]);
}

#[test]
fn a_pipe_gets_no_prompt_of_a_turn_that_wrote_a_secret() {
    let mut world = three_lines();
    ask(&mut world, "first", "hunter2 is the key");
    run(&world, "echo use it >> a.txt");
    run(&world, "echo KEY=hunter2 > .env");
    for args in [&["blame", "a.txt"][..], &["blame", "a.txt:4"], &["blame", ".env"], &["blame", ".env:1", "--json"]] {
        let printed = out(&world, args);
        has(&printed, &["first"]);
        lacks(&printed, &["hunter2"]);
    }
    #[cfg(unix)]
    has(&on_terminal(&world, &["blame", ".env"], ""), &["hunter2 is the key", "KEY=hunter2"]);
}

#[test]
fn bad_input_is_named() {
    let world = three_lines();
    world.put("data", "\0");
    let cases = [
        ("a.txt:4", "there is no line 4: a.txt has 3 lines"),
        ("a.txt:4:1", "there is no line 4: a.txt has 3 lines"),
        ("a.txt:0", "there is no line 0"),
        ("gone.txt:1", "cannot read gone.txt"),
        (".", "is a folder"),
        ("data", "is a binary file"),
    ];
    for (place, why) in cases {
        let ran = world.run(&["blame", place]);
        assert!(ran.status == 1 && ran.err.contains(why), "{ran:?}");
    }
    world.put("empty", "");
    world.run(&["blame", "empty"]).silent();
}

/// Each line says which turn wrote it, and is long enough for changes to lie many blocks apart.
#[test]
fn random_edits_are_traced() {
    let edits = proptest::collection::vec(proptest::collection::vec((0..40usize, 0..3usize, 0..3usize), 1..4), 1..6);
    seeded(6, edits, |turns| {
        let mut world = World::new();
        let mut serial = 0;
        let mut fresh = |who: &str| {
            serial += 1;
            format!("{who} line_{serial}_{}\n", "é".repeat(serial % 30))
        };
        let mut lines: Vec<String> = (0..40).map(|_| fresh("older")).collect();
        world.put("a.txt", lines.concat());
        for (number, edits) in turns.iter().enumerate() {
            let id = format!("t{number}");
            for (place, removed, added) in edits {
                let start = place % lines.len();
                lines.splice(start..lines.len().min(start + removed), (0..*added).map(|_| fresh(&id)));
            }
            world.put("../next", lines.concat());
            turn(&mut world, &id, "cp ../next a.txt");
        }
        let writers: Vec<&str> = lines.iter().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(blame(&world, "a.txt"), writers);
    });
}
