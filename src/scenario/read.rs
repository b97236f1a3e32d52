//! Turns TOML values into the scenario's types, so that each error is a [`Problem`] with its full path.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::de::value::StrDeserializer;
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use toml::{Table, Value};

use super::Problem;
use super::problem::distance;

/// The keys of one of the tables in which a type may be written. The first names the form.
pub(super) type Form = &'static [&'static str];

/// Implements `Deserialize` for a type with several forms, by a function of the TOML value.
/// Serde's untagged enums could only say that no form matched.
macro_rules! from_value {
    ($name:ident, |$value:ident| $body:expr) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::scenario::read::through_value(deserializer, |$value| $body)
            }
        }
    };
}

pub(super) use from_value;

pub(super) fn through_value<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    read: impl FnOnce(&Value) -> Result<T, Problem>,
) -> Result<T, D::Error> {
    // Serde's errors carry nothing but text, so the problem travels as JSON to `Problem::custom`.
    read(&Value::deserialize(deserializer)?).map_err(|problem| de::Error::custom(serde_json::json!(problem)))
}

/// Reads the struct whose keys sit flat among those of `Outer`. Plain `flatten` would lose the
/// path of an error and let unknown keys through.
pub(super) fn flat<'de, Outer: JsonSchema, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<T, D::Error> {
    let name_all_keys = |problem: Problem| {
        let schema = schemars::schema_for!(Outer);
        match (&problem.path[..], schema.get("properties").and_then(serde_json::Value::as_object)) {
            ([key], Some(known)) if !known.contains_key(key) => Problem::unknown(&[key], "key", key, known.keys()),
            _ => problem,
        }
    };
    through_value(deserializer, |keys| value(keys).map_err(name_all_keys))
}

pub(super) fn value<T: DeserializeOwned>(value: &Value) -> Result<T, Problem> {
    T::deserialize(Node::new(value))
}

/// The same, with any key that a table lacks taken from the same place in `defaults`.
pub(super) fn value_over<T: DeserializeOwned>(value: &Value, defaults: &Value) -> Result<T, Problem> {
    T::deserialize(Node { value, defaults: defaults.as_table() })
}

pub(super) fn optional<T: DeserializeOwned>(keys: &Table, key: &str) -> Result<Option<T>, Problem> {
    keys.get(key).map(value).transpose().map_err(|problem| problem.under(&[key]))
}

pub(super) fn required<T: DeserializeOwned>(keys: &Table, key: &'static str) -> Result<T, Problem> {
    optional(keys, key)?.ok_or_else(|| blame_typo(de::Error::missing_field(key), keys))
}

/// Refuses any key that is not `known`.
pub(super) fn only(keys: &Table, known: &[&str]) -> Result<(), Problem> {
    match keys.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(Problem::unknown(&[key], "key", key, known)),
        None => Ok(()),
    }
}

/// The first of `forms` that has any of `keys`.
pub(super) fn form_of(keys: &Table, forms: &[Form]) -> Option<Form> {
    forms.iter().copied().find(|form| form.iter().any(|key| keys.contains_key(*key)))
}

/// The name of the one form that has all of `keys`.
pub(super) fn form(keys: &Table, forms: &[Form]) -> Result<&'static str, Problem> {
    only(keys, &forms.concat())?;
    let names = || forms.iter().map(|form| form[0]).collect::<Vec<_>>().join(", ");
    let form = form_of(keys, forms).ok_or_else(|| Problem::here(format!("expected one of the keys {}", names())))?;
    match keys.keys().partition::<Vec<_>, _>(|key| form.contains(&key.as_str())) {
        (own, others) if !others.is_empty() => {
            Err(Problem::at(&others[..1], format!("`{}` does not go with `{}`", others[0], own[0])))
        }
        _ => Ok(form[0]),
    }
}

/// Whether `word` is `name` in any letter case. A lone letter must match, as `M` and `m` are different units elsewhere.
pub(super) fn spells(word: &str, name: &str) -> bool {
    word == name || (name.len() > 1 && word.eq_ignore_ascii_case(name))
}

/// What `word` stands for.
pub(super) fn word<T, const N: usize>(word: &str, meanings: [(&str, T); N]) -> Result<T, Problem> {
    let known = meanings.each_ref().map(|(name, _)| *name);
    let meaning = meanings.into_iter().find(|(name, _)| spells(word, name));
    meaning.map(|(_, meaning)| meaning).ok_or_else(|| Problem::unknown::<&str, _>(&[], "value", word, known))
}

/// The default of a factor.
pub(super) fn one<T: From<u8>>() -> T {
    T::from(1)
}

