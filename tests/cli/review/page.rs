//! `diff --html`. `tests/cli/report/browser.rs` has Chromium lay it out.

use hookguard::model::path::shell_word;

use super::*;

pub const HOSTILE: &str = "<img src=x onerror=alert(1)>";

/// Two turns, of which the second loses a file of the user's.
pub fn two_turns() -> World {
    let mut world = World::new();
    world.put("a.py", "total = price * count\nkeep = 1\n");
    commit_all(&world);
    ask(&mut world, "first", &format!("Add the tax\nand {HOSTILE}"));
    run(&world, &format!("sed -i 's/price/gross/' a.py; echo '{HOSTILE} {}' > 'b&c.html'", "long".repeat(400)));
    ask(&mut world, "second", "Clean up");
    world.put("notes.md", "mine\n");
    run(&world, "git clean -fq -e '*.html'");
    world.stop("Done.");
    world
}

fn page(world: &World, args: &[&str]) -> String {
    out(world, &[&["diff", "--html", "../page.html"], args].concat());
    world.text("../page.html")
}

#[test]
fn each_turn_has_its_prompt_its_marked_words_its_losses_and_its_undo() {
    let world = two_turns();
    let all = page(&world, &["--session", "last"]);
    let (first, second) = all.split_once("id=\"turn-1\"").unwrap();
    has(
        first,
        &["Add the tax\nand &lt;img", "total = <mark>price</mark> * count", "<mark>gross</mark>", "b&amp;c.html"],
    );
    has(first, &["hookguard undo --turn first<"]);
    has(
        second,
        &["Clean up", "discarded", "notes.md", "hookguard restore toolu_0002", "hookguard undo --turn second<"],
    );
    lacks(&all, &["<img", "<script", "<link", "url(", "http:", "https:", world.root.to_str().unwrap()]);

    let narrowed = page(&world, &["--since", "first", "a.py"]);
    has(&narrowed, &[&format!("hookguard undo --turn first {}<", shell_word("a.py"))]);
    lacks(&narrowed, &["Clean up", "c.html"]);
}

#[test]
fn it_holds_back_what_a_pipe_would_even_from_a_terminal() {
    let mut world = World::new();
    ask(&mut world, "first", "The key is hunter2");
    run(&world, "echo KEY=hunter2 > .env; echo plain > a.txt");
    let piped = page(&world, &[]);
    has(&piped, &["it is a secrets file", ">plain<"]);
    lacks(&piped, &["hunter2"]);
    #[cfg(unix)]
    {
        on_terminal(&world, &["diff", "--html", "../page.html"], "");
        assert_eq!(world.text("../page.html"), piped);
    }
}

#[test]
fn it_replaces_no_file_but_a_page_of_its_own() {
    let world = two_turns();
    for file in ["a.py", "b&c.html"] {
        let before = world.text(file);
        has(&world.run(&["diff", "--html", file]).err, &["is there already"]);
        assert_eq!(world.text(file), before);
    }
    has(&world.run(&["diff", "--html", "no/folder.html"]).err, &["cannot write"]);
}

#[test]
fn a_huge_diff_is_cut_and_says_where_the_rest_is() {
    let world = World::new();
    run(&world, "seq 50000 > big.txt");
    let page = page(&world, &[]);
    has(&page, &["+50,000", &format!("hookguard diff --turn prompt-1 {}", shell_word("big.txt"))]);
    assert!(page.len() < 300_000 && !page.contains(" open>"));
}
