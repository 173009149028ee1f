//! One file under many spellings.

use std::fs;

use serde_json::json;

use super::succeed;
use crate::tree::at_work;
use crate::world::{World, in_posix};

fn names(world: &World) -> Vec<String> {
    world.snapshot().keys().map(|path| path.display().to_string()).collect()
}

#[test]
fn each_spelling_in_a_call_is_logged_as_the_disk_has_it() {
    let world = World::new();
    let path = world.put("Src/Main.txt", "0\n").display().to_string();
    let spellings = [path.to_lowercase(), path.to_uppercase(), path.replace('\\', "/"), format!(r"\\?\{path}")];
    for (number, spelling) in spellings.iter().enumerate() {
        let (old, new) = (number.to_string(), (number + 1).to_string());
        let call = world.call("Edit", json!({ "file_path": spelling, "old_string": old, "new_string": new }));
        call.before().silent();
        fs::write(&path, new + "\n").unwrap();
        call.after(json!({})).silent();
    }
    assert_eq!(world.verdicts(), ["verified"; 4]);
    assert!(world.records().iter().all(|record| record["path"] == path && record.get("real").is_none()));
}

#[test]
fn restore_and_log_take_each_spelling_also_of_a_file_that_is_gone() {
    let mut world = World::new();
    world.project = world.home.join("app");
    let path = world.put("Src/Main.txt", "one\n").display().to_string();
    let before = world.snapshot();
    let spellings = [
        "SRC/MAIN.TXT",
        "src",
        r"~\APP\src\main.txt",
        &path.to_lowercase(),
        &in_posix(path.as_ref()),
        &format!(r"\\?\{path}"),
    ];
    for spelling in spellings {
        world.bash("rm -r Src").removed();
        assert!(succeed(&world, &["log", spelling]).out.contains("Main.txt"), "{spelling}");
        succeed(&world, &["restore", spelling]);
        assert_eq!(world.snapshot(), before, "{spelling}");
    }
    let report = world.run(&["report", "--json", "--project", &world.project.to_str().unwrap().to_uppercase()]);
    assert_eq!(report.json()["requested"], spellings.len());
}

#[test]
fn a_log_of_the_first_release_has_verbatim_paths() {
    let world = World::new();
    let path = world.put("a.txt", "one\n");
    world.edit("a.txt", "one", "uno").silent();
    let as_then = |mut record: serde_json::Value| {
        record["path"] = json!(path.to_str().unwrap().to_lowercase());
        record["real"] = json!(format!(r"\\?\{}", path.display()));
        record["mode"] = json!(0o600);
        record.as_object_mut().unwrap().remove("after_mode");
        format!("{record}\n")
    };
    let month = world.state().join("log").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(month, world.records().into_iter().map(as_then).collect::<String>()).unwrap();
    succeed(&world, &["restore", "a.txt"]);
    assert_eq!(world.text("a.txt"), "one\n");
}

#[test]
fn a_path_past_260_characters_is_in_its_tree() {
    let world = World::new();
    let name = format!("{0}/{0}/{0}/a.txt", "x".repeat(100));
    world.put(&name, "one\n");
    world.bash("true; make 2>/dev/null").silent();
    world.edit(&name, "one", "uno").silent();
    world.stop("").silent();
    succeed(&world, &["undo"]);
    assert!(world.text(&name) == "one\n" && !world.log_text().contains('?'));
}

#[test]
fn a_claim_is_weighed_under_each_spelling() {
    let mut world = World::new();
    world.project = world.home.join("My App");
    fs::create_dir(&world.project).unwrap();
    world.write("docs/Plan.md", "text\n").silent();
    world.write("../../tmp/notes.md", "text\n").silent();
    let path = world.path("docs/Plan.md").display().to_string();
    for spelling in [&path, &path.to_lowercase(), &in_posix(path.as_ref()), r"~\My App\docs\plan.md", "/tmp/notes.md"] {
        world.stop(&format!("I created {spelling}.")).silent();
    }
    let missing = world.path("docs/Other plan.md").display().to_string();
    let reply = world.stop(&format!("I created {missing} with the steps."));
    reply.alarm("false-claim", 2);
    assert!(reply.told().contains(&format!("{missing} does not exist")), "{reply:?}");
}

