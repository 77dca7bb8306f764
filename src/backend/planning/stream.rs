//! Progress, from the lines that `plan -json` prints.

use memchr::memmem;

pub struct Stream<'a> {
    progress: &'a dyn Fn(&str),
    /// How much of the output was looked at: whole lines only.
    seen: usize,
    refreshed: usize,
}

impl<'a> Stream<'a> {
    pub fn new(progress: &'a dyn Fn(&str)) -> Self {
        Self { progress, seen: 0, refreshed: 0 }
    }

    /// `output` is all that was printed so far.
    pub fn follow(&mut self, output: &[u8]) {
        let unseen = output.get(self.seen..).unwrap_or_default();
        let Some(end) = memchr::memrchr(b'\n', unseen) else { return };
        self.seen += end;
        let more = memmem::find_iter(&unseen[..end], br#""type":"refresh_complete""#).count();
        if more > 0 {
            self.refreshed += more;
            let noun = if self.refreshed == 1 { "resource" } else { "resources" };
            (self.progress)(&format!("Planning: {} {noun} refreshed", self.refreshed));
        }
    }
}
