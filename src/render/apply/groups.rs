//! The rulings and remarks of an outlook, with those together that have one explanation.

use foldhash::HashMap;

use crate::config::Edit;
use crate::harm::{Harm, Outlook, Removal};
use crate::render::Tone;
use crate::state::Address;

/// Past this many, the instances that share a reason are counted, and so are the reasons. The JSON has them all.
const MOST_LISTED: usize = 10;

pub struct Group {
    pub label: &'static str,
    pub tone: Tone,
    /// An empty one stands for the whole plan.
    pub addresses: Vec<String>,
    pub says: String,
    pub cure: Option<String>,
    pub edits: Vec<Edit>,
    /// Each `ADDRESS@MARK` that allows one of them.
    pub allow: Vec<String>,
}

/// Worst first.
pub fn groups(outlook: &Outlook) -> Vec<Group> {
    let shown = |address: &Option<Address>| address.as_ref().map(ToString::to_string).unwrap_or_default();
    let failures = outlook.failures.iter().map(|it| {
        let group = Group::of("fails", Tone::Danger, it.shown_address().unwrap_or_default(), it.says());
        Group { cure: it.cure(), allow: Vec::from_iter(it.allow.clone()), ..group }
    });
    let doubts = outlook.doubts.iter().map(|it| {
        let group = Group::of("doubt", Tone::Warning, shown(&it.address), it.says());
        Group { cure: Some(it.next_step()), allow: Vec::from_iter(it.allow.clone()), ..group }
    });
    let allowed = outlook.allowed.iter().map(|it| Group::of("allowed", Tone::Muted, it.address.to_string(), it.says()));
    let unjudged = outlook
        .not_judged
        .iter()
        .map(|it| Group::of("not judged", Tone::Warning, it.address.clone(), why_not_judged(it.action)));
    let assumed =
        outlook.assumptions.iter().map(|it| Group::of("assumed", Tone::Warning, shown(&it.address), it.what.says()));
    let notices = outlook.notices.iter().map(|it| Group::of("notice", Tone::Plain, shown(&it.address), it.what.says()));
    let mut groups = of_harms(&outlook.harms);
    groups.extend(outlook.removals.iter().map(of_removal));
    groups.extend(
        [merged(failures), merged(doubts), merged(allowed), merged(unjudged), merged(assumed), merged(notices)]
            .into_iter()
            .flatten(),
    );
    groups
}

impl Group {
    fn of(label: &'static str, tone: Tone, address: String, says: String) -> Self {
        Self { label, tone, addresses: vec![address], says, cure: None, edits: Vec::new(), allow: Vec::new() }
    }
}

fn of_harms(harms: &[Harm]) -> Vec<Group> {
    let mut alike = std::collections::BTreeMap::<_, Vec<&Harm>>::new();
    harms.iter().for_each(|harm| alike.entry((harm.kind, harm.reason(), &harm.own_cure)).or_default().push(harm));
    let mut groups = Vec::new();
    for ((kind, reason, _), harms) in alike {
        let mut edits: Vec<Edit> = Vec::new();
        for edit in harms.iter().flat_map(|harm| harm.edits.clone()) {
            edits.extend((!edits.contains(&edit)).then_some(edit));
        }
        groups.push(Group {
            label: kind.as_str(),
            tone: Tone::Danger,
            addresses: harms.iter().map(|harm| harm.address.to_string()).collect(),
            says: if let [only] = harms[..] { only.says() } else { reason },
            cure: harms[0].cure(harms.len() == 1),
            edits,
            allow: harms.iter().filter_map(|harm| harm.allow.clone()).collect(),
        });
    }
    groups
}

pub(super) fn why_not_judged(action: &'static str) -> String {
    if action == "create" {
        return "The refresh did not find it, so the apply makes a new one. Check yourself what needs the old one."
            .to_owned();
    }
    format!("The apply would {} it. tfmend has no rule for what that loses, so check it yourself.", verb(action))
}

fn of_removal(removal: &Removal) -> Group {
    Group::of("in use", Tone::Warning, removal.address.to_string(), in_use(removal))
}

pub(super) fn in_use(removal: &Removal) -> String {
    let users = removal.users.iter().map(|(label, users)| format!("{label} ({})", listed(users).join(", ")));
    let (name, users) = (removal.target.short_name(), Vec::from_iter(users).join("; "));
    format!("The plan removes {name}, which another stack uses: {users}.")
}

fn merged(singles: impl Iterator<Item = Group>) -> Vec<Group> {
    let (mut groups, mut positions) = (Vec::<Group>::new(), HashMap::default());
    for single in singles {
        let position = *positions.entry((single.says.clone(), single.cure.clone())).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => {
                group.addresses.extend(single.addresses);
                group.allow.extend(single.allow);
            }
            None => groups.push(single),
        }
    }
    let rest = groups.split_off(groups.len().min(MOST_LISTED));
    if let Some(first) = rest.first() {
        let more = format!("and {} more", rest.iter().map(|group| group.addresses.len()).sum::<usize>());
        groups.push(Group::of(
            first.label,
            first.tone,
            more,
            "`tfmend guard --format json` lists them all.".to_owned(),
        ));
    }
    groups
}

pub fn listed(names: &[String]) -> Vec<String> {
    let more = (names.len() > MOST_LISTED).then(|| format!("and {} more", names.len() - MOST_LISTED));
    names.iter().take(MOST_LISTED).cloned().chain(more).collect()
}

/// As a plan's totals say it.
pub(super) fn verb(action: &'static str) -> &'static str {
    match action {
        "delete" => "destroy",
        "update" => "change",
        "create" => "create again",
        other => other,
    }
}
