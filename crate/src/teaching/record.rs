//! A record's bytes: the key and then the value, each behind its length in four bytes, big-endian.

use crate::scenario::{Bytes, display_bytes};
use crate::view::{DecodedRecord, Malformed, RecordField};

/// How many bytes of one field a picture gets.
const SHOWN_BYTES: usize = 64;

pub fn encode(key: &[u8], value: &[u8]) -> Bytes {
    // The limit on a scenario's size keeps each length far inside 32 bits.
    let length = |field: &[u8]| (field.len() as u32).to_be_bytes();
    [&length(key), key, &length(value), value].concat().into()
}

/// The key and the value.
pub fn decode(bytes: &[u8]) -> Result<(&[u8], &[u8]), Malformed> {
    split(bytes, &mut |_, _| {})
}

/// Splits any bytes, such as those that a viewer has edited, as far as they make sense.
pub fn decode_record(bytes: &[u8]) -> DecodedRecord {
    let mut fields = Vec::new();
    let refusal = split(bytes, &mut |name, field| fields.push(describe(name, field))).err();
    if let Some(Malformed { left: left @ 1.., .. }) = refusal {
        fields.push(describe("rest", &bytes[bytes.len() - left..]));
    }
    DecodedRecord { fields, refusal }
}

fn split<'a>(
    mut rest: &'a [u8],
    found: &mut dyn FnMut(&'static str, &[u8]),
) -> Result<(&'a [u8], &'a [u8]), Malformed> {
    let mut take = |field, needed: u32| {
        let malformed = Malformed { field, needed, left: rest.len() };
        let taken = rest.split_off(..needed as usize).ok_or(malformed)?;
        found(field, taken);
        Ok(taken)
    };
    let length = big_endian(take("key_length", 4)?);
    let key = take("key", length)?;
    let length = big_endian(take("value_length", 4)?);
    let value = take("value", length)?;
    match rest.len() {
        0 => Ok((key, value)),
        left => Err(Malformed { field: "rest", needed: 0, left }),
    }
}

fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, byte| number << 8 | u32::from(*byte))
}

fn describe(name: &'static str, field: &[u8]) -> RecordField {
    let digits = field.iter().take(SHOWN_BYTES).flat_map(|byte| [byte >> 4, byte & 15]);
    RecordField {
        name,
        size: field.len(),
        hex: digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect(),
        reading: match name {
            "key_length" | "value_length" => big_endian(field).to_string(),
            _ => abridged(field),
        },
    }
}

/// A key or a value for the stage, whose cost must not follow the size of what was written.
pub fn abridged(bytes: &[u8]) -> String {
    if bytes.len() <= SHOWN_BYTES {
        return display_bytes(bytes);
    }
    // Cutting inside a character would turn the whole text into hex.
    let starts_character = |at: &usize| bytes[*at] & 0xC0 != 0x80;
    let cut = (SHOWN_BYTES - 3..=SHOWN_BYTES).rfind(starts_character).unwrap_or(SHOWN_BYTES);
    display_bytes(&bytes[..cut]) + "…"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Random;

    fn some_bytes(random: &mut Random) -> Vec<u8> {
        // Mostly small numbers, so that data often looks like a length.
        let top = *random.pick(&[1, 4, 255]);
        (0..random.between(0, 300) / random.between(1, 40))
            .map(|_| random.between(0, top) as u8)
            .collect()
    }

    #[test]
    fn records_round_trip_and_no_cut_or_padded_one_decodes() {
        for seed in 0..300 {
            let random = &mut Random::new(seed);
            let (key, value) = (some_bytes(random), some_bytes(random));
            let bytes = encode(&key, &value);
            assert_eq!(decode(&bytes), Ok((&key[..], &value[..])), "seed {seed}");
            for end in 0..bytes.len() {
                assert!(decode(&bytes[..end]).is_err(), "seed {seed}, cut at {end}");
            }
            let padded = [&bytes[..], &[0]].concat();
            assert_eq!(decode(&padded), Err(Malformed { field: "rest", needed: 0, left: 1 }));
        }
    }

    #[test]
    fn edited_bytes_are_refused_unless_they_are_exactly_another_record() {
        let (mut accepted, mut refused) = (0, 0);
        for seed in 0..2000 {
            let random = &mut Random::new(seed);
            let mut bytes = encode(&some_bytes(random), &some_bytes(random)).to_vec();
            let at = random.between(0, bytes.len() as u64 - 1) as usize;
            bytes[at] ^= 1 << random.between(0, 7);
            match decode(&bytes) {
                Ok((key, value)) => {
                    assert_eq!(*encode(key, value), *bytes, "seed {seed}");
                    accepted += 1;
                }
                Err(_) => refused += 1,
            }
            let covered: usize = decode_record(&bytes).fields.iter().map(|f| f.size).sum();
            assert_eq!(covered, bytes.len(), "seed {seed}");
        }
        assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
    }

    #[test]
    fn a_length_that_is_too_long_names_the_field_that_falls_short() {
        let decoded = decode_record(b"\0\0\0\x01k\xff\xff\xff\xffv");
        let fields: Vec<_> =
            decoded.fields.iter().map(|f| (f.name, &*f.hex, &*f.reading)).collect();
        let expected = [
            ("key_length", "00000001", "1"),
            ("key", "6b", "k"),
            ("value_length", "ffffffff", "4294967295"),
            ("rest", "76", "v"),
        ];
        assert_eq!(fields, expected);
        assert_eq!(decoded.refusal, Some(Malformed { field: "value", needed: u32::MAX, left: 1 }));
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        assert_eq!(abridged("课".repeat(30).as_bytes()), "课".repeat(21) + "…");
    }
}
