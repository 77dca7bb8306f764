//! What the findings ask for, whatever the apply would do.

use std::collections::BTreeSet;

use super::report::Scanned;
use super::{Invocation, NextStep, renewal};
use crate::config::Edit;
use crate::diagnosis::{Choice, Diagnosis, Finding, Kind, Remedy, Repair};
use crate::evidence::{Origin, Relocation};
use crate::harm::{ApplyStatus, Basis, HarmCause};
use crate::quote::{sh, sh_command};
use crate::repair::Staging;
use crate::stores::{Effect, Role};
use crate::words::{count, first_and_others, sentence};

/// Past this many, the recover commands are left to the script.
const MOST_COMMANDS: usize = 4;

#[derive(Default)]
pub struct Work {
    pub sentences: Vec<String>,
    pub next: Vec<NextStep>,
    pub by_hand: Vec<String>,
    /// The last command changes the state.
    pub writes: bool,
    /// Something must be recovered or edited, which changes the plan.
    pub needs_operator: bool,
}

impl Work {
    pub fn of(scanned: &Scanned) -> Self {
        scanned.snapshot_at_hand.map_or_else(|| from_findings(scanned), |file| with_snapshot(scanned.invocation, file))
    }
}

/// A copy from an earlier state is safer than an import, and brings what the instance depends on.
fn with_snapshot(invocation: &Invocation, file: &str) -> Work {
    Work {
        sentences: vec![format!(
            "Instances have left the state, and {file} still has them. Scan again with that file."
        )],
        next: vec![NextStep::scan(invocation, &["--previous", file])],
        needs_operator: true,
        ..Work::default()
    }
}

/// The other findings are likely to change with the move, so nothing else is advised yet.
fn with_successor(diagnosis: &Diagnosis, invocation: &Invocation) -> Option<Work> {
    let sentence = |it: &Relocation| {
        format!(
            "The configuration has {} in place of {}, and that {} exists.",
            it.to.short_name(),
            it.from.short_name(),
            it.to.noun()
        )
    };
    let moves: Vec<_> = diagnosis.suggested_moves.iter().map(ToString::to_string).collect();
    let flags: Vec<_> = moves.iter().flat_map(|it| ["--move", it]).chain(["--edit"]).collect();
    (!moves.is_empty()).then(|| Work {
        sentences: diagnosis
            .suggested_moves
            .iter()
            .map(sentence)
            .chain(["If that is the successor, move the state to it.".to_owned()])
            .collect(),
        next: vec![NextStep::fix(invocation, &[&flags, invocation.writing].concat())],
        by_hand: Vec::new(),
        writes: true,
        needs_operator: true,
    })
}

fn from_findings(scanned: &Scanned) -> Work {
    let Scanned { diagnosis, invocation, evidence, .. } = scanned;
    let (is_asked, findings) = (evidence.checked().is_some(), &diagnosis.findings[..]);
    let mut work = Work { sentences: Vec::from_iter(obstacle(diagnosis)), ..Work::default() };
    if let Some(work) = with_successor(diagnosis, invocation) {
        return work;
    }
    work.add_recoveries(findings, invocation);
    work.add_refills(findings, invocation);
    if work.add_renames(findings, invocation) {
        return work;
    }
    let makes_edits = work.add_edits(diagnosis, invocation);
    work.add_repairs(scanned, makes_edits);
    work.offer_untaint(diagnosis);
    let unverified: Vec<_> = findings.iter().filter(|finding| finding.kind == Kind::Unverified).collect();
    let (logged, unanswered): (Vec<&Finding>, Vec<_>) =
        unverified.iter().partition(|it| it.evidence.iter().all(|line| line.origin == Origin::Log));
    let from_log = diagnosis.advice.iter().find_map(|advice| advice.verdict.clone()).filter(|_| !logged.is_empty());
    let open = Vec::from_iter(
        cannot_be_repaired(findings)
            .into_iter()
            .chain(expiries(diagnosis))
            .chain(from_log)
            .chain(could_not_check(&unanswered)),
    );
    // The refresh in an apply can erase the only sign that a generator has an old value.
    let is_held_adoption =
        |it: &Choice| matches!(it.repair, Repair::Adopt | Repair::Push) && matches!(it.remedy, Remedy::Blocked(_));
    work.needs_operator |= findings.iter().map(Finding::recommended).any(is_held_adoption);
    work.by_hand.extend(by_hand(diagnosis).chain(renewal::by_hand(scanned)));
    work.sentences.extend(renewal::sentences(diagnosis));
    let is_unsettled = (work.needs_operator && !makes_edits) || !open.is_empty() || !diagnosis.unreadable.is_empty();
    work.sentences.extend(open.into_iter().chain(cured_by_apply(scanned.diagnosis)).chain(without_findings(scanned)));
    if diagnosis.unchecked > 0 && (!is_asked || unverified.is_empty()) {
        work.sentences.push(format!("Not checked against the cloud: {}.", count(diagnosis.unchecked, "reference")));
    }
    if evidence.planned.is_none() && (is_unsettled || (!is_asked && diagnosis.unchecked > 0 && !work.writes)) {
        work.next.push(NextStep::scan(invocation, if is_asked { &[] } else { &["--live"] }));
    }
    work
}

