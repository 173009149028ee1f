#![no_main]

libfuzzer_sys::fuzz_target!(|message: &str| {
    assert!(hookguard::rules::end::claims::named(message).iter().all(|path| !path.is_empty()));
});
