//! The rules that stop a call: several forms of each fault, and its innocent look-alikes.

use std::fs;

use serde_json::json;

use crate::world::{Ran, World, code, native};

/// File name, content, old text, new text.
pub type Edit<'a> = (&'a str, &'a str, &'a str, &'a str);

#[track_caller]
pub fn table(rule: &str, faults: &[Edit<'_>], innocent: &[Edit<'_>]) {
    let ask = |(name, content, old, new): &Edit<'_>| {
        let world = World::new();
        world.put(name, content);
        world.edit_call(name, old, new).before()
    };
    let blocks = |edit: &&Edit<'_>| {
        let reply = ask(edit);
        reply.status == 2 && reply.err.contains(&format!("hookguard {rule}: ")) && reply.err.contains("line ")
    };
    let missed: Vec<_> = faults.iter().filter(|edit| !blocks(edit)).map(|edit| (edit.0, edit.3)).collect();
    let alarms: Vec<_> =
        innocent.iter().filter(|edit| !ask(edit).out.is_empty()).map(|edit| (edit.0, edit.3)).collect();
    assert!(missed.is_empty() && alarms.is_empty(), "missed: {missed:?}\nfalse alarms: {alarms:?}");
}

#[test]
fn fused_words() {
    table(
        "fused-words",
        &[
            ("a.js", "const total = 1;\n", "const ", "let"),
            ("a.py", "if not ready:\n", "if not ", "if"),
            ("a.c", "static\tint x;\n", "static\t", "extern"),
            ("a.sh", "echo $HOME\n", "echo ", "printf"),
            ("a.md", "hello big world\n", " big", "wide"),
            ("a.md", "très bien été\n", " bien ", ""),
            ("Dockerfile", "ADD . /app\n", "ADD ", "COPY"),
            ("Dockerfile.dev", "COPY src /app\n", "COPY src ", "COPY ."),
            ("a.yml", "name: foo\n", "name: ", "title:"),
            ("a.yml", "name: 書斎\n", "name: ", "title:"),
            ("a.yml", "name:\n  foo\n", "name:\n  ", "name:"),
            ("a.sh", "python ./run.py\n", "python ", "python3"),
            ("a.sh", "echo \"hi\"\n", "echo ", "printf"),
            ("a.sh", "[ -f a ]\n", "-f a ", "-d \"b\""),
            ("a.sh", "ls -l .\n", " -l ", ""),
            ("a.sh", "ls -l\n", " -l", "-a"),
            ("run", "#!/usr/bin/env bash\nsource ~/.env\n", "source ", "."),
            ("Makefile", "a:\n\trm *.o\n", "rm ", "rm -f"),
            ("a.md", "# 題名\n", "# ", "##"),
            ("a.md", "* item\n", "* ", "-"),
            ("a.txt", "Stop. Go on.\n", "Stop. ", "Wait."),
            ("a.json", "{\"go\": \"node ./a.js\"}\n", "node ", "bun"),
            ("a.js", "log(\"Error: \" + e);\n", "Error: ", "Failed:"),
            ("a.c", "int  x;\n", "  ", ""),
            ("a.c", "int\tx;\n", "int\t", "int"),
        ],
        &[
            ("a.js", "const total = 1;\n", "const", "let"),
            ("a.js", "x = 1;\n", "x = ", "y ="),
            ("a.js", "const [a] = b;\n", "const ", "let"),
            ("a.md", "hello big world\n", "big ", "wide "),
            ("a.md", "hello big world\n", "big ", ""),
            ("a.txt", "第一 章\n", "第一 ", "第二"),
            ("a.py", "getname()\n", "get", "set"),
            ("a.py", "x = get value\n", "get ", "get_"),
            ("a.py", "x = get value\n", " value", "_value"),
            ("a.py", "x = a - b\n", " - ", "-"),
            ("a.js", "f(\"a\", [b]);\n", "\"a\", ", "\"c\","),
            ("a.md", "the web site\n", "web ", "web"),
            ("a.md", "a well known fact\n", "well ", "little-"),
            ("a.md", "これは API を使う\n", "API ", "SDK"),
            ("a.md", "Hello , you\n", "Hello ", "Hi"),
            ("a.md", "It ends .\n", "ends ", "stops"),
            ("a.md", "a \"big world\"\n", "big ", ""),
            ("a.sh", "X = 1\n", "X = ", "Y="),
            ("a.sh", "run --name x\n", "--name ", "--title="),
            ("a.sh", "cd app\n", "cd ", "cd src/"),
            ("a.sh", "if a ; then\n", "if a ", "if b"),
            ("a.sh", "echo a  \nls\n", "a  ", "b"),
            ("a.sh", "echo a b\n", "a ", "c \\\n"),
            ("a.yml", "a: [ b]\n", "[ ", "["),
        ],
    );
}

