#![no_main]

use std::hint::black_box;

use hookguard::agent;
use hookguard::model::event::{Action, Moment};
use hookguard::model::text::Text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(decoded) = agent::decode(bytes) else { return };
    let Moment::After(call, ending) = &decoded.event.moment else { return };
    let Action::Edit(requests) = &call.action else { return };
    let original = ending.original.and_then(|text| (text.decode)(text.encoded)).unwrap_or_default();
    let before = Text::of(&original);
    for request in requests {
        black_box((request.apply)(&before, &request.change));
    }
});
