#![no_main]

use std::hint::black_box;

use hookguard::agent::claude::{edit, payload::Payload};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(payload) = Payload::parse(bytes) else { return };
    // Fields are decoded only when they are asked for.
    black_box((payload.tool(), payload.target(), payload.command(), payload.output(), payload.message()));
    black_box((payload.lines_read(), payload.subagent(), payload.own_transcript(), payload.output_was_cut()));
    if let (Some(original), Some(change)) = (payload.original(), payload.change()) {
        black_box(edit::apply(&original, &change));
    }
});
