//! Edits that the client would apply otherwise than meant: a lost blank or line break, and curled quotes.

use super::table;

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
