#![no_main]

use std::hint::black_box;

use hookguard::agent::codex::patch;
use hookguard::model::change::Change;
use hookguard::model::text::Text;

libfuzzer_sys::fuzz_target!(|input: &str| {
    black_box(patch::parse(&format!("*** Begin Patch\n{input}*** End Patch")));
    let (file, hunks) = input.split_once('\0').unwrap_or(("", input));
    black_box(patch::apply(&Text::of(file), &Change::Patch(hunks.into())));
});
