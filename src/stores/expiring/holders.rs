//! Searching a whole state for certificates, and for the ids and passwords of what expires.

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::certificate::{self, Certificate};
use crate::state::State;
use crate::stores::Holder;
use crate::stores::place::{Place, places};

/// More certificates than this in one text are a list of trusted CAs, in which some have always expired.
const LONGEST_CHAIN: usize = 10;

/// One attribute that holds a certificate or a credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    pub holder: Holder,
    /// Without the keys inside a secret value.
    pub path: String,
    pub is_secret: bool,
}

#[derive(Default)]
pub struct CertificateSearch {
    pub found: Vec<(Certificate, Holding)>,
    pub unreadable: Vec<Holding>,
    pub trust_lists: Vec<Holding>,
}

pub fn find_certificates(state: &State) -> CertificateSearch {
    let read = |place: &Place| Some(certificate::in_text(place.text)).filter(|all| !all.is_empty());
    let mut search = CertificateSearch::default();
    for (certificates, holding) in in_each_place(state, certificate::may_be_in, read) {
        if certificates.len() > LONGEST_CHAIN {
            search.trust_lists.push(holding);
            continue;
        }
        if certificates.contains(&None) {
            search.unreadable.push(holding.clone());
        }
        search.found.extend(certificates.into_iter().flatten().map(|certificate| (certificate, holding.clone())));
    }
    search
}

/// Each place that has one of the texts, with that text's index.
pub fn find_texts(state: &State, texts: &[&str]) -> Vec<(usize, Holding)> {
    let Some(searcher) = AhoCorasick::new(texts).ok().filter(|_| !texts.is_empty()) else { return Vec::new() };
    let read = |place: &Place| {
        let mut indexes: Vec<_> =
            searcher.find_overlapping_iter(place.text).map(|it| it.pattern().as_usize()).collect();
        indexes.sort_unstable();
        indexes.dedup();
        Some(indexes).filter(|indexes| !indexes.is_empty())
    };
    // An escape in the JSON can hide a text from the first look.
    let found = in_each_place(state, |json| json.contains('\\') || searcher.is_match(json), read);
    found.into_iter().flat_map(|(indexes, holding)| indexes.into_iter().map(move |it| (it, holding.clone()))).collect()
}

/// Only an instance whose JSON passes `is_worth_parsing` is parsed.
fn in_each_place<T: Send>(
    state: &State,
    is_worth_parsing: impl Fn(&str) -> bool + Sync,
    read: impl Fn(&Place) -> Option<T> + Sync,
) -> Vec<(T, Holding)> {
    let is_wanted =
        |&index: &usize| state.instances[index].deposed.is_none() && is_worth_parsing(state.raw_attributes(index));
    let instances = (0..state.instances.len()).into_par_iter().filter(is_wanted).map(Holder::Instance);
    let search = |holder: Holder| {
        let mut found = Vec::new();
        places(state, holder, &holder.values(state), |place| found.extend(read(place).map(|it| (it, holding(place)))));
        found
    };
    instances.chain((0..state.outputs.len()).into_par_iter().map(Holder::Output)).flat_map_iter(search).collect()
}

fn holding(place: &Place) -> Holding {
    Holding {
        holder: place.holder,
        path: place.secrecy.masked_path(place.path).unwrap_or_else(|| place.path.to_string()),
        is_secret: place.secrecy.depth_of(place.path).is_some(),
    }
}
