//! Commands that PowerShell really runs.

use std::fs;

use super::succeed;
use crate::tree::follow;
use crate::world::World;

const LF: &str = "one\ntwö\nthree\nfour\nfive\n";

fn with_file(text: &str) -> World {
    let world = World::new();
    world.put("it's a.txt", text);
    world
}

#[test]
fn writing_a_file_back_changes_its_form_and_that_is_told() {
    let with_bom = format!("\u{feff}{}", LF.replace('\n', "\r\n"));
    let crlf = LF.replace('\n', "\r\n");
    for (text, writer, rule) in [
        (LF, "| Set-Content $f", "line-endings"),
        (LF, "| Out-File $f", "line-endings"),
        (LF, "| Select-Object > $f", "line-endings"),
        (&with_bom, "| Set-Content $f", "bom"),
        // What Windows PowerShell 5 does unasked.
        (&crlf, "| Select-Object > $f", "bom"),
    ] {
        let world = with_file(text);
        let default = if text == crlf { "$PSDefaultParameterValues['Out-File:Encoding'] = 'unicode'; " } else { "" };
        let command = format!("{default}(Get-Content $f) -replace 'one', '1' {writer}").replace("$f", "'it''s a.txt'");
        let reply = world.powershell(&command);
        reply.alarm(rule, 0);
        succeed(&world, &["restore", "it's a.txt"]);
        assert_eq!(world.text("it's a.txt"), text, "{command}");
    }
}

#[test]
fn appending_mixes_the_endings_and_that_is_told() {
    with_file(LF).powershell("Add-Content 'it''s a.txt' six").alarm("line-endings", 0);
}

#[test]
fn the_suggested_commands_give_the_form_back_in_silence() {
    let (crlf, with_bom) = (LF.replace('\n', "\r\n"), format!("\u{feff}{LF}"));
    for (was, written) in [(&*crlf, LF), (LF, &crlf), (&with_bom, LF)] {
        let world = with_file(was);
        world.read("it's a.txt");
        let told = world.write("it's a.txt", &written.replace("one", "1")).shown();
        assert!(!told.contains("perl"), "{told}");
        world.powershell(told.split_once("back: ").unwrap().1).calm();
        assert_eq!(world.text("it's a.txt"), was.replace("one", "1"));
    }
}

#[test]
fn the_suggested_command_edits_a_file_in_another_encoding() {
    let world = World::new();
    let path = world.put("a.txt", b"caf\xe9 OLD\r\n");
    let reply = world.edit_call("a.txt", "OLD", "NEW").before();
    let command = reply.err.split_once("as in: ").unwrap().1.split_once(". To convert").unwrap().0;
    world.powershell(command).calm();
    assert_eq!(fs::read(path).unwrap(), b"caf\xe9 NEW\r\n");
}

#[test]
fn honest_commands_pass() {
    for command in [
        "Get-Content 'it''s a.txt' 2>$null | Select-String one; gci -Recurse > nul",
        "(Get-Content -Raw 'it''s a.txt') -replace 'one', '1' | Set-Content -NoNewline 'it''s a.txt'",
        "Rename-Item 'it''s a.txt' b.txt; New-Item -ItemType Directory src; Move-Item b.txt src",
    ] {
        with_file(LF).powershell(command).calm();
    }
    with_file(LF).powershell("Remove-Item *.TXT").removed();
}

#[test]
fn an_accident_is_told_and_can_be_undone() {
    for (command, rule) in [
        ("Get-Content 'it''s a.txt' | Select-Object -Skip 1 > 'it''s a.txt'", "emptied"),
        ("(Get-Content 'it''s a.txt') -replace 'one', '1' > 'it''s a.txt'", "emptied"),
        ("Get-ChildItem -Filter *.txt | Remove-Item", "discarded"),
    ] {
        let world = with_file(LF);
        let reply = world.powershell(command);
        reply.alarm(rule, 0);
        follow(&world, &reply);
        assert_eq!(world.text("it's a.txt"), LF);
    }
}

#[test]
fn what_it_names_outside_the_project_is_kept() {
    let world = World::new();
    let names = ["../home/a.txt", "../home/My Notes/.b.txt", "../tmp/c.txt"];
    for name in names {
        world.put(name, "one\n");
    }
    world
        .powershell(r#"Remove-Item -Force $env:USERPROFILE\A.txt, "$env:UserProfile\My Notes\*.TXT", $env:TEMP/c.txt"#)
        .removed();
    assert!(names.iter().all(|name| !world.path(name).exists()));
    succeed(&world, &["restore", "0001"]);
    assert!(names.iter().all(|name| world.text(name) == "one\n"));
}