#[test]
fn what_git_bash_names_outside_the_project_is_kept() {
    let world = World::new();
    let in_home = world.home.join("a.txt");
    let rows = [
        (in_posix(&in_home), "../home/a.txt"),
        ("~/B.TXT".to_owned(), "../home/b.txt"),
        ("/tmp/c.txt".to_owned(), "../tmp/c.txt"),
    ];
    for (word, name) in rows {
        let path = world.put(name, "one\n");
        let call = world.call("Bash", json!({ "command": format!("rm {word} 2>/dev/null >nul") }));
        call.before().calm();
        fs::remove_file(path).unwrap();
        call.after(json!({})).blameless();
        succeed(&world, &["restore", &word]);
        assert_eq!(world.text(name), "one\n");
    }
    assert!(!world.log_text().contains("nul\""));
}

#[test]
fn a_rename_that_changes_only_the_case_is_undone_and_redone() {
    for command in ["mv notes.md Notes.md", "git mv b.py B.py", "mv src Src", "rm notes.md; echo other > NOTES.md"] {
        let world = at_work();
        let before = world.snapshot();
        world.bash(command).blameless();
        world.stop("").silent();
        let after = world.snapshot();
        assert_ne!(before, after);
        for (words, wanted) in [(&["undo", "--files-only"][..], &before), (&["redo"], &after)] {
            succeed(&world, words);
            assert_eq!(&world.snapshot(), wanted, "{words:?} of {command}");
        }
    }
}

/// The client renames a new file over the old one, and on NTFS that gives it the name as the call spells it.
#[test]
fn an_edit_that_changes_the_case_of_the_name_is_no_alarm_and_is_undone() {
    for is_swept in [false, true] {
        let world = at_work();
        let before = world.snapshot();
        if is_swept {
            world.bash("make 2>/dev/null").silent();
        }
        world.edit("b.py", "value + 3", "other * 300").silent();
        let (call, original) = (world.edit_call("B.PY", "value + 5", "five"), world.text("b.py"));
        call.before().silent();
        fs::remove_file(world.path("b.py")).unwrap();
        world.put("B.PY", original.replace("value + 5", "five"));
        call.after(json!({ "originalFile": original })).silent();
        world.bash("make 2>/dev/null").silent();
        world.stop("").silent();
        succeed(&world, &["undo"]);
        assert_eq!(world.snapshot(), before, "{}", world.log_text());
    }
}

#[test]
fn a_restore_keeps_what_has_taken_the_name_in_another_case() {
    let world = World::new();
    world.put("a.txt", "one\n");
    world.bash("rm a.txt").removed();
    world.put("A.txt", "mine\n");
    assert_eq!(world.run(&["restore", "0001"]).status, 1);
    succeed(&world, &["restore", "0001", "--force"]);
    assert_eq!(world.text("a.txt"), "one\n");
    succeed(&world, &["redo"]);
    assert_eq!((names(&world).len(), &*world.text("a.txt")), (2, "mine\n"));
}

#[test]
fn a_message_has_one_kind_of_separator() {
    let world = World::new();
    world.put("src/a.txt", "one\n");
    let path = world.path("src/a.txt").display().to_string();
    let call = world.call("Write", json!({ "file_path": path.replace('\\', "/"), "content": "uno\n" }));
    call.before().silent();
    let shown = call.after(json!({})).shown();
    assert!(shown.contains(&path) && !shown.contains('/'), "{shown}");
    let out = succeed(&world, &["install"]).out + &succeed(&world, &["uninstall", "--purge"]).out;
    assert!(!out.contains('/'), "{out}");
}
