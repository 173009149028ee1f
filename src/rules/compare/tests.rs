use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::change::Replacement;

/// The lines of `disk` that no longer read as in `expected`, layout aside.
fn changed_lines(expected: &str, disk: &str) -> Vec<usize> {
    lines_of(&alignment::gaps(expected, disk), disk)
}

/// Two versions of a text.
type Row = (&'static str, &'static str);

/// Small changes, of words or of layout alone.
const CHANGES: &[Row] = &[
    ("go(a, b)\n", "go(b, a)\n"),
    ("a()\nb()\n", "b()\na()\n"),
    ("a()\nb()\nc()\nd()\n", "b()\nc()\nd()\na()\n"),
    ("if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
    ("t = a + b * c\n", "t = (a + b) * c\n"),
    ("t = a - b - c\n", "t = a - (b - c)\n"),
    ("t = not a or b\n", "t = not (a or b)\n"),
    ("t = now\n", "t = now()\n"),
    ("t = (a)\n", "t = (a,)\n"),
    ("f(a, b)\n", "f((a, b))\n"),
    ("t = ['a' 'b']\n", "t = ['a', 'b']\n"),
    ("t = '{x}'\n", "t = f'{x}'\n"),
    ("t = a\n", "t = 'a'\n"),
    ("t = ','\n", "t = ', '\n"),
    ("t = 1\n", "t = 1.0\n"),
    ("t = 0.5\n", "t = 0.05\n"),
    ("t = 'Open'\n", "t = 'open'\n"),
    ("t = a < b\n", "t = a <= b\n"),
    ("t = a and b\n", "t = a or b\n"),
    ("t = a is None\n", "t = a is not None\n"),
    ("run()\n", "# run()\n"),
    ("a()\n", "a()\na()\n"),
    ("# why\nfirst()\n", "first()\n# why\n"),
    ("a()\n", "a()  # why\n"),
    ("import a\nf(a, b)\n", "import a\nimport b\nf(a, b)\n"),
    ("from a import f\nf()\n", "from b import f\nf()\n"),
    ("f(userid);\n", "f(userId);\n"),
    ("f('${a}');\n", "f(`${a}`);\n"),
    ("f(a & b === c);\n", "f((a & b) === c);\n"),
    ("f(await a.b);\n", "f((await a).b);\n"),
    ("if (a) {\n  b();\n}\nc();\n", "if (a) {\n  b();\n  c();\n}\n"),
    ("f(a.b);\n", "f(a?.b);\n"),
    ("f(/\\d/);\n", "f(/d/);\n"),
    ("import a from './a';\na();\n", "import a from '../a';\na();\n"),
    ("x := 'a'\n", "x := \"a\"\n"),
    ("x = f()\n", "x := f()\n"),
    ("fn f() { g() }\n", "fn f() { g(); }\n"),
    ("use a::B;\n", "use a::{B, C};\n"),
    ("int x\n", "int x;\n"),
    ("echo '$a'\n", "echo \"$a\"\n"),
    ("rm $a\n", "rm \"$a\"\n"),
    ("{\"a\": 1,}\n", "{\"a\": 1}\n"),
    ("a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n"),
    ("a: no\n", "a: 'no'\n"),
    ("- a\n- b\n", "- a\n  - b\n"),
    ("# Title\n", "## Title\n"),
    ("Eat, Ada.\n", "Eat Ada.\n"),
    ("雨が降る。\n", "降る雨が。\n"),
];

fn both_ways(rows: &[Row]) -> impl Iterator<Item = Row> {
    rows.iter().flat_map(|&(a, b)| [(a, b), (b, a)])
}

fn alone(before: &str, expected: &str, disk: &str) -> Comparison {
    with_disk(before, expected, disk, &|| false)
}

fn with_fixer(before: &str, expected: &str, disk: &str) -> Comparison {
    with_disk(before, expected, disk, &|| true)
}

fn steps(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("def step_{n}(a, b):\n    return go(a, b, {n})\n\n")).collect()
}

/// The text with each kind of drift that has nothing to do with a change.
fn drifted(text: &str) -> [String; 3] {
    [format!("{text}\n"), format!("{text}NB mine\n"), format!("NB mine\n{text}")]
}

