use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// A file's name, and two versions of its text.
type Row = (&'static str, &'static str, &'static str);

/// Changes that no formatter makes, in either direction.
const CHANGES: &[Row] = &[
    ("a.py", "go(a, b)\n", "go(b, a)\n"),
    ("a.py", "a()\nb()\n", "b()\na()\n"),
    ("a.py", "a()\nb()\nc()\nd()\n", "b()\nc()\nd()\na()\n"),
    ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
    ("a.py", "t = a + b * c\n", "t = (a + b) * c\n"),
    ("a.py", "t = a - b - c\n", "t = a - (b - c)\n"),
    ("a.py", "t = not a or b\n", "t = not (a or b)\n"),
    ("a.py", "t = now\n", "t = now()\n"),
    ("a.py", "t = (a)\n", "t = (a,)\n"),
    ("a.py", "f(a, b)\n", "f((a, b))\n"),
    ("a.py", "t = ['a' 'b']\n", "t = ['a', 'b']\n"),
    ("a.py", "t = '{x}'\n", "t = f'{x}'\n"),
    ("a.py", "t = a\n", "t = 'a'\n"),
    ("a.py", "t = ','\n", "t = ', '\n"),
    ("a.py", "t = 1\n", "t = 1.0\n"),
    ("a.py", "t = 0.5\n", "t = 0.05\n"),
    ("a.py", "t = 'Open'\n", "t = 'open'\n"),
    ("a.py", "t = a < b\n", "t = a <= b\n"),
    ("a.py", "t = a and b\n", "t = a or b\n"),
    ("a.py", "t = a is None\n", "t = a is not None\n"),
    ("a.py", "run()\n", "# run()\n"),
    ("a.py", "a()\n", "a()\na()\n"),
    ("a.py", "# why\nfirst()\n", "first()\n# why\n"),
    ("a.py", "a()\n", "a()  # why\n"),
    ("a.py", "import a\nf(a, b)\n", "import a\nimport b\nf(a, b)\n"),
    ("a.py", "from a import f\nf()\n", "from b import f\nf()\n"),
    ("a.js", "f(userid);\n", "f(userId);\n"),
    ("a.js", "f('${a}');\n", "f(`${a}`);\n"),
    ("a.js", "f(a & b === c);\n", "f((a & b) === c);\n"),
    ("a.js", "f(await a.b);\n", "f((await a).b);\n"),
    ("a.js", "if (a) {\n  b();\n}\nc();\n", "if (a) {\n  b();\n  c();\n}\n"),
    ("a.js", "f(a.b);\n", "f(a?.b);\n"),
    ("a.js", "f(/\\d/);\n", "f(/d/);\n"),
    ("a.ts", "import a from './a';\na();\n", "import a from '../a';\na();\n"),
    ("a.go", "x := 'a'\n", "x := \"a\"\n"),
    ("a.go", "x = f()\n", "x := f()\n"),
    ("a.rs", "fn f() { g() }\n", "fn f() { g(); }\n"),
    ("a.rs", "use a::B;\n", "use a::{B, C};\n"),
    ("a.c", "int x\n", "int x;\n"),
    ("a.sh", "echo '$a'\n", "echo \"$a\"\n"),
    ("a.sh", "rm $a\n", "rm \"$a\"\n"),
    ("a.json", "{\"a\": 1,}\n", "{\"a\": 1}\n"),
    ("a.yml", "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n"),
    ("a.yml", "a: no\n", "a: 'no'\n"),
    ("a.md", "- a\n- b\n", "- a\n  - b\n"),
    ("a.md", "# Title\n", "## Title\n"),
    ("a.md", "Eat, Ada.\n", "Eat Ada.\n"),
    ("a.md", "雨が降る。\n", "降る雨が。\n"),
];

/// What real formatters and fixers make of the first text.
const FORMATTED: &[Row] = &[
    ("a.py", "if a: b(); c()\n", "if a:\n    b()\n    c()\n"),
    ("a.py", "x = a and \\\n  b\n", "x = (\n    a\n    and b\n)\n"),
    ("a.py", "for (a, b) in c:\n  return (-a**2)\n", "for a, b in c:\n    return -(a**2)\n"),
    ("a.py", "f(u'it\\'s ' f'{a+1}', 0XFF, .50)\n", "f(\n    f\"it's {a + 1}\",\n    0xFF,\n    0.50,\n)\n"),
    ("a.py", "from typing import List\nx: 'List[A]'\n", "x: list[A]\n"),
    ("a.py", "import b, a\n__all__ = ['y', 'x']\na(b)\n", "import a\nimport b\n\n__all__ = ['x', 'y']\na(b)\n"),
    ("a.py", "if not a in b:\n    return 1\nelse:\n    c()\nd()\n", "if a not in b:\n    return 1\nc()\nd()\n"),
    ("a.js", "f(x => a && b || c, {'k': new A})\n", "f((x) => (a && b) || c, { k: new A() });\n"),
    ("a.js", "if (a) b()\nf(x => { return 'a' + x })\n", "if (a) {\n  b();\n}\nf((x) => `a${x}`);\n"),
    ("a.ts", "type A = 1 | 2\nlet b: {c: A, d: A}\n", "type A =\n  | 1\n  | 2;\nlet b: { c: A; d: A };\n"),
    ("a.tsx", "f(<p>It's <b/></p>)\n", "f(\n  <p>\n    It's{\" \"}\n    <b />\n  </p>,\n);\n"),
    ("a.tsx", "x = <p className='p-2 flex'/>\n", "x = <p className=\"flex p-2\" />;\n"),
    (
        "a.go",
        "import \"os\"\nfunc f() { if (a) { fmt.P(); } }\n",
        "import \"fmt\"\n\nfunc f() {\n\tif a {\n\t\tfmt.P()\n\t}\n}\n",
    ),
    (
        "a.rs",
        "use a::{C, B};\nmatch x { 1 => { f() } _ => return, }\n",
        "use a::{B, C};\nmatch x {\n    1 => f(),\n    _ => {\n        return;\n    }\n}\n",
    ),
    ("a.css", "a{color:#FFF;margin:.50em 1.0em}\n", "a {\n  color: #fff;\n  margin: 0.5em 1em;\n}\n"),
    ("a.yml", "a:\n- 'b'\nc: [d,e]\n", "a:\n  - \"b\"\nc:\n  [d, e]\n"),
    (
        "a.md",
        "* *a* b_c\n\n|x|\n|-|\n\n```js\nf('a')\n```\n",
        "- _a_ b\\_c\n\n| x   |\n| --- |\n\n```js\nf(\"a\");\n```\n",
    ),
];

fn both_ways(rows: &[Row]) -> impl Iterator<Item = Row> {
    rows.iter().flat_map(|&(path, a, b)| [(path, a, b), (path, b, a)])
}

/// The text with each kind of drift that has nothing to do with a change.
fn drifted(path: &str, text: &str) -> [String; 4] {
    let note = if matches!(path, "a.py" | "a.sh" | "a.yml" | "a.md") { "# a note\n" } else { "// a note\n" };
    [format!("{text}\n"), format!("{text}{note}"), format!("{note}{text}"), text.replace('\n', " \n")]
}

fn has_landed(landing: &Comparison) -> bool {
    matches!(landing, Comparison::Exact | Comparison::Altered { .. })
}

#[test]
fn a_change_is_told_from_its_loss_beside_any_drift() {
    for (path, before, expected) in both_ways(CHANGES) {
        for disk in drifted(path, before) {
            assert!(!has_landed(&with_disk(path, before, expected, &disk)), "missed: {expected:?} as {disk:?}");
            assert!(lacks_some(path, before, expected, &disk), "{expected:?} as {disk:?}");
        }
        for disk in drifted(path, expected) {
            let landing = with_disk(path, before, expected, &disk);
            assert!(has_landed(&landing), "{landing:?}: from {before:?} to {disk:?}");
        }
    }
}

#[test]
fn a_persons_change_is_no_formatting() {
    for (path, old, new) in both_ways(CHANGES) {
        assert!(!is_formatting(path, old, new), "from {old:?} to {new:?}");
    }
}

#[test]
fn what_formatters_make_of_new_text_has_landed() {
    for &(path, asked, disk) in FORMATTED {
        assert!(is_formatting(path, asked, disk), "{:?}", Drift::between(Dialect::of(path), asked, disk));
        assert!(has_landed(&with_disk(path, "", asked, disk)), "{disk}");
    }
}

#[test]
fn a_lost_change_of_style_is_absent_unless_a_formatter_has_run() {
    for (before, expected) in [("f('a');\ng( );\n", "f(\"a\");\ng( );\n"), ("f(a)\ng( );\n", "f(a);\ng( );\n")] {
        assert_eq!(with_disk("a.js", before, expected, &format!("{before}\n")), Comparison::Absent);
        assert_eq!(with_disk("a.js", before, expected, &format!("{before}// a note\n")), Comparison::Absent);
        assert!(has_landed(&with_disk("a.js", before, expected, &before.replace("( )", "()"))));
    }
}

#[test]
fn a_new_blank_line_has_landed_though_someone_typed_next_to_it() {
    let (before, expected) = ("a()\n\nb()\n", "a()\n\n\nb()\n");
    for disk in ["a()\n# note\n\n\nb()\n", "a()\n\n# note\n\nb()\n", "a()\n\n\n# note\nb()\n"] {
        assert!(has_landed(&with_disk("a.py", before, expected, disk)), "{disk:?}");
    }
}

#[test]
fn other_text_in_the_changed_place_is_damage() {
    let rows = [
        ("a.js", "say(1)\n", "say(\"$& $$\")\n", "say(\"say(1) $\")\n"),
        ("a.js", "say(1)\n", "say(2, \"$$\")\n", "say(2, \"$\")\n"),
        ("a.py", "f(1)\n", "f('a\\\\b')\n", "f('a\\b')\n"),
        ("a.py", "x = a * b\n", "x = a + b\n", "x = a - b\n"),
        ("a.py", "x = 1\n", "x = min(a, b)\n", "x = max(a, b)\n"),
        ("a.py", "x = 1\n", "x = f(a, b)\n", "x = f(b, a)\n"),
        ("a.py", "a()\n", "b()\n", "a()\nb()\n"),
        ("a.py", "a()\n", "b()\n", "b()\nb()\n"),
        (
            "a.py",
            "if a:\n    f()\nif a:\n    g()\n",
            "if not a:\n    f()\nif not a:\n    g()\n",
            "if not a:\n    f()\nif a:\n    g()\n",
        ),
    ];
    for (path, before, expected, disk) in rows {
        assert!(!has_landed(&with_disk(path, before, expected, disk)), "{disk}");
    }
}

#[test]
fn a_fix_that_keeps_the_names_and_values_has_landed() {
    let (asked, disk) = ("if n > most:\n    n = most\nrun(n)\n", "n = min(n, most)\nrun(n)\n");
    assert!(has_landed(&with_disk("a.py", "run(n)\n", asked, disk)));
    assert!(!has_landed(&with_disk("a.py", disk, asked, &format!("{disk}\n"))));
}

#[test]
fn a_large_file_is_judged_piece_by_piece() {
    let before: String = (0..9000).map(|n| format!("def step_{n}(a, b):\n    return go(a, b, {n})\n\n")).collect();
    let expected = before.replace("go(a, b, 8000)", "go(b, a, 8000)");
    let formatted = |text: &str| text.replace("    ", "\t").replace("):", ",\n):");
    assert_eq!(with_disk("a.py", &before, &expected, &formatted(&expected)), Comparison::Altered { trimmed: vec![] });
    assert_eq!(with_disk("a.py", &before, &expected, &formatted(&before)), Comparison::Absent);
    let gutted = expected.replace("    return go(a, b, 5000)\n", "");
    assert_eq!(with_disk("a.py", &before, &expected, &gutted), Comparison::Damaged(Damage::LinesMissing, 15002));
}

#[test]
fn any_text_can_be_compared_in_any_language() {
    let piece = prop::sample::select(
        "a b if else in for not import from use return new 0 1.50 é 書 _ \n \n \n\n \t ( ) [ ] { } ${ , ; : . = => | ! \\ ' \" \
         \"\"\" ` ``` ```js r#\" # // /* */ / < > - * class __all__ \u{a0}"
            .split(' ')
            .chain([" ", "    "])
            .collect::<Vec<_>>(),
    );
    let text = || prop::collection::vec(piece.clone(), 0..12).prop_map(|pieces| pieces.concat());
    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(head in text(), old in text(), new in text(), other in text(), tail in text())| {
        let [before, expected, disk] = [old, new, other].map(|middle| format!("{head}{middle}{tail}"));
        for path in ["a.py", "a.tsx", "a.go", "a.rs", "a.c", "a.css", "a.html", "a.yml", "a.md", "a.sh", "a.rb"] {
            if let Comparison::Damaged(_, line) = with_disk(path, &before, &expected, &disk) {
                prop_assert!((1..=expected.lines().count().max(disk.lines().count()) + 1).contains(&line));
            }
            prop_assert!(is_formatting(path, &disk, &["\n", &disk].concat()));
        }
    });
}
