//! The sort of object that an error is about.

use crate::stores::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Noun {
    /// A vault or a mount.
    Container,
    Secret,
    Parameter,
    Certificate,
    Key,
    Alias,
}

impl Noun {
    pub fn of_class(class: Class) -> Self {
        match class {
            Class::Container => Self::Container,
            Class::Secret => Self::Secret,
            Class::Certificate => Self::Certificate,
            Class::Key => Self::Key,
            Class::Alias => Self::Alias,
        }
    }

    /// Reads the word that a provider's message uses.
    pub(super) fn parse(word: &str) -> Option<Self> {
        let nouns = [("secret", Self::Secret), ("certificate", Self::Certificate), ("key", Self::Key)];
        nouns.into_iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling)).map(|(_, noun)| noun)
    }
}