#[test]
fn joined_lines() {
    table(
        "joined-lines",
        &[
            ("a.py", "x = 1  # note\ny = 2\n", "  # note", ""),
            ("a.js", "f(); // why\r\ng();\r\n", " // why", ""),
            ("a.txt", "a\nb\nc\n", "\nb", ""),
            ("a.txt", "a\nb\nc\n", "b\n", "x"),
            ("a.py", "def f():\n    a()\n    b()\n", "a()", ""),
            ("a.py", "a = 1\nb = 2\n", "\nb = 2", "b = 3"),
        ],
        &[
            ("a.txt", "a\nb\nc\n", "b", ""),
            ("a.txt", "a\nb\nc\n", "b\n", ""),
            ("a.py", "x = 1  # note\n", "  # note", ""),
            ("a.py", "x = 1  # note\n\ny = 2\n", "  # note", ""),
            ("a.py", "f(a,\n  b)\n", "a,\n  b", "a, b"),
            ("a.py", "f(a, b)\ng()\n", ", b", ""),
            ("a.ts", "type A =\n  | 1\n  | 2;\n", "\n  | 2;", ";"),
            ("a.js", "p\n  .then(a)\n", "\n  .then(a)", ".then(b)"),
        ],
    );
}

#[test]
fn curled_quotes() {
    table(
        "curled-quotes",
        &[
            ("a.js", "// the “slow” path\nlet m = 1;\n", "\"slow\" path\nlet m = 1", "\"slow\" path\nlet m = \"x\""),
            ("a.py", "# it’s here\nx = 1\n", "it's here\nx = 1", "it's here\nx = 'a'"),
            ("a.json", "{\"a\": \"say “hi”\"}\n", "\"say \"hi\"\"", "\"say \"yo\"\""),
            ("a.md", "“Run”:\n```\nls\n```\n", "\"Run\":\n```\nls", "\"Run\":\n```\nls \"a\""),
            ("a.py", "x = 1\n", "1", "“one”"),
            ("a.py", "x = 1\n", "1", "”one”"),
            ("a.py", "f(1, 2)\n", "2", "“two”"),
            ("a.js", "/* Doc. */\nx\n", "x", "import x from “y”;"),
            ("a.json", "{\n  1\n}\n", "1", "“name”: “x”"),
            ("a.html", "x\n", "x", "<a href=“x”>y</a>"),
        ],
        &[
            ("a.tsx", "x = <p>She said “hi”.</p>;\n", "said \"hi\"", "said \"hi\" and \"bye\""),
            ("a.md", "She said “hi”.\n", "said \"hi\"", "said \"hi\" and \"bye\""),
            ("a.js", "// the “slow” path\n", "\"slow\"", "\"very\" \"slow\""),
            ("a.js", "m = \"it’s ok\";\n", "it's ok", "it's fine, isn't it"),
            ("a.js", "m = 'say “hi”';\n", "say \"hi\"", "say \"bye\""),
            ("a.js", "// the “slow” path\nm = 1;\n", "“slow” path\nm = 1", "“slow” path\nm = \"x\""),
            ("a.js", "m = 1;\n", "1", "'a “quoted” word'"),
            ("a.py", "x\n", "x", "\"\"\"Doc.\n\nmode = “slow” means later\n\"\"\""),
            ("a.ts", "x\n", "x", "const help = `\n  mode = “slow”\n`;"),
            ("a.c", "x\n", "x", "/*\n  call f(“x”) first\n*/"),
            ("a.vb", "x\n", "x", "'mode = “slow”"),
            ("a.html", "x\n", "x", "<p>\n  E = “energy”\n</p>"),
            ("a.yml", "x\n", "x", "help: |\n  Set mode = “slow” here"),
        ],
    );
}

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

#[test]
fn bytes_that_are_not_utf8_stay_blocked() {
    for bytes in [&b"limit = 1\n# \x8f\x91\x8d\xd6\n"[..], b"limit = 1\ncaf\xe9\n", b"\xfe\xff\0l\0i"] {
        let world = World::new();
        world.put("a.ini", bytes);
        for _ in 0..2 {
            world.edit_call("a.ini", "limit = 1", "limit = 2").before().alarm("encoding", 2);
            world.write_call("a.ini", "limit = 2\n").before().alarm("encoding", 2);
        }
    }
    for (bytes, old) in
        [("x 書斎\n".as_bytes(), "x"), (b"\xff\xfex\0\n\0", "x"), (b"\xef\xbb\xbfx\n", "x"), (b"a\xff\n", "a\u{fffd}")]
    {
        let world = World::new();
        world.put("a.ini", bytes);
        world.edit_call("a.ini", old, "y").before().silent();
    }
}

fn overwrite(prepare: impl FnOnce(&mut World)) -> Ran {
    let mut world = World::new();
    world.put("a.py", code(40));
    prepare(&mut world);
    world.write_call("a.py", "print(1)\n").before()
}

fn page(world: &World, start: usize, lines: usize) {
    let call = world.call("Read", json!({ "file_path": world.path("a.py") }));
    call.after(json!({ "file": { "startLine": start, "numLines": lines, "totalLines": 121 } })).silent();
}

