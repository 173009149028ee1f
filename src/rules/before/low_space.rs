//! Warning of the places that are short of room.

use crate::model::decision::{Decision, Voice};
use crate::model::finding::Rule;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::rules::case::Case;
use crate::rules::space::Place;

pub fn warn(case: &Case<'_>, decision: &mut Decision) {
    decision.unmarks.extend(case.space.recovered.iter().cloned());
    for low in &case.space.lows {
        let finding = match &low.details {
            Some(details) => low.in_full(details),
            None => Rule::Space.says(low.briefly()),
        };
        let Some(rule) = case.say(decision, Voice::Warn, &finding) else { continue };
        if low.details.is_some() {
            decision.marks.push(low.place.mark(&case.caller.agent));
        }
        decision.records.push(Record {
            kind: Kind::Space,
            reason: low.shortage.reason().into(),
            temp_free: if low.place == Place::Temp { low.free } else { None },
            rules: vec![rule],
            ..case.caller.record(&FilePath::of(&low.folder), case.now)
        });
    }
}
