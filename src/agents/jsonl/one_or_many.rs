//! Reads a JSON field whose shape varies between records, in one pass.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A string, an object, or a list of those. Any other value reads as nothing.
pub struct OneOrMany<Object = IgnoredAny> {
    pub texts: Vec<String>,
    pub objects: Vec<Object>,
}

/// A piece of a message or of a tool's result.
#[derive(Deserialize)]
pub struct Part {
    #[serde(default)]
    text: OneOrMany,
}

impl OneOrMany<Part> {
    pub fn into_texts(self) -> impl Iterator<Item = String> {
        self.texts.into_iter().chain(self.objects.into_iter().flat_map(|part| part.text.texts))
    }

    /// As [`Self::joined`], for a value that is still needed.
    pub fn copied_text(&self) -> String {
        self.texts
            .iter()
            .chain(self.objects.iter().flat_map(|part| &part.text.texts))
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn joined(self, separator: &str) -> String {
        self.into_texts().reduce(|all, text| all + separator + &text).unwrap_or_default()
    }
}

impl<Object> Default for OneOrMany<Object> {
    fn default() -> Self {
        Self { texts: Vec::new(), objects: Vec::new() }
    }
}

impl<'de, Object: Deserialize<'de>> Deserialize<'de> for OneOrMany<Object> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyShape(PhantomData))
    }
}

struct AnyShape<Object>(PhantomData<Object>);

macro_rules! nothing_for {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E: Error>(self $(, _: $value)?) -> Result<Self::Value, E> {
            Ok(OneOrMany::default())
        }
    )*};
}

impl<'de, Object: Deserialize<'de>> Visitor<'de> for AnyShape<Object> {
    type Value = OneOrMany<Object>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(OneOrMany { texts: vec![text.into()], objects: Vec::new() })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        Ok(OneOrMany { texts: Vec::new(), objects: vec![Object::deserialize(MapAccessDeserializer::new(fields))?] })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut all = OneOrMany::default();
        while let Some(OneOrMany { texts, objects }) = items.next_element()? {
            all.texts.extend(texts);
            all.objects.extend(objects);
        }
        Ok(all)
    }

    nothing_for!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
}

/// Reads a raw field as `T`, or as nothing if it has another shape.
pub fn shaped<'a, T: Deserialize<'a> + Default>(raw: Option<&'a RawValue>) -> T {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// A raw field that is one string or a list of parts.
pub fn text_in(raw: Option<&RawValue>) -> OneOrMany<Part> {
    shaped(raw)
}
