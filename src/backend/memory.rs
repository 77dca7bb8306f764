//! Trading speed for memory once an input is large.
//!
//! By default the allocator uses huge pages and keeps freed memory for a second. That makes a scan a fifth faster, and
//! costs about a tenth of a large file's size.

const LARGE_INPUT: usize = 64 << 20;

/// Call it after the input is read, as huge pages waste nothing on one large buffer.
pub fn spare_beside(input: &[u8]) {
    if input.len() < LARGE_INPUT {
        return;
    }
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    super::platform::stop_using_huge_pages();
}