#[test]
fn a_change_is_told_from_its_loss_beside_any_drift() {
    for (head, tail) in [(String::new(), String::new()), (steps(0..30), steps(30..60))] {
        for (old, new) in both_ways(CHANGES) {
            let [before, expected] = [old, new].map(|middle| format!("{head}{middle}{tail}"));
            let is_of_words = !is_layout_only(&before, &expected);
            for (kind, disk) in drifted(&before).iter().enumerate() {
                assert_eq!(alone(&before, &expected, disk), Comparison::Absent, "{new:?} lost, drift {kind}");
                assert!(matches!(with_fixer(&before, &expected, disk), Comparison::TakenBack(_)), "{new:?}");
                assert_eq!(lacks_change(&before, &expected, disk), is_of_words, "{new:?} lost, drift {kind}");
            }
            for (kind, disk) in drifted(&expected).iter().enumerate() {
                assert_eq!(alone(&before, &expected, disk), Comparison::Altered, "{new:?} landed, drift {kind}");
                assert!(!lacks_change(&before, &expected, disk), "{new:?} landed, drift {kind}");
            }
        }
    }
}

#[test]
fn a_change_is_lacking_if_another_took_its_place_and_not_if_it_was_corrected() {
    let (before, after) = (steps(0..9), steps(0..10));
    assert!(lacks_change(&before, &after, &(steps(0..9) + &steps(77..78))));
    assert!(!lacks_change(&before, &after, &after.replace("b, 9)", "b, 90)")));
    assert!(!lacks_change(&before, &after, &after.replace("step_9", "last_step")));
    assert!(lacks_change("- one\n", "- one\n- two\n- three\n", "- one\n- mine\n"));
    assert!(!lacks_change("x = a\n", "x = min(b, c)\n", "x = d\n"));
}

#[test]
fn layout_is_blanks_quotes_semicolons_and_trailing_commas() {
    let layout = [
        ("f(a,b)\n", "f(\n\ta,\n\tb,\n);\n"),
        ("f(\n  a\n)\n", "f(\n  a,\n)\n"),
        ("x = 'it\\'s'\n", "x = \"it's\"\n"),
        ("a and \\\n  b\n", "a and b"),
        ("雨が\n降る。\n", "雨が降る。\n"),
    ];
    let words = [("a == b\n", "a === b\n"), ("a b\n", "ab\n"), ("[\na\nb\n]\n", "[\na,\nb\n]\n"), ("a\nb\n", "b\na\n")];
    both_ways(&layout).for_each(|(old, new)| assert!(is_layout_only(old, new), "{old:?} and {new:?}"));
    both_ways(&words).for_each(|(old, new)| assert!(!is_layout_only(old, new), "{old:?} and {new:?}"));
}

#[test]
fn a_new_blank_line_has_landed_though_someone_typed_next_to_it() {
    let (before, expected) = ("a()\n\nb()\n", "a()\n\n\nb()\n");
    for disk in ["a()\n# note\n\n\nb()\n", "a()\n\n# note\n\nb()\n", "a()\n\n\n# note\nb()\n"] {
        assert_eq!(alone(before, expected, disk), Comparison::Altered, "{disk:?}");
    }
}

#[test]
fn other_text_in_the_changed_place_is_damage_unless_a_fixer_follows() {
    let rows = [
        ("say(1)\n", "say(\"$& $$\")\n", "say(\"say(1) $\")\n"),
        ("say(1)\n", "say(2, \"$$\")\n", "say(2, \"$\")\n"),
        ("f(1)\n", "f('a\\\\b')\n", "f('a\\b')\n"),
        ("f(1)\n", "f('a\\b')\n", "f('a\\\\b')\n"),
        ("x = a * b\n", "x = a + b\n", "x = a - b\n"),
        ("x = 1\n", "x = min(a, b)\n", "x = max(a, b)\n"),
        ("x = 1\n", "x = f(a, b)\n", "x = f(b, a)\n"),
        ("f(a, x)\nf(b, x)\n", "f(a)\nf(b)\n", "f(a, x)\nf(b)\n"),
        ("if a:\n    f()\nif a:\n", "if not a:\n    f()\nif not a:\n", "if a:\n    f()\nif not a:\n"),
    ];
    for (before, expected, disk) in rows {
        assert_eq!(alone(before, expected, disk), Comparison::Damaged(Damage::Partial, 1), "{disk}");
        assert_eq!(with_fixer(before, expected, disk), Comparison::Rewritten(vec![1]), "{disk}");
    }
}

#[test]
fn a_large_file_is_judged_through_a_new_layout() {
    let before = steps(0..3000);
    let expected = before.replace("go(a, b, 2000)", "go(b, a, 2000)");
    let formatted = |text: &str| text.replace("    ", "\t").replace("):", ",\n):");
    assert_eq!(alone(&before, &expected, &formatted(&expected)), Comparison::Altered);
    assert_eq!(alone(&before, &expected, &formatted(&before)), Comparison::Absent);
    let gutted = expected.replace(&steps(1000..1015), "");
    assert_eq!(with_fixer(&before, &expected, &gutted), Comparison::Damaged(Damage::LinesMissing, 3001));
    let cut = formatted(&steps(0..2990));
    assert!(matches!(with_fixer("", &before, &cut), Comparison::Damaged(Damage::LinesMissing, _)));
}

