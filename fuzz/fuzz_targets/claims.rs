#![no_main]

use hookguard::rules::claims::statements;

libfuzzer_sys::fuzz_target!(|message: &str| {
    assert!(statements(message).iter().all(|statement| !statement.name.is_empty()));
});
