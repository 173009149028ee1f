//! Notes in the place of content, and the honest lines that are worded like them.

use serde_json::json;

use crate::guard::table;
use crate::world::{World, code};

#[test]
fn a_note_in_the_place_of_a_few_lines() {
    let body = "first(1);\nsecond(2);\nthird(3);\n";
    let with = |name, note| (name, body, body, note);
    let notes = [
        "// ... rest of the code unchanged ...\n",
        "# (existing code)\n",
        "/* remaining methods omitted for brevity */\n",
        "<!-- same as before -->\n",
        "-- other columns stay the same\n",
        "; … previous settings …\n",
        "{/* keep existing content */}\n",
        "function f() { /* unchanged */ }\n",
        "// ...\n",
        "// Rest of the file remains unchanged\n",
        "[... rest of file ...]\n",
        "// 以下省略\n",
        "# 残りは変更なし\n",
        "// ...既存のコード...\n",
        "（中略）\n",
    ];
    let innocent = [
        "const { id, ...rest } = props;\n",
        "// The rest of the request is parsed by the caller\nparse();\n",
        "// Leave the input unchanged\nkeep();\n",
        "log('// ... rest unchanged');\n",
        "def f(): ...\n",
        "// Loading...\nload();\n",
        "// 引数は省略可能\nf();\n",
        "// 省略した場合は既定値\nf();\n",
        "return x; // unchanged\n",
    ];
    let mut innocent: Vec<_> = innocent.map(|text| with("a.js", text)).into();
    innocent.push(with("a.md", "```js\n// ... rest unchanged\n```\n"));
    innocent.push(with("a.md", "# Existing code\n"));
    innocent.push(("a.js", body, "third(3);\n", "third(3);\n// ... rest unchanged\n"));
    let mut faults: Vec<_> = notes.map(|note| with("a.js", note)).into();
    faults.push(with("a.md", "*(Remaining sections unchanged)*\n"));
    table("omission", &faults, &innocent);
}

#[test]
fn notes_as_models_word_them() {
    let notes = [
        "# ... (rest of the file remains the same)",
        "# [previous code remains unchanged]",
        "# (all other functions stay exactly the same)",
        "# The rest of the functions are identical to the original",
        "# Rest of the file is unchanged from the original version",
        "# f1 through f19 unchanged",
        "# (f1..f19 are unchanged)",
        "# parse() and renderAll remain the same",
        "# Helper functions unchanged",
        "# Unchanged: parse, render",
        "# ... keep existing code (all other functions)",
        "# ... 18 more functions ...",
        "# ... and so on",
        "# TODO: rest of the code",
        "# rest of the handlers",
        "# <existing code>",
        "# Your existing code goes here",
        "# Other routes...",
        "# No changes below this point",
        "# Validation omitted for brevity",
        "# --- snip ---",
        "...  # rest unchanged",
        "... rest of the handlers",
        "pass  # rest of the implementation unchanged",
        "# 以下、変更なし",
        "# （以下同様）",
        "# 以下略",
        "# 残りの関数は変更ありません",
        "# 他の関数は変更していません",
        "# その他のメソッドはそのまま残す",
        "# 既存の処理",
        "# ここから下は元のコードのまま",
        "# 以下、既存のコードが続く",
        "# ここに既存の実装が入ります",
        "# f1からf19までは変更なし",
    ];
    let elsewhere = [
        ("a.vim", "\" rest unchanged"),
        ("a.vb", "'rest unchanged"),
        ("a.f90", "!rest unchanged"),
        ("a.bat", "@REM rest unchanged"),
        ("a.lua", "--[[ rest unchanged ]]"),
        ("a.hbs", "{{!-- rest unchanged --}}"),
        ("a.tmpl", "{{/* rest unchanged */}}"),
        ("a.cshtml", "@* rest unchanged *@"),
        ("a.jsp", "<%-- rest unchanged --%>"),
        ("a.json", "\"...\": \"rest unchanged\""),
        ("a.js", "..."),
        ("a.rst", ".. rest unchanged"),
        ("a.tex", "% rest unchanged"),
        ("a.md", "<!-- rest unchanged -->"),
        ("a.md", "The rest of the document is unchanged."),
        ("a.md", "> Rest of the document unchanged"),
        ("a.md", "_Everything else stays the same_"),
        ("a.md", "## Usage (unchanged)"),
        ("a.md", "以降のセクションは変更ありません。"),
    ];
    let innocent = [
        ("a.py", "..."),
        ("a.py", "# Other errors are handled by the caller"),
        ("a.py", "# Remaining args are passed as is"),
        ("a.py", "# Long names are shortened for brevity"),
        ("a.py", "# Nothing to do if the file is unchanged"),
        ("a.py", "# Same order as the input"),
        ("a.py", "# Callers rely on the order being\n# the same"),
        ("a.py", "# Fetch more results..."),
        ("a.py", "# 残りはそのまま返す"),
        ("a.py", "'rest unchanged'"),
        ("a.js", "\"rest unchanged\""),
        ("a.js", "// const { id, ...rest } = props;"),
        ("a.rs", "/// // ..."),
        ("a.rs", "///     // ... more tests"),
        ("a.sh", "--unchanged"),
        ("a.md", "Everything else is unchanged."),
        ("a.md", "The rest of the code is unchanged."),
        ("a.md", "The rest of the document describes the API."),
        ("a.md", "[Read more...](more.md)"),
        ("a.md", "- [x] Existing tests unchanged"),
        ("a.md", "- And much more..."),
        ("a.md", "<!-- more -->"),
        ("a.rst", ".. contents::"),
    ];
    let (body, tail) = (code(20), code(20).replacen(&code(1), "", 1));
    let with = |(name, note)| (name, &*body, &*tail, note);
    let faults: Vec<_> = notes.map(|note| ("a.py", note)).into_iter().chain(elsewhere).map(with).collect();
    table("omission", &faults, &innocent.map(with));
}

