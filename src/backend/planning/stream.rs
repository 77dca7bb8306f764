//! Progress, from the lines that `plan -json` prints.

use memchr::memmem;

use crate::words::count;

pub struct Stream<'a> {
    progress: &'a dyn Fn(&str),
    /// How much of the output was looked at: whole lines only.
    seen: usize,
    refreshed: usize,
    expected: Option<usize>,
}

impl<'a> Stream<'a> {
    pub fn new(progress: &'a dyn Fn(&str), expected: Option<usize>) -> Self {
        Self { progress, seen: 0, refreshed: 0, expected }
    }

    /// `output` is all that was printed so far.
    pub fn follow(&mut self, output: &[u8]) {
        let unseen = output.get(self.seen..).unwrap_or_default();
        let Some(end) = memchr::memrchr(b'\n', unseen) else { return };
        self.seen += end;
        let more = memmem::find_iter(&unseen[..end], br#""type":"refresh_complete""#).count();
        if more > 0 {
            self.refreshed += more;
            let so_far = match self.expected.filter(|expected| *expected >= self.refreshed) {
                Some(expected) => format!("{} of {}", self.refreshed, count(expected, "resource")),
                None => count(self.refreshed, "resource"),
            };
            (self.progress)(&format!("Planning: {so_far} refreshed"));
        }
    }
}
