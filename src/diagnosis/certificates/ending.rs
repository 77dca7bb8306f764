//! Brings each certificate or credential together with the instance that made it and all that hold it.

use foldhash::HashMap;
use jiff::Timestamp;

use crate::diagnosis::case::Case;
use crate::diagnosis::knowledge::Knowledge;
use crate::evidence::{Origin, Status};
use crate::state::State;
use crate::stores::expiring::{Certificate, Holding, Issued, Renewal, find_texts};
use crate::stores::{Reference, Version};

pub struct Issuer<'a> {
    /// The label of its stack, unless that is this one.
    pub stack: Option<&'a str>,
    pub state: &'a State,
    pub issued: Issued,
    pub revoked: Option<(Timestamp, Origin)>,
}

/// One certificate or credential that is revoked, has expired, or expires soon.
#[derive(Default)]
pub struct Ending<'a> {
    pub certificate: Option<Certificate>,
    pub issuer: Option<&'a Issuer<'a>>,
    /// In this state only.
    pub holdings: Vec<Holding>,
}

impl<'a> Issuer<'a> {
    pub fn all_in(knowledge: &Knowledge, stack: Option<&'a str>, state: &'a State) -> Vec<Self> {
        let issuer = |issued| Self { stack, state, revoked: revocation(knowledge, &issued), issued };
        Issued::all_in(state).into_iter().map(issuer).collect()
    }

    /// Its address, and its stack if that is another.
    pub fn name(&self) -> String {
        let address = self.state.address(self.issued.instance);
        self.stack.map_or_else(|| address.to_string(), |stack| format!("{address} in {stack}"))
    }
}

fn revocation(knowledge: &Knowledge, issued: &Issued) -> Option<(Timestamp, Origin)> {
    let record = Reference::new(issued.record.clone()?, Version::Whole);
    knowledge.facts(&record.target, &record).find_map(|fact| match fact.status {
        Status::Present(presence) => Some((presence.revoked?, fact.origin)),
        _ => None,
    })
}

impl Ending<'_> {
    pub fn end(&self) -> Option<Timestamp> {
        self.certificate.as_ref().map(|it| it.end).or_else(|| self.issuer?.issued.end)
    }

    pub fn revoked(&self) -> Option<(Timestamp, Origin)> {
        self.issuer?.revoked
    }
}

pub fn all<'a>(case: Case, issuers: &'a [Issuer<'a>], found: Vec<(Certificate, Holding)>) -> Vec<Ending<'a>> {
    let mut endings = Endings::default();
    // An instance that only uploads a certificate comes last, so it counts as the issuer only if there is no other.
    let mut in_order: Vec<_> = issuers.iter().collect();
    in_order.sort_by_key(|issuer| issuer.issued.renewal == Renewal::Upload);
    let mut held_as = Vec::new();
    for issuer in in_order {
        let index = endings.index_of(issuer.issued.certificate.clone());
        endings.all[index].issuer.get_or_insert(issuer);
        held_as.extend(issuer.issued.held_as.as_deref().map(|text| (index, text)));
    }
    for (certificate, holding) in found {
        let index = endings.index_of(Some(certificate));
        endings.all[index].holdings.push(holding);
    }
    let mut endings = endings.all;
    let is_wanted = |ending: &Ending| {
        let dates = ending.end().zip(case.evidence.expiring_before);
        ending.revoked().is_some() || dates.is_some_and(|(end, limit)| end <= limit)
    };
    held_as.retain(|(index, _)| is_wanted(&endings[*index]));
    for (text, holding) in find_texts(case.state, &Vec::from_iter(held_as.iter().map(|(_, text)| *text))) {
        endings[held_as[text].0].holdings.push(holding);
    }
    endings.retain(is_wanted);
    endings
}

#[derive(Default)]
struct Endings<'a> {
    all: Vec<Ending<'a>>,
    by_certificate: HashMap<Certificate, usize>,
}

impl Endings<'_> {
    /// The entry for this certificate. A credential without a certificate always gets a new entry.
    fn index_of(&mut self, certificate: Option<Certificate>) -> usize {
        let mut index = self.all.len();
        if let Some(certificate) = &certificate {
            index = *self.by_certificate.entry(certificate.clone()).or_insert(index);
        }
        if index == self.all.len() {
            self.all.push(Ending { certificate, ..Ending::default() });
        }
        index
    }
}
