//! A sequence of numbers, stored as the steps between them. A stretch of steps that has occurred
//! before is stored as a reference to it, so a steady rhythm takes next to no room.

/// How many steps must repeat for a reference to be worth it.
const LEAST_MATCH: usize = 4;
const HASH_BITS: u32 = 8;

/// A token is an even number for one step, or an odd length followed by a distance.
pub struct Packed(Box<[u8]>);

impl Packed {
    pub fn new(numbers: impl Iterator<Item = u64>) -> Self {
        let step = |last: &mut u64, number| Some(zigzag(std::mem::replace(last, number), number));
        let steps: Vec<u64> = numbers.scan(0, step).collect();
        let mut last_seen = [0; 1 << HASH_BITS];
        let mut bytes = Vec::new();
        let mut at = 0;
        while at < steps.len() {
            let ahead = &steps[at..];
            let earlier = std::mem::replace(&mut last_seen[hash(ahead)], at);
            let length = ahead.iter().zip(&steps[earlier..]).take_while(|(a, b)| a == b).count();
            if earlier < at && length >= LEAST_MATCH {
                put(&mut bytes, (length as u64) << 1 | 1);
                put(&mut bytes, (at - earlier) as u64);
                at += length;
            } else {
                put(&mut bytes, steps[at] << 1);
                at += 1;
            }
        }
        Self(bytes.into())
    }

    pub fn unpack(&self) -> impl Iterator<Item = u64> {
        let mut bytes = self.0.iter().copied();
        let mut steps: Vec<u64> = Vec::new();
        while let Some(token) = take(&mut bytes) {
            if token & 1 == 0 {
                steps.push(token >> 1);
                continue;
            }
            let distance = take(&mut bytes).expect("a distance follows each length") as usize;
            for _ in 0..token >> 1 {
                steps.push(steps[steps.len() - distance]);
            }
        }
        steps.into_iter().scan(0, |last: &mut u64, step| {
            *last = if step & 1 == 0 { *last + step / 2 } else { *last - step / 2 };
            Some(*last)
        })
    }
}

/// The step between two numbers, with its sign in the lowest bit.
fn zigzag(from: u64, to: u64) -> u64 {
    from.abs_diff(to) << 1 | u64::from(to < from)
}

fn hash(steps: &[u64]) -> usize {
    let mix = |hash: u64, step: &u64| (hash ^ step).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (steps.iter().take(LEAST_MATCH).fold(0, mix) >> (64 - HASH_BITS)) as usize
}

/// Seven bits a byte, the lowest first. The eighth says that more follow.
fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take(bytes: &mut impl Iterator<Item = u8>) -> Option<u64> {
    let mut number = 0;
    for (byte, index) in bytes.zip(0..) {
        number |= u64::from(byte & 0x7F) << (7 * index);
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Random;

    #[test]
    fn any_sequence_comes_back_as_it_was() {
        for seed in 0..300 {
            let mut random = Random::new(seed);
            let largest = *random.pick(&[0, 1, 3, 1000, 1 << 52]);
            let numbers: Vec<u64> = (0..seed).map(|_| random.between(0, largest)).collect();
            assert!(Packed::new(numbers.iter().copied()).unpack().eq(numbers), "seed {seed}");
        }
    }

    #[test]
    fn a_steady_rhythm_takes_the_room_of_a_few_beats() {
        let in_bursts = (0..100_000).map(|commit| commit / 50 * 4071);
        assert!(Packed::new(in_bursts).0.len() < 32);
    }
}
