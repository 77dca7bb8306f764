//! What each store has to say about how its errors spell things.

use super::noun::Noun;
use crate::stores::Target;

pub trait StoreSyntax {
    /// Regular expressions for what the store's errors name, the surest first. The groups are `it` (a reference or a
    /// name), `noun`, `vault`, `version`, `location` and `account`.
    fn parts(&self) -> &'static [&'static str];

    /// The characters that a name may have besides letters and digits. Any other text may be a secret, and is dropped.
    fn name_punctuation(&self) -> &'static str;

    /// Whether the text is the whole id of one of the provider's resources, in the store or not.
    fn is_resource_id(&self, _text: &str) -> bool {
        false
    }

    fn noun_of(&self, target: &Target) -> Noun {
        Noun::of_class(target.class())
    }

    /// Whether an error can name objects that it is not about. Then only a reference with the error's noun counts.
    fn names_bystanders(&self) -> bool {
        false
    }
}
