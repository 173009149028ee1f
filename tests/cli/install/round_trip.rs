//! `install` and then `uninstall` leave a file of any shape as it was.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{EVENTS, commands, parsed, put_settings, registered, succeed, user_settings};
use crate::world::{SLOWNESS, World};

fn blanks() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", "", " ", "\n", "\n  ", "\n\t", "\r\n    ", "\n\n ", " \r\n"][..])
}

fn brackets(open: char, items: impl Strategy<Value = Vec<String>>, close: char) -> impl Strategy<Value = String> {
    (items, blanks(), blanks(), blanks(), blanks()).prop_map(move |(items, first, before, after, last)| {
        format!("{open}{first}{}{last}{close}", items.join(&format!("{before},{after}")))
    })
}

fn member(name: &'static str, value: impl Strategy<Value = String>) -> impl Strategy<Value = Option<String>> {
    prop::option::of((blanks(), value).prop_map(move |(gap, value)| format!("\"{name}\":{gap}{value}")))
}

fn object(members: impl Strategy<Value = Vec<Option<String>>>) -> impl Strategy<Value = String> {
    brackets('{', members.prop_map(|members| members.into_iter().flatten().collect::<Vec<_>>()).prop_shuffle(), '}')
}

fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::sample::select(texts).prop_map(str::to_owned)
}

/// Settings of any shape and spacing that hold none of hookguard's entries; or no file.
fn any_settings() -> impl Strategy<Value = Option<String>> {
    let groups = || {
        let group = one_of(&[r#"{"hooks":[{"type":"command","command":"fmt"}]}"#, r#"{ "hooks": [] }"#, "{}"]);
        brackets('[', prop::collection::vec(group, 0..3), ']')
    };
    let hooks = object(
        ["Stop", "PreToolUse", "SessionEnd"].map(|event| member(event, groups())).into_iter().collect::<Vec<_>>(),
    );
    let other =
        || one_of(&["1.0e2", r#""\u00e9\/ 日本 \ud83d\ude00""#, "{ }", r#"{"hooks": {}}"#, "12345678901234567890123"]);
    let root =
        object(vec![member("hooks", hooks).boxed(), member("env", other()).boxed(), member("", other()).boxed()]);
    let text = (one_of(&["", "\u{feff}"]), blanks(), prop::option::weighted(0.9, root), blanks());
    let text = text.prop_map(|(bom, before, root, after)| format!("{bom}{before}{}{after}", root.unwrap_or_default()));
    prop::option::weighted(0.97, text)
}

fn round_trip(earlier: &Option<String>) {
    let world = World::new();
    earlier.iter().for_each(|text| drop(put_settings(&world, text)));
    succeed(&world, &["install"]);
    for event in EVENTS {
        assert_eq!(commands(&parsed(user_settings(&world)), event).pop().unwrap_or_default(), registered());
    }
    succeed(&world, &["uninstall"]);
    assert_eq!(&fs::read_to_string(user_settings(&world)).ok(), earlier);
}

proptest! {
    #![proptest_config(Config { cases: 50 / SLOWNESS, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Several at once, since most of an install is the self-test's wait for the lost edit.
    #[test]
    fn install_then_uninstall_is_the_identity(batch in prop::collection::vec(any_settings(), 1..8)) {
        std::thread::scope(|scope| batch.iter().for_each(|earlier| drop(scope.spawn(|| round_trip(earlier)))));
    }
}