impl Work {
    fn add_recoveries(&mut self, findings: &[Finding], invocation: &Invocation) {
        let recoveries = findings.iter().filter_map(|finding| match &finding.recommended().remedy {
            Remedy::Run(commands) => Some((&finding.cause_name, commands)),
            _ => None,
        });
        let mut recoveries = Vec::from_iter(recoveries);
        recoveries.dedup();
        let (names, commands): (Vec<_>, Vec<_>) = recoveries.into_iter().unzip();
        let Some(names) = first_and_others(&names, "object") else { return };
        self.needs_operator = true;
        self.sentences.push(format!("Recover {names} first. That needs no change to the state."));
        match commands.len() {
            ..=MOST_COMMANDS => {
                self.next.extend(commands.into_iter().flatten().map(|it| NextStep::preparing(sh_command(it))))
            }
            _ => self.next.push(NextStep::fix(invocation, &["--emit", "sh"])),
        }
    }

    fn add_refills(&mut self, findings: &[Finding], invocation: &Invocation) {
        let number =
            findings.iter().filter(|finding| matches!(finding.recommended().remedy, Remedy::Refill(_))).count();
        if number > 0 {
            self.needs_operator = true;
            self.sentences.push(format!(
                "The successor is missing {} that tfmend can copy. Export the script, run it, and then check again.",
                count(number, "value")
            ));
            self.next.push(NextStep::fix(invocation, &["--emit", "sh"]));
        }
    }

    /// Returns whether there are any. The other findings are likely to change with them, so nothing else is advised yet.
    fn add_renames(&mut self, findings: &[Finding], invocation: &Invocation) -> bool {
        let renamed = recommending(findings, Repair::Rename);
        if renamed.is_empty() {
            return false;
        }
        let can_edit = invocation.writing == ["--write"] && renamed.iter().any(|finding| finding.can_be_edited());
        self.sentences.push(format!(
            "The configuration seems to have only a new address for {}. If so, do not apply yet, as that would destroy what is at the old one. {}",
            count(renamed.len(), "instance"),
            if can_edit { "tfmend can write the moved blocks." } else { "tfmend can rename that in the state." }
        ));
        self.next.push(NextStep::fix(invocation, if can_edit { &["--edit", "--write"] } else { invocation.writing }));
        self.writes = true;
        true
    }

