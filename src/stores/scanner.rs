//! A reading position in a string, for the stores' spellings. Regular expressions with captures
//! would take longer than the rest of a scan.

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn next_is(&self, test: impl Fn(u8) -> bool) -> bool {
        self.rest().bytes().next().is_some_and(test)
    }

    /// Passes over `word`, in any letter case.
    #[inline]
    pub fn eat(&mut self, word: &str) -> Option<()> {
        let found = self.text.as_bytes().get(self.at..self.at + word.len())?.eq_ignore_ascii_case(word.as_bytes());
        found.then(|| self.at += word.len())
    }

    /// The run of ASCII bytes that are alphanumeric or among `others`; it may be empty.
    #[inline]
    pub fn run(&mut self, others: &str) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| within(byte, others)).count();
        self.at += length;
        &rest[..length]
    }

    /// A run of `shortest` to `longest` bytes.
    #[inline]
    pub fn word(&mut self, others: &str, shortest: usize, longest: usize) -> Option<&'a str> {
        Some(self.run(others)).filter(|word| (shortest..=longest).contains(&word.len()))
    }

    /// Moves on only if `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// `prefix` and then a word, or nothing.
    #[inline]
    pub fn after(&mut self, prefix: &str, others: &str, shortest: usize, longest: usize) -> Option<&'a str> {
        self.attempt(|scanner| scanner.eat(prefix).and_then(|()| scanner.word(others, shortest, longest)))
    }
}

#[inline]
pub fn within(byte: u8, others: &str) -> bool {
    const IS_ALPHANUMERIC: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric();
            byte += 1;
        }
        table
    };
    IS_ALPHANUMERIC[usize::from(byte)] || others.bytes().any(|other| other == byte)
}

/// Each run of at least `shortest` bytes that pass the test, which only ASCII may. Most other bytes are never looked at.
pub fn long_runs(text: &str, shortest: usize, test: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while let Some(gap) = bytes.get(start..start + shortest)?.iter().rposition(|&byte| !test(byte)) {
            start += gap + 1;
        }
        let length = shortest + bytes[start + shortest..].iter().take_while(|&&byte| test(byte)).count();
        start += length;
        Some(&text[start - length..start])
    })
}

#[inline]
pub fn is_word(text: &str, others: &str, shortest: usize, longest: usize) -> bool {
    (shortest..=longest).contains(&text.len()) && text.bytes().all(|byte| within(byte, others))
}

pub fn is_number(text: &str) -> bool {
    (1..=18).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Each place where `word` stands whole, in any letter case.
pub fn whole_words(text: &str, word: &str) -> Vec<std::ops::Range<usize>> {
    let (text, word) = (text.to_ascii_lowercase(), word.to_ascii_lowercase());
    let goes_on = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    let places = text.match_indices(&word).map(|(at, _)| at..at + word.len());
    places.filter(|at| !text[..at.start].ends_with(goes_on) && !text[at.end..].starts_with(goes_on)).collect()
}

/// `text` with the last `old` in it, in any letter case, replaced.
pub fn replace_last(text: &str, old: &str, new: &str) -> String {
    match text.to_ascii_lowercase().rfind(&old.to_ascii_lowercase()) {
        Some(at) => format!("{}{new}{}", &text[..at], &text[at + old.len()..]),
        None => text.to_owned(),
    }
}