#[test]
fn a_tools_notice_in_the_place_of_lines() {
    let notices = [
        "[Showing lines 1-27 of 180]",
        "[Showing lines 1-3 of 60. Use offset=4 to continue.]",
        "... [57 lines truncated] ...",
        "... [4,120 characters truncated] ...",
        "    return va…812 tokens truncated…lue",
        "[... omitted 57 of 60 lines ...]",
        "… +57 lines (ctrl+o to expand)",
        "(File has more lines. Use 'offset' parameter to read beyond line 3)",
        "(57 more lines below)",
        "[Output truncated]",
        "<response clipped>",
        "Output too large (52.1KB). Full output saved to: /tmp/a.txt",
        "Warning: truncated output (original token count: 9000)",
        "--More--(5%)",
        "# [Showing lines 1-27 of 180]",
    ];
    let innocent = [
        "print(\"[Showing lines 1-27 of 180]\")",
        "(lines, truncated) = cut(text, 10)",
        "[line for line in lines if len(line) > 80 and truncated]",
        "(total + lines - 1)",
        "<p>Showing lines 1-10 of 20</p>",
        "# Output is cut after 100 lines",
    ];
    let (body, tail) = (code(20), code(20).replacen(&code(1), "", 1));
    let with = |text| ("a.py", &*body, &*tail, text);
    table("omission", &notices.map(with), &innocent.map(with));
    table(
        "omission",
        &[("copy.go", "", "", "package a\n\n... [57 lines truncated] ...\n"), ("a.md", &body, &tail, notices[0])],
        &[
            ("a.md", "", "", "The tool ends a page with:\n\n[Showing lines 1-27 of 180]\n"),
            ("a.md", &body, &tail, "```\n[Showing lines 1-27 of 180]\n```\n"),
            ("a.md", &body, &tail, "[Showing 20 more lines](more.md)\n"),
            ("a.py", "", "", "NOTICE = \"\"\"\n... [57 lines truncated] ...\n\"\"\""),
            ("expected.out", "", "", "one\n[Showing lines 1-1 of 2]\n"),
        ],
    );
}

#[test]
fn a_comment_on_new_code_is_no_note() {
    let comments = [
        "Other errors are handled here",
        "Existing users are left untouched",
        "Keep existing config",
        "Keep the existing content",
        "Everything else stays the same",
        "Same as above",
        "Try other providers...",
        "No change to the schema is needed",
        "Truncated",
        "Unchanged",
        "Existing file",
        "Original order is kept intact",
        "Rest of the logic follows",
        "既存の設定はそのまま",
        "変更なし",
        "デフォルトは省略",
        "他のエラーも同様",
    ];
    let texts = comments.map(|comment| format!("# {comment}\nmerge(load_all())\n"));
    for body in ["a = load()\nb = parse(a)\n", &code(20)] {
        table("omission", &[], &texts.each_ref().map(|text| ("a.py", body, body, &**text)));
    }
}

#[test]
fn dots_that_are_syntax() {
    let lines = [
        "...(existing ?? {})",
        "...(cond ? existing : {})",
        "...(await rest())",
        "...(existing as Props)",
        "...rest // other props",
        "...existing",
        "...unchanged",
        "[...other]",
        ">>> for x in y:\n...     print(x + other)",
        ">>> if x:\n...     existing.code",
    ];
    let body = code(20);
    table("omission", &[], &lines.map(|line| ("a.ts", &*body, &*body, line)));
    let props = "a: 1,\n...rest,\nb: 2,\n";
    table("omission", &[], &[("a.ts", props, props, "// a: 1,\n// ...rest,\n// b: 2,\n")]);
}

#[test]
fn a_plain_note_counts_beside_any_amount_of_new_code() {
    let body = "a = load()\nb = parse(a)\n";
    let texts = ["# ... existing code ...\n", "# Rest of the function unchanged\n\n", "# 以下省略\n\n"];
    let texts = texts.map(|note| note.to_owned() + &code(10));
    table("omission", &texts.each_ref().map(|text| ("a.py", body, body, &**text)), &[]);
}

#[test]
fn a_notebook_cell_is_compared_with_the_one_that_it_replaces() {
    let cells = json!([
        { "cell_type": "code", "id": "long", "source": ["a = load()\n", "b = parse(a)\n"] },
        { "cell_type": "code", "source": code(3) },
        { "cell_type": "code", "id": "short", "source": ["a = 1"] },
        { "cell_type": "markdown", "id": "prose", "source": ["One.\n", "Two.\n"] },
    ]);
    let note = "# ... rest unchanged";
    for (id, mode, source, blocks) in [
        ("long", None, note, true),
        ("cell-1", Some("replace"), note, true),
        ("prose", None, "(rest unchanged)", true),
        ("long", Some("insert"), note, false),
        ("long", None, "c = 3", false),
        ("short", None, note, false),
        ("missing", None, note, false),
        ("prose", None, "# Existing code", false),
    ] {
        let world = World::new();
        let path = world.put("a.ipynb", json!({ "cells": cells }).to_string());
        let mut input = json!({ "notebook_path": path, "cell_id": id, "new_source": source });
        if let Some(mode) = mode {
            input["edit_mode"] = json!(mode);
        }
        let reply = world.call("NotebookEdit", input).before();
        if blocks { reply.alarm("omission", 2) } else { reply.silent() }
    }
}
