//! The keys that have a given description. A key has no name, so nothing else tells which instance one belonged to.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use super::requests::{Api, Call};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::searches::MOST_CANDIDATES;
use crate::cloud::session::CheckSession;
use crate::evidence::Search;
use crate::stores::{self, aws};

type KeysByDescription = BTreeMap<String, Vec<stores::Target>>;

pub fn keys(session: &CheckSession, searches: &[&Search]) -> CheckResult<Vec<CheckResult<Vec<stores::Target>>>> {
    let mut places = BTreeMap::new();
    for search in searches {
        if let Search::DescribedAs { region, .. } = search {
            places.extend(aws::somewhere_in(region).map(|place| (region, place)));
        }
    }
    let api = Api::new(session, &Vec::from_iter(places.values()))?;
    let regions: BTreeMap<_, _> = places.iter().map(|(&region, place)| (region, in_region(&api, place))).collect();
    let answer = |search: &&Search| {
        let Search::DescribedAs { region, description } = search else { return Err(Unanswered::no_search()) };
        let keys = regions.get(region).ok_or_else(Unanswered::no_search)?.as_ref().map_err(Unanswered::clone)?;
        Ok(keys.get(description).cloned().unwrap_or_default())
    };
    Ok(searches.iter().map(answer).collect())
}

fn in_region(api: &Api, place: &aws::Target) -> CheckResult<KeysByDescription> {
    let listed = api.list(place, Call::ListKeys, "Keys")?;
    if listed.len() > MOST_CANDIDATES {
        let why = format!("the region has more than {MOST_CANDIDATES} keys");
        return Err(Unanswered::new(why, "look for the key's description in the AWS console"));
    }
    let described: Vec<_> = listed.par_iter().map(|row| describe(api, place, row)).collect::<CheckResult<_>>()?;
    let mut keys = KeysByDescription::new();
    for (description, key) in described.into_iter().flatten() {
        keys.entry(description).or_default().push(key);
    }
    Ok(keys)
}

fn describe(api: &Api, place: &aws::Target, row: &Value) -> CheckResult<Option<(String, stores::Target)>> {
    let arn = row["KeyArn"].required()?;
    let reply = match api.get(place, Call::DescribeKey(arn)) {
        // Each key has its own policy, and a role can describe the keys that it has managed.
        Err(doubt) if doubt.is_denial => return Ok(None),
        reply => reply?.unwrap_or_default(),
    };
    let description = reply["KeyMetadata"]["Description"].as_str().map(str::to_owned);
    Ok(description.zip(aws::parse(arn).map(|key| key.target)))
}
