//! Values: what a scenario writes, and what a property reads.

use std::fmt::{self, Write};
use std::rc::Rc;

use super::units::format_duration;
use crate::kernel::Time;

/// A key or a row's value. Text is UTF-8.
pub type Bytes = Rc<[u8]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    None,
    Number(u64),
    Duration(Time),
    Lsn(u64),
    Bytes(Bytes),
}

impl Value {
    pub fn count(count: usize) -> Self {
        Self::Number(count as u64)
    }

    /// Items joined by one space, or `none` if there are none.
    pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
        if items.is_empty() { Self::None } else { items.join(" ").as_str().into() }
    }

    /// The value as an `expect` would write it.
    pub fn to_source(&self) -> String {
        match self {
            Self::Bytes(bytes) => quote(bytes),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Duration(duration) => f.write_str(&format_duration(*duration)),
            Self::Lsn(lsn) => f.write_str(&format_lsn(*lsn)),
            Self::Bytes(bytes) if &**bytes == b"none" => f.write_str("'none'"),
            Self::Bytes(bytes) => f.write_str(&display_bytes(bytes)),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Bytes(text.as_bytes().into())
    }
}

impl From<Bytes> for Value {
    fn from(bytes: Bytes) -> Self {
        Self::Bytes(bytes)
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { "true" } else { "false" }.into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

/// Two unpadded hex halves, as PostgreSQL prints an LSN.
pub fn format_lsn(lsn: u64) -> String {
    format!("{:X}/{:X}", lsn >> 32, lsn & 0xFFFF_FFFF)
}

/// Text as it is, and anything else as `x'00ff'`.
pub fn display_bytes(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => text.into(),
        _ => hex_literal(bytes),
    }
}

/// One word of a scenario that reads back as exactly these bytes.
pub fn quote(bytes: &[u8]) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:".contains(c);
    match std::str::from_utf8(bytes) {
        Ok(text) if text.contains(char::is_control) => hex_literal(bytes),
        Ok(text) if text.is_empty() || text.eq_ignore_ascii_case("none") => format!("'{text}'"),
        Ok(text) if text.chars().all(plain) => text.into(),
        Ok(text) => format!("'{}'", text.replace('\'', "''")),
        Err(_) => hex_literal(bytes),
    }
}

fn hex_literal(bytes: &[u8]) -> String {
    let mut literal = String::from("x'");
    for byte in bytes {
        let _ = write!(literal, "{byte:02x}");
    }
    literal + "'"
}