fn transcribe(world: &World, record: serde_json::Value) {
    fs::write(world.root.join("transcript.jsonl"), format!("\u{feff}{record}\r\n\r\n")).unwrap();
}

#[test]
fn overwriting_what_this_agent_has_not_seen() {
    let unseen: [fn(&mut World); 9] = [
        |_| {},
        |world| page(world, 1, 60),
        |world| drop(world.bash("cat a.py | grep -n def")),
        |world| drop(world.bash("head -5 a.py")),
        |world| drop(world.bash("cat a.py | wc -l")),
        |world| {
            world.read("a.py");
            world.agent = Some("other".into());
        },
        |world| {
            world.bash("cat a.py");
            world.put("a.py", code(80));
        },
        |world| {
            let call = world.call("Bash", json!({ "command": "cat a.py" }));
            call.before();
            call.after(json!({ "stdout": code(40), "persistedOutputPath": "/somewhere" }));
        },
        |world| transcribe(world, json!({ "type": "user", "toolUseResult": { "originalFile": code(40) } })),
    ];
    unseen.into_iter().for_each(|prepare| overwrite(prepare).alarm("unread-overwrite", 2));
    let seen: [fn(&mut World); 12] = [
        |world| world.read("a.py"),
        |world| [1, 61].into_iter().for_each(|start| page(world, start, 60)),
        |world| drop(world.bash("cat -n a.py")),
        |world| drop(world.bash("cat a.py | grep -n ''")),
        |world| drop(world.bash("cat a.py | grep -n -A2 def")),
        |world| {
            let output: String = code(40).lines().zip(1..).map(|(line, n)| format!("a.py:{n}:{line}\n")).collect();
            transcribe(
                world,
                json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "content": output }] } }),
            );
        },
        |world| drop(world.bash("cat a.py; sed -i s/value/v/g a.py").told() + &world.bash("cat a.py").told()),
        |world| {
            world.read("a.py");
            world.bash("sed -i s/value/v/g a.py");
        },
        |world| {
            fs::remove_file(world.path("a.py")).unwrap();
            world.write("a.py", &code(40));
        },
        |world| drop(world.bash(&format!("cat > a.py <<'EOF'\n{}EOF", code(50)))),
        |world| transcribe(world, json!({ "attachment": { "content": { "file": { "content": code(40) } } } })),
        |world| drop(world.put("a.py", "small = True\n")),
    ];
    seen.into_iter().for_each(|prepare| overwrite(prepare).silent());
}

#[test]
fn editing_another_checkout_from_a_worktree() {
    let world = World::new();
    for tree in ["one", "two"] {
        world.put(&format!("main/.git/worktrees/{tree}/commondir"), "../..\n");
        world.put(
            &format!("main/trees/{tree}/.git"),
            format!("gitdir: {}\n", world.path(&format!("main/.git/worktrees/{tree}")).display()),
        );
    }
    world.put("main/.git/HEAD", "");
    world.put("elsewhere/.git/HEAD", "");
    let write = |cwd: &str, name: &str| {
        let mut payload = world.write_call(name, "x\n").payload("PreToolUse", json!({}));
        payload["cwd"] = json!(world.path(cwd));
        world.hook(&payload)
    };
    for (cwd, name) in [
        ("main/trees/one", "main/src/a.rs"),
        ("main/trees/one/src", "main/b.rs"),
        ("main/trees/one", "main/trees/two/a.rs"),
    ] {
        let reply = write(cwd, name);
        reply.alarm("wrong-worktree", 2);
        assert!(reply.err.contains("Read ") && reply.err.contains(&native("main/trees/one/")), "{reply:?}");
    }
    for (cwd, name) in [
        ("main/trees/one", "main/trees/one/a.rs"),
        ("main", "main/trees/one/a.rs"),
        ("main/trees/one", "elsewhere/a.rs"),
        ("main/trees/one", "main/.claude/plan.md"),
    ] {
        write(cwd, name).silent();
    }
}

#[test]
fn the_same_call_repeated_goes_through_and_is_logged() {
    let world = World::new();
    world.put("a.js", "const x = 1;\n");
    world.edit_call("a.js", "const ", "let").before().alarm("fused-words", 2);
    world.edit_call("a.js", "const ", "var").before().alarm("fused-words", 2);
    world.edit("a.js", "const ", "let").silent();
    assert_eq!(world.verdicts(), ["blocked", "blocked", "verified"]);
    assert_eq!(world.records()[2]["overridden"], json!(["fused-words"]));
}

#[test]
fn a_block_that_cannot_be_stored_only_warns() {
    let world = World::new();
    world.block_state();
    world.put("a.js", "const x = 1;\n");
    world.edit_call("a.js", "const ", "let").before().alarm("fused-words", 0);
    world.put("a.ini", b"x \xe9\n");
    world.edit_call("a.ini", "x", "y").before().alarm("encoding", 2);
}
