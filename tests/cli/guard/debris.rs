//! Text that belongs in no file: stray bytes, conflict markers, masks, the call's own tags, and Read's line numbers.

use serde_json::json;

use super::table;
use crate::world::World;

#[test]
fn nul_bytes_and_replacement_characters() {
    for (rule, bad) in [("nul-bytes", "\0"), ("replacement-char", "\u{fffd}")] {
        let (has, moved, more) = (format!("a{bad}\nb\n"), format!("c{bad}"), format!("b{bad}{bad}"));
        let old = format!("a{bad}");
        table(
            rule,
            &[("a.js", "s = '';\n", "''", bad), ("a.md", "a\n", "a", &moved), ("a.txt", &has, "b", &more)],
            &[
                ("a.txt", &has, "b", "c"),
                ("a.txt", &has, &old, &moved),
                ("a.txt", &has, &old, "a"),
                ("a.js", "x\n", "x", "'\\0\\ufffd'"),
            ],
        );
    }
}

#[test]
fn a_lone_surrogate_would_become_a_replacement_character() {
    let world = World::new();
    let payload =
        world.write_call("a.txt", "HALF").payload("PreToolUse", json!({})).to_string().replace("HALF", "\\ud83d");
    world.hook_bytes(payload.as_bytes()).alarm("replacement-char", 2);
}

#[test]
fn conflict_markers() {
    let clash = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";
    table(
        "conflict-markers",
        &[
            ("a.py", "x\n", "x\n", clash),
            ("a.md", "x\n", "x\n", clash),
            ("a.py", "\"\"\"Doc.\"\"\"\nx\n", "x\n", clash),
            ("a.py", "x\n", "x", "x\n>>>>>>> 1a2b3c4 (fix)"),
        ],
        &[
            ("a.rst", "x\n", "x", "Title\n======="),
            ("a.rst", "x\n", "x", "Options\n>>>>>>>"),
            ("a.md", "x\n", "x", &format!("```\n{clash}```")),
            ("a.py", clash, "a\n==", "c\n=="),
            ("a.py", &clash.repeat(2), clash, "a\n"),
            ("a.py", "x\n", "x", "print('<<<<<<< HEAD')\n>>>>>>>>>>>> banner"),
            ("a.py", "x\n", "x", &format!("SAMPLE = \"\"\"\n{clash}\"\"\"")),
            ("a.go", "x\n", "x", &format!("const sample = `\n{clash}`")),
            ("a.rs", "x\n", "x", &format!("let sample = r#\"\n{clash}\"#;")),
        ],
    );
}

#[test]
fn a_conflict_may_be_resolved_in_several_edits() {
    let orders: [&[(&str, &str)]; 3] = [
        &[("<<<<<<< HEAD\na = 1\n=======\n", ""), (">>>>>>> topic\n", "")],
        &[("=======\na = 2\n>>>>>>> topic\n", ""), ("<<<<<<< HEAD\na = 1", "a = 3")],
        &[("<<<<<<< HEAD\n", ""), ("=======\n", ""), ("a = 2\n>>>>>>> topic", "b = 2")],
    ];
    for edits in orders {
        let world = World::new();
        world.put("a.py", "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\nrun(a)\n");
        for (old, new) in edits {
            world.edit("a.py", old, new).silent();
        }
    }
}

#[test]
fn masked_values() {
    let json = "{\"key\":\"dummy-123\",\"port\":1}\n";
    table(
        "masked-value",
        &[
            ("app.json", json, json, "{\n  \"key\": \"***REDACTED***\",\n  \"port\": 2\n}\n"),
            (".env", "TOKEN=dummy123\n", "dummy123", "********"),
            (".env.local", "URL=postgres://me:dummy@db/app\n", "dummy", "***"),
            ("a.yml", "auth: Bearer dummy123\n", "dummy123", "[redacted]"),
            ("a.toml", "key = \"sk-dummy-123456\"\n", "dummy-123456", "du...3456"),
            ("a.xml", "<password>dummy</password>\n", "dummy", "••••••"),
            (".npmrc", "_authToken=npm_dummy\n", "dummy", "xxxxxxxx"),
            ("credentials", "[default]\nsecret = dummy\n", "dummy", "<hidden>"),
            ("settings.py", "SECRET_KEY = 'dummy'\n", "dummy", "REDACTED"),
            ("server.pem", "-----BEGIN-----\nZHVtbXk\n-----END-----\n", "ZHVtbXk", "[REDACTED]"),
        ],
        &[
            (".env.example", "TOKEN=dummy123\n", "dummy123", "********"),
            ("fixtures/a.json", json, "dummy-123", "REDACTED"),
            (".env", "TOKEN=\n", "TOKEN=", "TOKEN=***"),
            (".env", "TOKEN=dummy123\n", "dummy123", "dummy123\nOTHER=***"),
            (".env", "TOKEN=dummy123\n", "dummy123", "${TOKEN} # was ***"),
            (".env", "TOKEN=***\nPORT=100\n", "***\nPORT=100", "[REDACTED]\nPORT=200"),
            ("a.yml", "log_mask: secret\n", "secret", "'***'"),
            ("a.yml", "cron: '100 * * *'\nglob: src\n", "src", "'**/*'"),
            ("a.json", "{\"label\": \"Wait\"}\n", "Wait", "Loading..."),
            ("a.json", "{\"overflow\": \"auto\"}\n", "auto", "hidden"),
            ("a.ini", "[shown]\n", "shown", "hidden"),
            ("config.c", "int a;\n", "int a;", "/*\n********/"),
            ("log.py", "text = secret\n", "secret", "'***REDACTED***'"),
            ("a.md", "TOKEN=dummy123\n", "dummy123", "***"),
        ],
    );
}

