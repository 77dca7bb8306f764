//! Reading a list to its end. One that is cut short proves nothing, so it is an error.

use std::collections::HashSet;

use serde_json::Value;

use crate::cloud::doubt::{CheckResult, Unanswered};

/// Azure secrets with 20,000 versions exist, at 25 a page.
const MOST_PAGES: usize = 4000;

/// `page` gets the last page's continuation, and gives its rows and its own. An empty page is not the end.
pub fn all_pages(
    mut page: impl FnMut(Option<&str>) -> CheckResult<(Vec<Value>, Option<String>)>,
) -> CheckResult<Vec<Value>> {
    let (mut rows, mut seen, mut continuation) = (Vec::new(), HashSet::new(), None);
    loop {
        let (more, next) = page(continuation.as_deref())?;
        rows.extend(more);
        let Some(next) = next.filter(|next| !next.is_empty()) else { return Ok(rows) };
        if !seen.insert(next.clone()) || seen.len() >= MOST_PAGES {
            return Err(Unanswered::new("the list does not end", "check this one with the store's own CLI"));
        }
        continuation = Some(next);
    }
}
