//! Short searches in JSON text, sixteen bytes at a time.
//!
//! A state has a quote in every 15 bytes, and a call of `memchr` costs more than a search of that length.

use wide::u8x16;

/// The position of the first byte from `at` on that is no space. Near the text's end it may stop short of that.
#[inline]
pub fn after_spaces(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = block_at(bytes, at) {
        let others = block.simd_eq(u8x16::splat(b' ')).to_bitmask() ^ 0xffff;
        if others != 0 {
            return at + others.trailing_zeros() as usize;
        }
        at += 16;
    }
    at
}

/// The position of the first quote, backslash or control character from `at` on.
#[inline]
pub fn next_string_stop(bytes: &[u8], at: usize) -> Option<usize> {
    first_marked(bytes, at, |block| quotes_and_backslashes(block) | block.simd_eq(block.min(u8x16::splat(b' ' - 1))))
}

#[inline]
pub fn next_backslash(bytes: &[u8]) -> Option<usize> {
    first_marked(bytes, 0, |block| block.simd_eq(u8x16::splat(b'\\')))
}

/// `mark` must not mark a space.
#[inline]
fn first_marked(bytes: &[u8], mut at: usize, mark: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    while let Some(block) = block_at(bytes, at) {
        let marks = mark(block).to_bitmask();
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize);
        }
        at += 16;
    }
    let marks = mark(u8x16::from_array(padded(bytes.get(at..)?))).to_bitmask();
    (marks != 0).then(|| at + marks.trailing_zeros() as usize)
}

#[cold]
fn padded<const LENGTH: usize>(rest: &[u8]) -> [u8; LENGTH] {
    let mut block = [b' '; LENGTH];
    block[..rest.len()].copy_from_slice(rest);
    block
}

#[inline]
fn block_at(bytes: &[u8], at: usize) -> Option<u8x16> {
    bytes.get(at..at + 16)?.try_into().ok().map(u8x16::from_array)
}

#[inline]
fn quotes_and_backslashes(block: u8x16) -> u8x16 {
    block.simd_eq(u8x16::splat(b'"')) | block.simd_eq(u8x16::splat(b'\\'))
}

/// Visits each string of valid JSON that is no key, as it is spelled, until `test` holds for one.
pub fn any_string_value<'a>(json: &'a str, mut test: impl FnMut(&'a str) -> bool) -> bool {
    let bytes = json.as_bytes();
    let (blocks, rest) = bytes.as_chunks::<64>();
    let (mut start, mut escaped) = (None, usize::MAX);
    for (number, block) in blocks.iter().chain([&padded(rest)]).enumerate() {
        let mut marks = 0;
        for (quarter, part) in block.as_chunks().0.iter().enumerate() {
            marks |= u64::from(quotes_and_backslashes(u8x16::from_array(*part)).to_bitmask()) << (16 * quarter);
        }
        while marks != 0 {
            let at = 64 * number + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            if at == escaped {
                continue;
            }
            if bytes[at] == b'\\' {
                escaped = at + 1;
                continue;
            }
            let Some(first) = start.take() else {
                start = Some(at + 1);
                continue;
            };
            if bytes.get(at + 1) != Some(&b':') && test(&json[first..at]) {
                return true;
            }
        }
    }
    false
}
