//! The rows are what Codex 0.177.4 did. `tests/client` compares seeded patches with the real client.

use super::*;
use crate::model::change::Surprise;

fn updated(before: &str, hunks: &str) -> Option<(String, Vec<Surprise>)> {
    let (before, change) = (Text::of(before), Change::Patch(hunks.into()));
    apply(&before, &change).map(|expected| (expected.text().to_owned(), expected.surprises))
}

#[test]
fn a_patch_is_read_as_one_section_for_each_file() {
    let add = |path, content: &str| Section { path, operation: Operation::Add(content.into()) };
    let delete = |path| Section { path, operation: Operation::Delete };
    let update = |path, hunks, destination| Section { path, operation: Operation::Update { hunks, destination } };
    let rows = [
        ("*** Add File: a b\n+x\n+\n+*** Delete File: c\n", vec![add("a b", "x\n\n*** Delete File: c\n")]),
        ("*** Add File: a\n*** Delete File: b\n", vec![add("a", ""), delete("b")]),
        ("*** Add File: a\r\n+x\r\n", vec![add("a", "x\n")]),
        ("  *** Update File: a  \n-x\n *** Add File: b\n", vec![update("a", "-x\n *** Add File: b\n", None)]),
        ("*** Update File: a\n*** Move to: b\n@@\n x\n", vec![update("a", "@@\n x\n", Some("b"))]),
        ("*** Update File: a\n *** Move to: b\n", vec![update("a", " *** Move to: b\n", None)]),
        ("*** Update File: a\n+*** End Patch\n", vec![update("a", "+*** End Patch\n", None)]),
        ("*** Environment ID: local\n*** Delete File: a\n", vec![delete("a")]),
    ];
    for (body, sections) in rows {
        let bare = format!("*** Begin Patch\n{body}*** End Patch");
        let wrapped = format!("<<'EOF'\n*** Begin Patch \n{body}  *** End Patch\nEOF\n");
        assert_eq!(parse(&bare).as_ref(), Some(&sections), "{body}");
        assert_eq!(parse(&wrapped).as_ref(), Some(&sections), "{body}");
    }
    for text in ["", "*** Begin Patch\n*** End Patch", "*** Begin Patch\n*** Delete File: a\n", "--- a\n+++ b\n"] {
        assert_eq!(parse(text), None, "{text}");
    }
}

#[test]
fn hunks_are_applied_as_codex_applies_them() {
    let rows = [
        ("a\nb\n", "@@\n-a\n+x\n", Some("x\nb\n")),
        ("a\nb", "-a\r\n+x\r\n", Some("x\nb\n")),
        ("a\nb\n", "-a\n-b\n", Some("")),
        ("", "@@\n+x\n", Some("x\n")),
        ("a\n\n", "@@\n+x\n", Some("a\n\nx\n")),
        ("a\nb\na\n", "@@ b\n-a\n+x\n", Some("a\nb\nx\n")),
        ("a\nb\na\n", "@@\n-a\n+x\n*** End of File\n", Some("a\nb\nx\n")),
        ("a\nb\n", "@@\n-a\n+x\n*** End of File\n", None),
        ("a\nb\n", "@@\n-b\n+x\n\n", Some("a\nx\n")),
        ("a\nb\n", "@@\n-b\n+x\n@@\n-a\n+y\n", None),
        ("a\nb\n", "@@\n+x\n@@\n-a\n+y\n", Some("y\nb\nx\n")),
        ("a\n", "@@\n+x\n@@\n a\n+y\n", Some("a\nx\ny\n")),
        ("a\nb\n", "@@ -1,2 +1,2 @@\n-a\n", None),
        ("a\n", "@@\nb\n", None),
        ("a\n", "", None),
        // The closest match counts, and context stays as the file has it.
        ("  a\na \n", "-a\n+x\n", Some("  a\nx\n")),
        ("  a \nb\n", " a\n-b\n+x\n", Some("  a \nx\n")),
        ("a – “b”\n", "-a - \"b\"\n+x\n", Some("x\n")),
        ("a\r\nb\r\n", " a\n+x\n", Some("a\nx\nb\n")),
        ("a\rb\r", "-b\n+x\n", Some("a\rx\r")),
        ("\u{feff}a\nb\n", "-a\n+x\n", None),
        ("\u{feff}a\na\n", "-a\n+x\n", Some("a\nx\n")),
        ("\u{feff}a\nb\n", " \u{feff}a\n-b\n+x\n", Some("a\nx\n")),
    ];
    for (before, hunks, after) in rows {
        assert_eq!(updated(before, hunks).map(|(text, _)| text).as_deref(), after, "{before:?} {hunks:?}");
    }
}

#[test]
fn a_hunk_surprises_only_where_its_text_does_not_say_what_happens() {
    let twice = "def f():\n    return 1\ndef g():\n    return 1\n";
    let rows = [
        (twice, "-    return 1\n+    x = 2\n+    return x\n", vec![Surprise::FirstMatch { line: 2, other: 5 }]),
        (twice, "@@ def f():\n-    return 1\n+    return 2\n", vec![]),
        (twice, " def f():\n-    return 1\n+    return 2\n", vec![]),
        (twice, "-    return 1\n+    return 2\n@@\n-    return 1\n+    return 3\n", vec![]),
        (twice, "     return 1\n", vec![]),
        (twice, "@@ def f():\n+    log()\n", vec![Surprise::AtEnd { line: 5 }]),
        (twice, "@@\n+main()\n", vec![]),
        ("a\nb\n", "@@ b\n+c\n", vec![]),
        (twice, " def g():\n-return 1\n+return 2\n", vec![Surprise::Misindented { line: 4 }]),
        ("if a:\n\tb\n", "     b\n+    c\n", vec![Surprise::Misindented { line: 3 }]),
        (twice, " def g():\n-return 1\n+    return 2\n", vec![]),
        (twice, " def g():\n-    return 1\n+return 2\n", vec![]),
        ("/**\n * a\n */\n", " * a\n */\n+fn f() {}\n", vec![]),
    ];
    for (before, hunks, surprises) in rows {
        assert_eq!(updated(before, hunks).map(|(_, surprises)| surprises), Some(surprises), "{hunks:?}");
    }
}
