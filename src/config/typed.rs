//! Where a text is typed in what feeds one instance.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::Location;
use super::feeds::Feed;
use super::source::SourceFile;

/// With more spans than this, it is quicker to look a text up in its file, and then ask which span has it.
const MOST_SEARCHED: usize = 64;

pub struct FeedingSpans {
    /// Nearest first.
    spans: Vec<(Arc<SourceFile>, Range<usize>)>,
    /// Each file once, with the end of each of its spans by its start.
    by_file: Vec<(Arc<SourceFile>, BTreeMap<usize, usize>)>,
    /// Those of which only some part is used.
    partly_used: Option<Box<Self>>,
}

impl FeedingSpans {
    pub fn of(feeds: Vec<Feed>) -> Self {
        let (partly_used, used): (Vec<_>, Vec<_>) = feeds.into_iter().partition(|feed| feed.is_partly_used);
        Self { partly_used: Some(Box::new(Self::indexed(partly_used))), ..Self::indexed(used) }
    }

    /// The nearest literal that holds `needle`.
    pub fn locate(&self, needle: &str) -> Option<Location> {
        if let Some((source, offset)) = self.find_own(needle).next() {
            return Some(source.location(offset));
        }
        let mut found = self.partly_used.as_ref()?.find_own(needle).map(|(source, offset)| source.location(offset));
        let first = found.next()?;
        Some(Location { is_one_of_several: found.any(|other| other != first), ..first })
    }

    /// The literals that hold `needle`, each by its file and offset.
    pub fn find<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = (&'a SourceFile, usize)> {
        self.find_own(needle).chain(self.partly_used.iter().flat_map(move |spans| spans.find_own(needle)))
    }

    fn indexed(feeds: Vec<Feed>) -> Self {
        let mut spans = Vec::from_iter(feeds.into_iter().map(|feed| (feed.argument.source.clone(), feed.span)));
        spans.retain(|(_, span)| !span.is_empty());
        if spans.len() <= MOST_SEARCHED {
            return Self { spans, by_file: Vec::new(), partly_used: None };
        }
        let mut by_file: Vec<(Arc<SourceFile>, BTreeMap<usize, usize>)> = Vec::new();
        let mut files: Vec<_> = spans.iter().map(|(source, _)| source).collect();
        files.dedup_by(|one, other| Arc::ptr_eq(one, other));
        for file in files {
            if by_file.iter().all(|(known, _)| !Arc::ptr_eq(known, file)) {
                let own = spans.iter().filter(|(source, _)| Arc::ptr_eq(source, file)).map(|(_, span)| span.clone());
                by_file.push((file.clone(), outermost(own.collect())));
            }
        }
        Self { spans: Vec::new(), by_file, partly_used: None }
    }

    fn find_own<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = (&'a SourceFile, usize)> {
        let in_spans = self
            .spans
            .iter()
            .flat_map(move |(source, span)| source.find(needle, span.clone()).map(move |offset| (&**source, offset)));
        let in_files = self.by_file.iter().flat_map(move |(source, ends)| {
            let is_inside = |offset: &usize| ends.range(..=offset).next_back().is_some_and(|(_, end)| offset < end);
            source.find(needle, 0..usize::MAX).filter(is_inside).map(move |offset| (&**source, offset))
        });
        in_spans.chain(in_files)
    }
}

fn outermost(mut spans: Vec<Range<usize>>) -> BTreeMap<usize, usize> {
    spans.sort_by_key(|span| span.start);
    let (mut ends, mut reached) = (BTreeMap::new(), 0);
    for span in spans {
        if span.end > reached {
            reached = span.end;
            ends.insert(span.start, span.end);
        }
    }
    ends
}