    /// Returns whether tfmend can make any of them.
    fn add_edits(&mut self, diagnosis: &Diagnosis, invocation: &Invocation) -> bool {
        let can_write = invocation.writing == ["--write"];
        let (own, by_hand): (Vec<_>, Vec<_>) = recommending(&diagnosis.findings, Repair::EditConfig)
            .into_iter()
            .partition(|it| can_write && it.can_be_edited());
        let cures = diagnosis.outlook.harms.iter().filter(|harm| can_write && harm.edits.iter().any(Edit::can_be_made));
        let edited: BTreeSet<_> =
            own.iter().map(|it| it.address.clone()).chain(cures.map(|harm| harm.address.to_string())).collect();
        if !edited.is_empty() {
            self.sentences.push(format!(
                "The configuration must change for {}. tfmend can make that edit.",
                count(edited.len(), "instance")
            ));
        }
        if !by_hand.is_empty() {
            let step = |finding: &&Finding| {
                let place = finding.edits.first().map(|edit| format!(", at {}", edit.at)).unwrap_or_default();
                sentence(&format!("{}{place}", finding.recommended().text))
            };
            self.by_hand.extend(by_hand.iter().map(step));
            let first = by_hand.iter().find_map(|finding| finding.edits.first());
            let place = first.map(|edit| format!(", starting at {}", edit.at)).unwrap_or_default();
            self.sentences.push(format!(
                "Edit the configuration for {}{place}, and scan again.",
                count(holders(&by_hand), "instance")
            ));
        }
        self.needs_operator |= !(own.is_empty() && by_hand.is_empty());
        !edited.is_empty()
    }

    /// Someone may have tainted it on purpose, so this is no step of its own.
    fn offer_untaint(&mut self, diagnosis: &Diagnosis) {
        let is_predicted = |index: usize| diagnosis.damages.get(index) == Some(&Effect::DESTROYS_TAINTED);
        let mut harms = diagnosis.outlook.harms.iter().enumerate();
        if let Some((_, harm)) = harms.find(|(index, harm)| harm.cause == HarmCause::Tainted || is_predicted(*index)) {
            let address = sh(&harm.address.to_string());
            self.sentences.push(format!(
                "{} is tainted. To keep it, run `tfmend fix --untaint {address} --write`.",
                harm.address
            ));
        }
    }

    fn add_repairs(&mut self, Scanned { diagnosis, invocation, evidence, .. }: &Scanned, makes_edits: bool) {
        let mut staging = Staging::default();
        staging.stage_recommended(diagnosis, 0..diagnosis.findings.len());
        let staged = staging.chosen().map(|(index, _)| &diagnosis.findings[index].recommended().remedy);
        let changes: Vec<_> = staged.filter(|remedy| remedy.changes_state()).collect();
        self.writes = makes_edits || !changes.is_empty();
        self.sentences.extend(
            (!changes.is_empty()).then(|| format!("{} can be repaired now.", count(changes.len(), "instance"))),
        );
        if makes_edits {
            self.next.push(NextStep::fix(invocation, &["--edit", "--write"]));
        } else if self.writes {
            let needs_script = !invocation.can_plan && changes.iter().any(|remedy| matches!(remedy, Remedy::Import(_)));
            // Only the plan of a move shows whether it needs an edit too.
            let may_need_edit = diagnosis.findings.iter().any(|it| it.is_part_of_move && it.needs_plan);
            // What a plan has shown of a secret's values, `fix` sees only if it plans before it has a repair.
            let may_need_edit = may_need_edit || (evidence.planned.is_some() && !diagnosis.adopting.is_empty());
            let flags = match invocation.writing {
                _ if needs_script => &["--emit", "sh"],
                ["--write"] if may_need_edit && invocation.can_plan => &["--edit", "--write"],
                writing => writing,
            };
            self.next.push(NextStep::fix(invocation, flags));
        }
        let recommended = diagnosis.findings.iter().filter(|finding| finding.recommended().remedy.changes_state());
        let waiting = Some(recommended.count() - changes.len()).filter(|&number| number > 0 && !makes_edits);
        self.sentences.extend(
            waiting.map(|it| format!("{} can be repaired only together with the rest.", count(it, "more instance"))),
        );
    }
}

/// What tfmend cannot do, and a new check would only ask for again.
fn by_hand(diagnosis: &Diagnosis) -> impl Iterator<Item = String> {
    let step = |finding: &Finding| match &finding.recommended().remedy {
        Remedy::Blocked(need) => Some(sentence(need)),
        Remedy::Nothing if finding.kind == Kind::Unverified || finding.expires_at.is_some() => {
            Some(sentence(&finding.recommended().text))
        }
        _ => None,
    };
    diagnosis.findings.iter().filter(|finding| finding.renewal.is_none()).filter_map(step).chain(obstacle(diagnosis))
}

