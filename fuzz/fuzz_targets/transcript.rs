#![no_main]

use hookguard::agent::claude::context;
use hookguard::agent::claude::transcript::{Lines, Scanner};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Scanner::new(true).scan(bytes, &mut Lines::default(), &mut |_| {});
    context::texts(&String::from_utf8_lossy(bytes), false, &mut |_| {});
});
