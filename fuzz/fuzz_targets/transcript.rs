#![no_main]

use hookguard::agent::claude::context;
use hookguard::agent::claude::transcript::{Lines, Scanner};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Scanner::new(true).scan(bytes, &mut Lines::default(), &mut |_| {});
    let text = String::from_utf8_lossy(bytes);
    context::started(&text);
    context::texts(&text, false, &mut |_| {});
});
