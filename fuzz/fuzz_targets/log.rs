#![no_main]

use hookguard::store::history::History;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    // Damaged lines are counted and passed over, so no content is an error.
    History::gathered(&[file.path().into()]).select("", |_| true).unwrap();
});
