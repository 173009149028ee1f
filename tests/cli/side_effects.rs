//! Warnings and receipts after a change that landed.

use serde_json::json;

use crate::world::{Ran, World, code};

fn rewrite(before: impl AsRef<[u8]>, content: &str) -> Ran {
    let world = World::new();
    world.put("a.txt", before);
    world.read("a.txt");
    world.write("a.txt", content)
}

fn replace_all(before: &str, old: &str, new: &str) -> Ran {
    let world = World::new();
    let call = world.call(
        "Edit",
        json!({ "file_path": world.put("a.txt", before), "old_string": old, "new_string": new, "replace_all": true }),
    );
    call.before().silent();
    world.put("a.txt", before.replace(old, new));
    call.after(json!({}))
}

#[track_caller]
fn receipt(reply: &Ran) -> String {
    reply.calm();
    reply.told().split_once("a.txt: ").map_or_else(String::new, |(_, text)| text.to_owned())
}

#[test]
fn line_endings() {
    for (before, after) in [("a\r\nb\r\n", "a\nc\n"), ("a\nb\n", "a\r\nc\r\n"), ("a\r\nb\r\nc\r\nd\n", "a\nb\nc\ne\n")]
    {
        rewrite(before, after).alarm("line-endings", 0);
    }
    for (before, after) in [
        ("a\r\nb\r\n", "a\nb\n"),
        ("a\r\nb\r\n", "a\r\nc\r\n"),
        ("a\nb\r\n", "a\nc\n"),
        ("#!/bin/sh\r\na\r\n", "#!/bin/sh\nb\n"),
        ("a", "b\r\n"),
    ] {
        rewrite(before, after).calm();
    }
}

#[test]
fn bom() {
    for before in [&b"\xef\xbb\xbfid\n"[..], b"\xef\xbb\xbf\n", b"\xff\xfei\0\n\0"] {
        rewrite(before, "id\n1\n").alarm("bom", 0);
    }
    for (before, after) in [("\u{feff}id\n", "\u{feff}id\n1\n"), ("\u{feff}id\n", "id\n"), ("id\n", "\u{feff}id\n1\n")]
    {
        rewrite(before, after).calm();
    }
}

#[test]
#[cfg(unix)]
fn hard_links_and_the_executable_bit() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    // Links, mode before, whether the writer replaces the file, mode after.
    let rows = [
        (1, 0o644, true, 0o644, Some("hard-link")),
        (3, 0o755, true, 0o755, Some("hard-link")),
        (0, 0o755, true, 0o644, Some("executable-bit")),
        (0, 0o700, false, 0o600, Some("executable-bit")),
        (1, 0o644, false, 0o644, None),
        (0, 0o755, true, 0o755, None),
        (0, 0o644, true, 0o755, None),
    ];
    for (links, before, replaces, after, rule) in rows {
        let world = World::new();
        let path = world.put("run", "one\n");
        fs::set_permissions(&path, fs::Permissions::from_mode(before)).unwrap();
        (0..links).for_each(|n| fs::hard_link(&path, world.path(&format!("link{n}"))).unwrap());
        let call = world.edit_call("run", "one", "uno");
        call.before().silent();
        if replaces {
            fs::remove_file(&path).unwrap();
        }
        fs::set_permissions(world.put("run", "uno\n"), fs::Permissions::from_mode(after)).unwrap();
        let reply = call.after(json!({}));
        rule.map_or_else(|| reply.silent(), |rule| reply.alarm(rule, 0));
    }
}

#[test]
fn broken_words() {
    for (text, old, new) in [
        ("id\nwidth\n", "id", "key"),
        ("id\nidle\n", "id", "key"),
        ("ID\nWIDTH\n", "ID", "KEY"),
        ("cat\nconcat\n", "cat", "dog"),
        ("port\nimport\n", "port", "socket"),
        ("state\nstatement\n", "state", "stage"),
        ("point\nappointment\n", "point", "pivot"),
        ("count\naccount\n", "count", "client"),
        ("userId\nuserIdle\n", "userId", "userKey"),
        ("10\n2010\n", "10", "20"),
    ] {
        let reply = replace_all(text, old, new);
        reply.alarm("broken-words", 0);
        assert!(reply.shown().contains("at line 2 "), "{reply:?}");
    }
    let renames = [
        ("Load TestLoad LoadAll", "Load", "Fetch"),
        ("id user_id id2", "id", "key"),
        ("user users", "user", "account"),
        ("load reload loading", "load", "fetch"),
        ("URL URLParser baseURL", "URL", "URI"),
        ("colour colourful", "colour", "color"),
        ("center centerline", "center", "centre"),
        ("organise organisers", "organise", "organize"),
        ("seperate seperately", "seperate", "separate"),
        ("enviroment enviromental", "enviroment", "environment"),
        ("initRepo initRepository", "initRepo", "initTestRepo"),
        ("2025 20250101", "2025", "2026"),
        ("10 10px", "10", "20"),
        ("name \\nname", "name", "title"),
        ("私室 私室内", "私室", "書斎"),
    ];
    renames.into_iter().for_each(|(text, old, new)| replace_all(text, old, new).calm());
}

