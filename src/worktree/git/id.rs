//! The name of one of git's objects.

use std::fmt;

use gix::bstr::ByteSlice;
use gix::objs::Kind;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(in crate::worktree) gix::ObjectId);

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        gix::ObjectId::try_from(<&[u8]>::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl ObjectId {
    /// The id that is the text's first word. All zeros name no object.
    pub fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        let word = text.as_ref().split(u8::is_ascii_whitespace).next()?;
        gix::ObjectId::from_hex(word).ok().and_then(Self::unless_null)
    }

    pub(in crate::worktree) fn unless_null(id: gix::ObjectId) -> Option<Self> {
        (!id.is_null()).then_some(Self(id))
    }

    /// Whether it is the id of a blob with exactly these bytes.
    pub fn names(self, bytes: &[u8]) -> bool {
        gix::objs::compute_hash(self.0.kind(), Kind::Blob, bytes).is_ok_and(|id| id == self.0)
    }

    /// Whether it is the id that the bytes get once git has converted their line endings.
    pub fn names_with_lf(self, bytes: &[u8]) -> bool {
        with_lf(bytes).is_some_and(|converted| self.names(&converted))
    }

    /// Whether git could have made this blob of the bytes, with or without converting their line endings.
    pub fn names_either_way(self, bytes: &[u8]) -> bool {
        self.names(bytes) || self.names_with_lf(bytes)
    }
}

pub(super) fn with_lf(bytes: &[u8]) -> Option<Vec<u8>> {
    bytes.contains_str("\r\n").then(|| bytes.replace("\r\n", "\n"))
}