#[test]
fn the_closing_tags_of_the_call() {
    let close = |name: &str| format!("</{name}>");
    let [content, invoke, parameter] = ["content", "invoke", "parameter"].map(close);
    table(
        "tool-tags",
        &[
            ("a.md", "", "", &format!("# Plan\nStep one.\n{content}\n{invoke}\n")),
            ("a.py", "", "", &format!("run()\n{parameter}\n{invoke}\n{}", close("function_calls"))),
            ("a.json", "", "", &format!("{{}}{content}")),
            ("a.md", "", "", &format!("Text.\n{content}\n<parameter name=\"file_path\">a.md")),
            ("a.xml", "", "", &format!("<content>\nHello\n{content}\n{}\n", close("ns:invoke"))),
            ("a.js", "f();\ng();\n", "f();", &format!("h();{}", close("new_string"))),
        ],
        &[
            ("a.xml", "", "", &format!("<content type=\"text\">\nHello\n{content}\n")),
            ("a.xml", "<invoke\n  id=\"1\">\nx\n", "x", &invoke),
            ("a.md", "", "", &format!("A call ends with {invoke}\n")),
            ("a.md", "", "", &format!("```\n{invoke}\n```\n")),
            ("a.py", "", "", &format!("END = \"\"\"\n{invoke}\n\"\"\"\n")),
            ("a.html", "", "", "</main>\n</body>\n"),
            ("a.md", &format!("One.\n{invoke}\n"), "One", "Two"),
        ],
    );
}

#[test]
fn line_numbers() {
    table(
        "line-numbers",
        &[
            ("a.py", "a\nb\n", "a\nb", "1\ta\n2\tb"),
            ("a.py", "x\n", "x", "    41→def f():\n    42→    pass\n    43→"),
            ("a.md", "x\n", "x", "7\t# Title\n8\t\n9\ttext"),
            ("a.txt", "x\n", "x", "     1\tone\n     2\ttwo\n     3\tthree"),
            ("a.go", "a\nb\n", "b", "2\tc"),
            ("a.py", "x\n", "x", "41\tdef f():\n42\t    return 1\n43\t"),
            ("a.sql", "x\n", "x", "1\tSELECT a\n2\tFROM b"),
            ("a.go", "x\n", "x", "8\tfunc f() {\n9\t\tg()\n10\t}"),
        ],
        &[
            ("a.tsv", "x\n", "x", "1\tAda\n2\tBo\n3\tCy"),
            ("a.sql", "x\n", "x", "1\tAda\t3\n2\tBo\t4\n3\tCy\t5"),
            ("a.md", "x\n", "x", "1. one\n2. two\n3. three"),
            ("a.md", "x\n", "x", "```\n1\ta\n2\tb\n3\tc\n```"),
            ("a.dat2", "1\ta\nx\n", "x", "2\tb\n3\tc\n4\td"),
            ("seed.sql", "", "", "COPY t (id, name) FROM stdin;\n1\tapple\n2\tpear\n3\tfig\n\\.\n"),
            ("a.py", "", "", "DATA = \"\"\"\n1\tapple (red)\n2\tpear\n3\tfig\n\"\"\"\n"),
            ("a.yml", "", "", "rows: |\n  1\tapple\n  2\tpear\n  3\tfig\n"),
            ("a.md", "", "", "1→2 ok\n2→3 ok\n3→4 fails\n"),
            ("a.tsv", "Ada\nBo\n", "Ada\nBo", "1\tAda\n2\tBo"),
        ],
    );
}
