//! Text that a pipeline hid behind `***`.

use crate::stores::find_references;

const STARS: &str = "***";

pub fn is_masked(text: &str) -> bool {
    text.contains(STARS)
}

pub fn is_masked_reference(word: &str) -> bool {
    // Twelve digits pass for an account, a project or a name.
    is_masked(word) && !find_references(&word.replace(STARS, "000000000000")).is_empty()
}
