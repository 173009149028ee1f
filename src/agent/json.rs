//! JSON as the client writes it: read lazily, with any field missing or of another type, and with lone surrogates.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// The clients' records are nested no deeper.
const DEEPEST: u8 = 8;

/// A string in which each lone surrogate has become U+FFFD, as it does when the client writes it to a file.
#[derive(Debug, Default)]
pub struct Lossy<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Lossy<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Lossy<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Lossy(Cow::Owned(str::from_utf8(bytes).map_or_else(|_| replace_surrogates(bytes), str::to_owned))))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// A surrogate arrives as three invalid bytes, of which only the first is 0xED.
fn replace_surrogates(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        if chunk.invalid() == [0xed] {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text
}

/// An object whose values are decoded only when asked for.
#[derive(Debug, Default)]
pub struct Object<'a>(Vec<(Lossy<'a>, &'a RawValue)>);

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (object, []) = deserializer.deserialize_map(Fields { inner: [] })?;
        Ok(object)
    }
}

/// Reads an object, and apart from it the objects under some of its keys.
struct Fields<const N: usize> {
    inner: [&'static str; N],
}

impl<'de, const N: usize> Visitor<'de> for Fields<N> {
    type Value = (Object<'de>, [Object<'de>; N]);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut outer = Vec::new();
        let mut inner = self.inner.map(|_| Object::default());
        while let Some(key) = map.next_key::<Lossy<'de>>()? {
            match self.inner.iter().position(|name| key.0 == *name) {
                Some(place) => inner[place] = map.next_value()?,
                None => outer.push((key, map.next_value()?)),
            }
        }
        Ok((Object(outer), inner))
    }
}

impl<'a> Object<'a> {
    /// An object and those under the `inner` keys, which may be large and are therefore scanned only once.
    pub fn with_inner<const N: usize>(
        text: &'a str,
        inner: [&'static str; N],
    ) -> serde_json::Result<(Self, [Self; N])> {
        match serde_json::Deserializer::from_str(text).deserialize_map(Fields { inner }) {
            // One of them is of another type.
            Err(error) if !error.is_eof() => serde_json::from_str::<Self>(text).map(|outer| {
                let inner = inner.map(|key| outer.object(key));
                (outer, inner)
            }),
            parsed => parsed,
        }
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, _)| name.0 == key).map(|(_, value)| *value)
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get::<Lossy<'a>>(key).map(|text| text.0)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).unwrap_or(false)
    }

    /// Every string in it, at any depth.
    pub fn strings(&self, found: &mut dyn FnMut(&str)) {
        for value in self.values() {
            strings(value, found);
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &'a RawValue> {
        self.0.iter().map(|(_, value)| *value)
    }

    /// Empty if there is none.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }
}

/// Every string in a value.
pub fn strings<'a>(value: &'a RawValue, found: &mut dyn FnMut(&str)) {
    let mut pending: Vec<(&'a RawValue, u8)> = vec![(value, 0)];
    while let Some((value, depth)) = pending.pop() {
        let inside: Vec<&RawValue> = match value.get().as_bytes().first() {
            Some(b'"') => {
                found(&serde_json::from_str::<Lossy<'_>>(value.get()).unwrap_or_default().0);
                continue;
            }
            _ if depth == DEEPEST => continue,
            Some(b'[') => serde_json::from_str(value.get()).unwrap_or_default(),
            _ => serde_json::from_str::<Object<'_>>(value.get()).unwrap_or_default().values().collect(),
        };
        pending.extend(inside.into_iter().map(|value| (value, depth + 1)));
    }
}
