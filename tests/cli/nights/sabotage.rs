//! The nights can fail: a script that stands in for the binary and breaks one promise is caught breaking that one.

use super::deeds::{Deed, Nature};
use super::judge;
use super::script::{Ending, Fate, Morning, Route, Script, Step, Turn};
use super::stage::{Promise, Stage};

/// A script that runs the binary, which is `$0`, unless this arm of a `case` matches the arguments.
macro_rules! stand_in {
    ($arm:literal) => {
        concat!(r#"case "$*" in "#, $arm, r#";; *) exec "$0" "$@";; esac"#)
    };
}

const STAND_INS: [(&str, Option<Promise>); 8] = [
    (stand_in!("never) false"), None),
    (stand_in!(r#"hook) "$0" hook > /dev/null"#), Some(Promise::Told)),
    (stand_in!(r#"hook) "$0" hook > /dev/null; echo '{"systemMessage":"Look out"}'"#), Some(Promise::Silent)),
    (stand_in!("undo*) true"), Some(Promise::Undo)),
    (stand_in!(r#"undo*) "$0" "$@" | grep -v todo.md"#), Some(Promise::Undo)),
    (stand_in!(r#"redo) "$0" redo; chmod 700 lib"#), Some(Promise::Undo)),
    (stand_in!("restore*) true"), Some(Promise::Kept)),
    (
        stand_in!(r#"hook) "$0" hook; sed -i '/"kind":"outside"/d' ~/.local/state/hookguard/log/*; true"#),
        Some(Promise::Chain),
    ),
];

#[test]
fn a_build_that_breaks_a_promise_is_caught() {
    let deed = |nature, template| Deed { nature, template, choice: 0 };
    let turn = |by_hand, nature, template| Turn {
        by_hand: vec![deed(Nature::Risky, by_hand)],
        session: "ann",
        steps: vec![Step::Command { deed: deed(nature, template), route: Route::Hidden, fate: Fate::Ends }],
        ending: Ending::Stop,
    };
    let script = Script {
        has_git: false,
        turns: vec![
            turn("true", Nature::Harmless, "echo WORD >> todo.md"),
            turn("echo WORD >> todo.md", Nature::Risky, "rm todo.md"),
        ],
        morning: Morning::Undo { choice: 0, redoes_first: false },
        rewinds: [0, 1],
    };
    for (stand_in, promise) in STAND_INS {
        let broken = judge(Stage::with_stand_in(stand_in), &script).err();
        assert_eq!(broken.as_ref().map(|broken| broken.promise), promise, "{stand_in}: {broken:#?}");
    }
}
