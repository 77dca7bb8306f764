//! The page of a plan: every change of every stack, under its ruling.

use std::sync::Arc;

use super::scene::Scene;
use super::story::{IF_APPLIED, TO_DO, labelled};
use super::text;
use super::tree::{Topic, Tree};
use crate::harm::{Basis, Outlook};
use crate::plan::Totals;
use crate::render::apply::{self, PlannedChange, RulingGroup};
use crate::render::{Line, Tone, finding};
use crate::words::{count, sentence};

const MOST_IN_DIGEST: usize = 4;

/// `names` is empty where there is only one stack.
pub fn of(scenes: &[Arc<Scene>], names: &[String]) -> Tree {
    let numbered = scenes.iter().enumerate();
    let mut all =
        Vec::from_iter(numbered.flat_map(|(stack, scene)| (0..scene.changes.len()).map(move |it| (stack, it))));
    let change = |&(stack, index): &(usize, usize)| &scenes[stack].changes[index];
    all.sort_by_key(|place| change(place).ruling);
    let mut tree = Tree { title: totals(scenes), ..Tree::default() };
    let marks = all.iter().map(|place| change(place).mark.len()).max().unwrap_or(0);
    for group in all.chunk_by(|one, next| change(one).ruling == change(next).ruling) {
        let ruling = change(&group[0]).ruling;
        let about = Topic::Group(vec![Line::plain(meaning(ruling))]);
        tree.add(0, Line::new(ruling.tone(), sentence(ruling.as_str()).trim_end_matches('.')), Line::default(), about);
        for place @ &(stack, index) in group {
            let PlannedChange { address, mark, action, .. } = change(place);
            let address = if address.is_empty() { "the whole plan" } else { address };
            let label = text::padded(Line::new(tone_of_mark(mark), mark), marks + 1).with(Tone::Plain, address);
            let note = Line::new(Tone::Muted, names.get(stack).map(|name| format!("{name}  ")).unwrap_or_default());
            let tone = if ruling == RulingGroup::Harmless { Tone::Muted } else { ruling.tone() };
            tree.add(1, label, note.with(tone, format!("{action:>7}")), Topic::Change { stack, index });
        }
    }
    tree
}

/// For the summary: the first changes that are not simply harmless.
pub fn digest(outlook: &Outlook, changes: &[PlannedChange]) -> Vec<Line> {
    let notable = &changes[..changes.partition_point(|change| change.ruling < RulingGroup::Harmless)];
    let line = |change: &PlannedChange| {
        let subject = if change.address.is_empty() { String::new() } else { format!("{}: ", change.address) };
        let label = Line::new(change.ruling.tone(), format!("{:<10}  ", change.ruling.as_str()));
        label.with(Tone::Heading, subject).with(Tone::Plain, &change.says)
    };
    let mut lines = Vec::from_iter(notable.iter().take(MOST_IN_DIGEST).map(line));
    let rest = notable.len().checked_sub(MOST_IN_DIGEST).filter(|rest| *rest > 0);
    lines.extend(rest.map(|rest| Line::labelled("", Tone::Muted, format!("and {rest} more, on the page of the plan"))));
    for notice in outlook.notices.iter().filter(|notice| notice.what.is_about_a_release()) {
        lines.push(Line::new(Tone::Warning, format!("{:<10}  ", "notice")).with(Tone::Plain, notice.what.says()));
    }
    lines.extend(apply::what_was_read(outlook).map(|read| Line::new(Tone::Muted, read)));
    lines
}

fn totals(scenes: &[Arc<Scene>]) -> Line {
    let (mut all, mut plans, mut failed) = (Totals::default(), 0, 0);
    for scene in scenes {
        match scene.session.diagnosis.outlook.basis {
            Basis::Plan(Totals { add, change, destroy }) => {
                (all.add, all.change, all.destroy) = (all.add + add, all.change + change, all.destroy + destroy);
                plans += 1;
            }
            Basis::FailedPlan => failed += 1,
            Basis::Prediction => {}
        }
    }
    let heading = if scenes.len() == 1 {
        "Plan".to_owned()
    } else {
        format!("{} of {}", count(plans + failed, "plan"), scenes.len())
    };
    let mut line = Line::new(Tone::Heading, heading);
    if plans > 0 {
        let parts = [
            (all.add, "add", Tone::Added),
            (all.change, "change", Tone::Warning),
            (all.destroy, "destroy", Tone::Removed),
        ];
        for (number, verb, tone) in parts {
            line = line
                .with(Tone::Muted, " · ")
                .with(if number == 0 { Tone::Muted } else { tone }, format!("{number} to {verb}"));
        }
    }
    if failed > 0 { line.with(Tone::Danger, format!(" · {failed} failed")) } else { line }
}

fn tone_of_mark(mark: &str) -> Tone {
    match mark {
        "+" => Tone::Added,
        "~" => Tone::Warning,
        "-" | "-/+" | "+/-" => Tone::Removed,
        _ => Tone::Muted,
    }
}

fn meaning(ruling: RulingGroup) -> &'static str {
    match ruling {
        RulingGroup::Harm => "An apply would destroy, overwrite or lose a secret or a key here.",
        RulingGroup::Failure => "The plan or the apply fails here.",
        RulingGroup::Doubt => "These changes may do harm, and tfmend could not check that.",
        RulingGroup::NotJudged => "No rule covers these changes. They do not stop the apply, so read them yourself.",
        RulingGroup::Allowed => "A rule objects to these changes, and you have allowed them.",
        RulingGroup::Harmless => "These changes harm no secret and no key. Each one says why.",
    }
}

/// `steps` say how to cure it or allow it.
pub fn detail(scene: &Scene, change: &PlannedChange, steps: Vec<Line>) -> Vec<Line> {
    let tone = if change.ruling == RulingGroup::Harmless { Tone::Plain } else { change.ruling.tone() };
    let mut lines = vec![Line::labelled(IF_APPLIED, tone, &change.says)];
    lines.extend(labelled(TO_DO, steps));
    lines.extend(labelled("Edit", change.edits.iter().flat_map(finding::edit)));
    for remark in &change.remarks {
        lines.push(Line::labelled(remark.label, remark.tone, &remark.says));
        lines.extend(remark.cure.iter().map(|cure| Line::labelled("", Tone::Plain, cure)));
    }
    let attributes = apply::attributes(&scene.session.scanned(), change);
    lines.extend((!attributes.is_empty()).then(Line::default));
    lines.extend(attributes);
    lines
}