/// A missing key is better explained by a key that is present and nearly the same.
fn blame_typo(problem: Problem, keys: &Table) -> Problem {
    let [missing] = &problem.path[..] else { return problem };
    if keys.contains_key(missing) {
        return problem;
    }
    match keys.keys().find(|key| distance(key, missing) <= 1) {
        Some(typo) => Problem::unknown(&[typo], "key", typo, [missing]),
        None => problem,
    }
}

impl de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        let message = message.to_string();
        serde_json::from_str(&message).unwrap_or_else(|_| Self::here(message))
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::unknown::<&str, _>(&[], "value", word, known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::at(&[key], format!("missing key `{key}`"))
    }

    fn invalid_type(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        Self::here(format!(
            "expected {expected}, found {}",
            match found {
                de::Unexpected::Seq => "a list".into(),
                de::Unexpected::Map => "a table".into(),
                other => other.to_string(),
            }
        ))
    }
}

#[derive(Clone, Copy)]
struct Node<'a> {
    value: &'a Value,
    defaults: Option<&'a Table>,
}

impl<'a> Node<'a> {
    fn new(value: &'a Value) -> Self {
        Self { value, defaults: None }
    }

    fn entries(self, keys: &'a Table) -> impl Iterator<Item = (&'a String, Self)> {
        let own = keys.iter().map(move |(key, value)| {
            (key, Self { value, defaults: self.defaults.and_then(|defaults| defaults.get(key)?.as_table()) })
        });
        let lacking = self.defaults.into_iter().flatten().filter(|(key, _)| !keys.contains_key(*key));
        own.chain(lacking.map(|(key, value)| (key, Self::new(value))))
    }

    /// Reads the value if it is of the right kind, and otherwise says what was `wanted`.
    fn visit_if<'de, V: Visitor<'de>>(self, right: bool, wanted: &str, visitor: V) -> Result<V::Value, Problem> {
        if right { self.deserialize_any(visitor) } else { Err(Problem::expected(wanted, self.value)) }
    }

    /// A whole number may be written as `1e6`.
    fn whole<T: TryFrom<i128>>(self, wanted: &str) -> Result<T, Problem> {
        let number = match self.value {
            Value::Integer(number) => Some(i128::from(*number)),
            Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(*number as i128),
            _ => None,
        };
        number.and_then(|number| number.try_into().ok()).ok_or_else(|| Problem::expected(wanted, self.value))
    }
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::String(text) => visitor.visit_str(text),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::Datetime(date) => visitor.visit_string(date.to_string()),
            Value::Array(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Value::Table(keys) => visitor
                .visit_map(Entries { rest: self.entries(keys), current: None })
                .map_err(|problem| blame_typo(problem, keys)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.visit_if(self.value.is_bool(), "true or false", visitor)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_i64(self.whole("a whole number")?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_u32(self.whole("a whole number from 0 to 4294967295")?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        // A seed that is too large for TOML is written as text.
        match self.value.as_str().and_then(|text| text.parse::<u64>().ok()) {
            Some(number) if i64::try_from(number).is_err() => visitor.visit_u64(number),
            _ => visitor.visit_u64(self.whole("a whole number, 0 or more")?),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let finite = self.value.is_integer() || self.value.as_float().is_some_and(f64::is_finite);
        self.visit_if(finite, "a number", visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.visit_if(self.value.is_str() || self.value.is_datetime(), "text in quotes", visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.visit_if(self.value.is_array(), "a list", visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        let right = self.value.as_array().is_some_and(|items| items.len() == length);
        self.visit_if(right, "a time and a value, such as [\"5m\", 900]", visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.visit_if(self.value.is_table(), "a table", visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, known: Form, visitor: V) -> Result<V::Value, Problem> {
        self.value.as_table().map_or(Ok(()), |keys| only(keys, known))?;
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, words: Form, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::String(word) => {
                let name = words.iter().find(|name| spells(word, name)).map_or(word.as_str(), |name| name);
                visitor.visit_enum(StrDeserializer::new(name))
            }
            other => Err(Problem::expected(format!("one of {}", words.join(", ")), other)),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 f32 char str bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Problem;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Problem> {
        let read = |(index, item)| seed.deserialize(Node::new(item)).map_err(|problem| problem.under(&[index]));
        self.0.next().map(read).transpose()
    }
}

struct Entries<'a, I> {
    rest: I,
    current: Option<(&'a String, Node<'a>)>,
}

impl<'de, 'a, I: Iterator<Item = (&'a String, Node<'a>)>> de::MapAccess<'de> for Entries<'a, I> {
    type Error = Problem;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Problem> {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Problem> {
        let (key, node) = self.current.expect("serde asks for a key before its value");
        seed.deserialize(node).map_err(|problem| problem.under(&[key]))
    }
}