fn recommending(findings: &[Finding], repair: Repair) -> Vec<&Finding> {
    findings.iter().filter(|finding| finding.recommended().repair == repair).collect()
}

fn cannot_be_repaired(findings: &[Finding]) -> Option<String> {
    let is_blocked = |finding: &&Finding| {
        let choice = finding.recommended();
        matches!(choice.remedy, Remedy::Blocked(_))
            || (choice.repair == Repair::None
                && !matches!(finding.kind, Kind::Unverified | Kind::Recoverable)
                && !finding.is_part_of_move
                && finding.renewal.is_none()
                && finding.expires_at.is_none())
    };
    let number = holders(&findings.iter().filter(is_blocked).collect::<Vec<_>>());
    (number > 0)
        .then(|| format!("tfmend cannot repair {} yet. Each finding says what to do first.", count(number, "instance")))
}

fn expiries(diagnosis: &Diagnosis) -> Option<String> {
    let ending = diagnosis.causes.iter().filter(|cause| cause.expires_at.is_some());
    let ending =
        ending.filter(|cause| diagnosis.findings[cause.findings.start].renewal.is_none()).map(|cause| &cause.name);
    Some(format!("Renew {}. The state needs no repair for that.", first_and_others(&Vec::from_iter(ending), "object")?))
}

fn could_not_check(unverified: &[&Finding]) -> Option<String> {
    let (why, instances) = (&unverified.first()?.summary, count(holders(unverified), "instance"));
    Some(format!("tfmend could not check {instances} ({why}). The objects may still exist, so do not remove them."))
}

fn cured_by_apply(Diagnosis { findings, outlook, .. }: &Diagnosis) -> Option<String> {
    if matches!(outlook.basis, Basis::Plan(_)) && outlook.status() != ApplyStatus::Safe {
        return None;
    }
    let mut applies = recommending(findings, Repair::Apply);
    applies.retain(|finding| finding.harm.is_none() && finding.renewal.is_none());
    let applies = Some(applies).filter(|applies| !applies.is_empty())?;
    let is_all = applies.len() == findings.len();
    let noun = if is_all || applies.iter().any(|it| it.role == Role::Producer) { "instance" } else { "consumer" };
    let opening = if is_all { "The state needs no repair. An" } else { "Then an" };
    let gets =
        match (applies.iter().any(|it| !it.attributes.is_empty()), applies.iter().any(|it| !it.copies.is_empty())) {
            (false, true) => "value",
            (true, true) => "reference or value",
            (_, false) => "reference",
        };
    Some(format!("{opening} apply gives the current {gets} to {}.", count(holders(&applies), noun)))
}

/// With a plan, its verdict says enough.
fn without_findings(Scanned { diagnosis, evidence, .. }: &Scanned) -> Option<String> {
    let unread = diagnosis
        .advice
        .iter()
        .any(|advice| advice.is_open)
        .then(|| "The log has no answer yet: see the note.".to_owned());
    let from_log = diagnosis.advice.iter().find_map(|advice| advice.verdict.clone()).or(unread);
    let of_references = || match (diagnosis.statuses.len(), diagnosis.unchecked) {
        (0, _) => "This state holds no reference to a secret store.".to_owned(),
        (all, 0) => format!("No reference is stale: {} checked.", count(all, "reference")),
        _ if evidence.checked().is_none() => "The state alone shows no stale reference.".to_owned(),
        _ => "No reference is stale, as far as the evidence shows.".to_owned(),
    };
    from_log.or_else(|| evidence.planned.is_none().then(of_references)).filter(|_| diagnosis.findings.is_empty())
}

/// Why no plan can succeed, whatever is done to the state.
pub fn obstacle(diagnosis: &Diagnosis) -> Option<String> {
    let names = first_and_others(&diagnosis.unreadable, "secret")?;
    Some(format!("Every plan fails while the newest version of {names} is disabled: enable it, or add a newer one."))
}

/// One instance can have a finding for each of several causes.
fn holders(findings: &[&Finding]) -> usize {
    findings.iter().map(|finding| &finding.address).collect::<BTreeSet<_>>().len()
}
