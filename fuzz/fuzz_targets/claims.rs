#![no_main]

libfuzzer_sys::fuzz_target!(|message: &str| {
    assert!(hookguard::rules::claims::named(message).iter().all(|path| !path.is_empty()));
});