#[test]
fn a_replace_all_that_hits_what_was_already_right() {
    for (text, old, new) in [
        ("ユーザを追加。\nユーザーを削除。\n", "ユーザ", "ユーザー"),
        ("compute()\ncompute_v2()\n", "compute", "compute_v2"),
        ("load()\nawait load()\n", "load()", "await load()"),
        ("name\n\"name\"\n", "name", "\"name\""),
        ("x\nnp.array\n", "array", "np.array"),
    ] {
        let reply = replace_all(text, old, new);
        reply.alarm("broken-words", 0);
        assert!(reply.shown().contains("doubled a part of it, at line 2 "), "{reply:?}");
    }
    for (text, old, new) in [
        ("compute()\ncompute()\n", "compute", "compute_v2"),
        ("a\n  b\n    c\n", "  ", "    "),
        ("a\\b\nc\\\\d\n", "\\", "\\\\"),
        ("name\nname\"\n", "name", "\"name\""),
    ] {
        replace_all(text, old, new).calm();
    }
}

#[test]
fn what_windows_powershell_does_to_an_encoding() {
    let wide: Vec<u8> = "\u{feff}a\nb\nd\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, said) in [(&wide[..], "has become UTF-16"), (b"\xef\xbb\xbfa\nb\nd\n", "gained a UTF-8")] {
        let world = World::new();
        world.put("a.txt", "a\nb\nc\n");
        let call = world.call("Bash", json!({ "command": "sed -i s/c/d/ a.txt" }));
        call.before().silent();
        world.put("a.txt", bytes);
        let reply = call.after(json!({ "stdout": "", "stderr": "" }));
        reply.alarm("bom", 0);
        assert!(reply.shown().contains(said), "{reply:?}");
    }
}

#[test]
fn asking_powershell_for_utf8_is_not_asking_for_a_bom() {
    for (encoding, is_told) in [("utf8", true), ("utf8BOM", false)] {
        let world = World::new();
        world.put("a.txt", "a\r\nb\r\nc\r\n");
        let command = format!("(Get-Content a.txt) -replace 'c', 'd' | Set-Content a.txt -Encoding {encoding}");
        let call = world.call("PowerShell", json!({ "command": command }));
        call.before().silent();
        world.put("a.txt", "\u{feff}a\r\nb\r\nd\r\n");
        assert_eq!(call.after(json!({})).shown().contains("hookguard bom: "), is_told, "{encoding}");
    }
}

#[test]
fn a_replace_all_names_the_lines_that_it_changed() {
    assert_eq!(
        receipt(&replace_all("私室\n雨\n私室と私室\n私室\n", "私室", "書斎")),
        "changed lines 1, 3-4 (4 replacements)"
    );
    assert_eq!(receipt(&replace_all("a\nx\na\n", "a", "b\nc")), "changed lines 1-2, 4-5 (2 replacements)");
    assert_eq!(receipt(&replace_all("a\nx\n", "a", "b")), "");
    let long = receipt(&replace_all(&"a\nx\n".repeat(5000), "a", "b"));
    assert!(long.ends_with("21, 23 and 4988 more up to line 9999 (5000 replacements)"), "{long}");
}

#[test]
fn a_write_that_keeps_much_names_the_lines_that_it_changed() {
    let before = code(30);
    assert_eq!(
        receipt(&rewrite(&before, &before.replace("+ 1\n", "- 1\n").replace("+ 20\n", "\n    + 21\n"))),
        "changed lines 5, 62-63"
    );
    let shorter = before.replace("    return value + 3\n", "");
    assert_eq!(
        receipt(&rewrite(&before, &shorter.replace("+ 1\n", "- 1\n"))),
        "changed line 5; removed 1 line after line 10"
    );
    assert_eq!(receipt(&rewrite(&before, &shorter)), "", "one place is the place that was meant");
    assert_eq!(receipt(&rewrite(&before, &before)), "");
    assert_eq!(receipt(&rewrite(&before, "something else\n")), "");
    World::new().write("new.txt", &before).silent();
}