#[test]
fn changed_lines_are_those_of_the_disk() {
    let expected = format!("import os\nimport sys\n\n{}", steps(0..40));
    let disk =
        expected.replace("import os\n", "").replace("    ", "\t").replace("b, 30)", "b)").replace("_7(", "_seven(");
    assert_eq!(changed_lines(&expected, &disk), [1, 24, 94]);
    assert_eq!(rewritten_lines(&expected.replace("b, 30)", "b, 3)"), &expected, &disk), [94]);
    assert_eq!(changed_lines(&expected, &expected.replace('\n', " ")), [0; 0]);
}

#[test]
fn a_rename_or_a_new_layout_replaces_nothing() {
    let code = steps(0..40);
    let kept = [
        (&*code, code.replace("step_", "stage_")),
        (&code, code.replace("    ", "\t").replace('\n', "\n\n")),
        (&code, steps(0..30)),
        ("fetch()\nfetch()\n", "load()\nload()\n".into()),
        ("a = customer_account(customer_account)\n", "a = c(c)\n".into()),
        ("私室に入った。\n私室を出た。\n", "書斎に入った。\n書斎を出た。\n".into()),
        ("", "x\n".into()),
    ];
    let replaced = [
        (&*code, "x\n".into()),
        (&code, String::new()),
        (&code, steps(0..5)),
        ("one\n", "x\n".into()),
        ("0,1\n1,0\n1,1\n0,0\n", "0\n".into()),
        ("The plan is to ship in the spring.\n", "The cat sleeps all day in the garden.\n".into()),
        ("雨が降ったので家にいた。\n", "猫が庭で寝ていたのに驚いた。\n".to_owned()),
    ];
    kept.iter().for_each(|(old, new)| assert!(!is_mostly_replaced(old, new), "{new}"));
    replaced.iter().for_each(|(old, new)| assert!(is_mostly_replaced(old, new), "{new}"));
}

#[test]
fn a_loose_match_needs_the_new_text_and_the_rest_whole() {
    let before = steps(0..40);
    let asked = [Replacement { old: "return  go(a,b, 5)".into(), new: "return stop(5, 'now')".into(), all: false }];
    let good = before.replace("go(a, b, 5)", "stop(5, \"now\")");
    let judge = |disk: &str| with_inexact(&before, &asked, disk, &|| false);
    assert_eq!(judge(&good), Some(Comparison::Altered));
    assert_eq!(judge(&format!("{before}# mine\n")), Some(Comparison::Absent));
    assert_eq!(judge(&before.replace("go(a, b, 5)", "None")), None);
    let gutted = good.replace(&steps(10..25), "");
    for wreck in ["", &good[..good.len() - 4], &good[..good.len() / 2], &format!("{good}\0\0"), &gutted] {
        assert!(matches!(judge(wreck), Some(Comparison::Damaged(..))), "{wreck}");
    }
}

#[test]
fn any_texts_can_be_compared() {
    let pieces =
        "a b if 0 1.50 é 書 。 _ \n \n \n\n \t ( ) ] , ; = \\ ' \" “ # \u{a0} 🙂".split(' ').chain([" ", "    "]);
    let piece = prop::sample::select(pieces.collect::<Vec<_>>());
    let text = |most: usize| prop::collection::vec(piece.clone(), 0..most).prop_map(|pieces| pieces.concat());
    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(shared in text(900), heads in [text(9), text(9), text(9)], tails in [text(9), text(9), text(9)])| {
        let [before, expected, disk] = [0, 1, 2].map(|n| format!("{}{shared}{}", heads[n], tails[n]));
        let last = expected.lines().count().max(disk.lines().count()) + 1;
        for comparison in [alone(&before, &expected, &disk), with_fixer(&before, &expected, &disk)] {
            if let Comparison::Damaged(_, line) = comparison {
                prop_assert!((1..=last).contains(&line));
            }
        }
        let lines = changed_lines(&expected, &disk);
        prop_assert!(lines.is_sorted() && lines.iter().all(|line| (1..=last).contains(line)));
        prop_assert!(!lacks_change(&before, &expected, &expected) && !is_mostly_replaced(&disk, &disk));
        with_inexact(&before, &[Replacement { old: (&heads[0]).into(), new: (&heads[1]).into(), all: false }], &disk, &|| false);
    });
}
