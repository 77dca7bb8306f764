//! What to do next, in the screen's own keys.

use crate::diagnosis::{Kind, Repair};
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action::{self, *};
use crate::tui::model::{Model, OpenReview, Page, Revealed, Tab};
use crate::tui::scene::Scene;
use crate::tui::standing::Standing;
use crate::tui::tree::Topic;
use crate::words::count;
use crate::workflow::Permission;

/// A sentence with `{}` for the key of each action.
type Suggestion = (String, &'static [Action]);

pub fn next(model: &Model) -> Line {
    let (sentence, actions) = match (&model.review, &model.estate, model.page) {
        (Some(review), ..) => in_review(model, review),
        (_, None, _) => step("{} reads the state again; {} quits.", &[Reload, Quit]),
        _ if model.is_in_stacks => step("{} and {} choose a stack. {} shows it.", &[Down, Up, Narrow]),
        (_, Some(estate), Page::Findings) => in_findings(model, estate),
        (_, Some(estate), Page::Plan) => in_plan(model, estate),
        (_, _, Page::Secret) => in_secret(model),
        (_, _, Page::Resources) => in_resources(model),
        _ if model.history.is_empty() || model.options.readonly => {
            step("{} lists the backend's earlier versions. {} goes back.", &[Action::Versions, Back])
        }
        _ => step("{} previews an undo of this write. {} lists the backend's versions.", &[Revert, Action::Versions]),
    };
    let mut keys = actions.iter().map(|action| model.key(*action));
    sentence.split("{}").fold(Line::new(Tone::Heading, "Next: "), |line, words| {
        line.with(Tone::Plain, words).with(Tone::Command, keys.next().unwrap_or_default())
    })
}

fn step(sentence: impl Into<String>, actions: &'static [Action]) -> Suggestion {
    (sentence.into(), actions)
}

fn to_review(model: &Model, key: &'static [Action]) -> Suggestion {
    match model.estate.as_ref().map_or(0, |estate| model.staging.ticked(estate)) {
        0 => step("{} shows the commands that you must run.", key),
        ticked => {
            step(format!("{{}} shows the diff of {}. Nothing changes until you say yes.", count(ticked, "repair")), key)
        }
    }
}

fn shown<'e>(model: &Model, estate: &'e EstateScene) -> impl Iterator<Item = &'e Scene> + Clone {
    model.shown_scenes(estate).map(|(_, scene)| scene)
}

fn in_findings(model: &Model, estate: &EstateScene) -> Suggestion {
    let any = |holds: &dyn Fn(&Scene) -> bool| shown(model, estate).any(holds);
    let is_repairable = any(&|scene| scene.repairable > 0);
    let selected = model.findings.finding(estate).map(|listed| estate.finding(listed).recommended().repair);
    let selected_source = model.findings.finding(estate).filter(|_| model.selected_commands(estate).is_empty());
    let selected_source = selected_source.map(|it| &estate.scenes[estate.findings[it].stack].session.loaded.source);
    match () {
        () if !model.staging.is_empty() => to_review(model, &[Review]),
        () if shown(model, estate).next().is_none() => step("correct that; then {} reads it again.", &[Reload]),
        () if any(&|scene| scene.session.evidence.late_objection.is_some()) => {
            step("{} opens the history, where {} undoes the write.", &[Third, Revert])
        }
        () if selected_source.is_some_and(|source| source.command_to_unlock().is_some()) => {
            step("if the lock's run is dead, {} copies the unlock. Then {} reads again.", &[Copy, Reload])
        }
        () if any(&Scene::awaits_check) && model.written.is_empty() => match is_repairable {
            false => {
                step("{} asks the cloud. No access? {} reads a log, {} takes what you know.", &[Check, Log, Assume])
            }
            true => step("{} asks the cloud, or {} stages the repairs on this evidence.", &[Check, StageAll]),
        },
        () if any(&|scene| !scene.session.diagnosis.suggested_moves.is_empty()) => {
            step("the configuration has a successor. {} moves the state to it.", &[Move])
        }
        () if is_repairable && selected == Some(Repair::Recover) => {
            step("{} copies the recover command for you to run. {} stages the other repairs.", &[Copy, StageAll])
        }
        () if is_repairable || any(&|scene| !scene.curable.is_empty()) => {
            step("{} stages all recommended repairs, {} only this one.", &[StageAll, Stage])
        }
        () if any(&Scene::harms_tainted) => {
            step("{} stages removing the taint, so that the apply keeps the object.", &[Untaint])
        }
        () => with_nothing_to_stage(model, estate, selected),
    }
}

fn with_nothing_to_stage(model: &Model, estate: &EstateScene, selected: Option<Repair>) -> Suggestion {
    let mut findings = shown(model, estate).flat_map(Scene::findings);
    let wanting = |repair| findings.clone().any(|finding| finding.recommended().repair == repair);
    let only_applies = findings.clone().all(|finding| finding.recommended().repair == Repair::Apply);
    let worst = shown(model, estate).map(|scene| scene.standing).min().unwrap_or(Standing::NotPlanned);
    let is_planned = shown(model, estate).any(|scene| scene.session.evidence.planned.is_some());
    let lacks_plan = |scene: &Scene| scene.session.evidence.planned.is_none() && scene.session.invocation.can_plan;
    let can_plan = shown(model, estate).any(lacks_plan) && !model.options.readonly;
    let has_commands = model.next_commands(estate).next().is_some();
    match () {
        () if wanting(Repair::Recover) && (selected.is_none() || !model.selected_commands(estate).is_empty()) => {
            step("{} copies the recover command. Run it yourself; then {} checks again.", &[Copy, Check])
        }
        () if wanting(Repair::Recover) => step("{} shows the recover commands, for you to run.", &[Top]),
        () if selected == Some(Repair::EditConfig) => {
            step("{} opens the file in your editor. Make the edit as shown.", &[Editor])
        }
        () if wanting(Repair::EditConfig) => {
            step("select an edit-config finding, and make its edit; then {} reads it.", &[Reload])
        }
        () if is_planned && has_commands && selected.is_none() && (worst < Standing::Lapsed || !can_plan) => {
            step("{} copies the commands for you to run. Then {} plans again.", &[Copy, Guard])
        }
        () if is_planned && worst < Standing::Lapsed => {
            step("{} shows each change with its ruling. After a correction, {} plans.", &[Fourth, Guard])
        }
        () if is_planned && has_commands && !can_plan => step("{} shows the commands that apply this.", &[Top]),
        () if findings.clone().any(|finding| finding.kind == Kind::Unverified) => {
            step("do what the finding says. Then {} checks again.", &[Check])
        }
        () if can_plan && (only_applies || estate.has_several()) => {
            step("{} runs a plan, which shows whether an apply is safe.", &[Guard])
        }
        () if findings.next().is_none() && model.written.is_empty() && !is_planned => {
            step("does a plan still fail? {} reads its log, {} an earlier state.", &[Log, Snapshot])
        }
        () if only_applies => step("{} quits, and leaves the verdict and its commands on the terminal.", &[Quit]),
        () => step("each finding says what it needs. {} lists its other repairs.", &[Choose]),
    }
}

fn in_plan(model: &Model, estate: &EstateScene) -> Suggestion {
    let selected = model.selected_change(estate);
    let has_cure = selected.is_some_and(|(stack, change)| estate.scenes[stack].cure_of(change).is_some());
    let is_unchecked = !estate.survey.is_checked() && shown(model, estate).any(|it| it.standing < Standing::Safe);
    match selected {
        _ if !model.staging.is_empty() => to_review(model, &[Review]),
        _ if shown(model, estate).all(|scene| scene.session.evidence.planned.is_none()) => {
            step("{} runs a plan, and gives each of its changes a ruling.", &[Guard])
        }
        _ if is_unchecked => step("{} asks the cloud, which these rulings need.", &[Check]),
        Some((stack, change)) if !estate.scenes[stack].commands_for(change).is_empty() => {
            step("{} copies the recover command. Run it yourself; then {} plans again.", &[Copy, Guard])
        }
        Some(_) if has_cure => step("{} stages the cure of this change, {} all cures.", &[Stage, StageAll]),
        Some((_, change)) if !change.allow.is_empty() && change.cure.is_some() && model.offers(Allow) => {
            if model.options.inputs.plan.is_some() {
                return step(
                    "do what the detail says, plan again, and {} reads it. Or {} allows it.",
                    &[Reload, Allow],
                );
            }
            step("do what the detail says, and {} plans again. Or {} allows it.", &[Guard, Allow])
        }
        _ => step("{} searches the changes, {} folds them. {} has the verdict.", &[Find, Fold, First]),
    }
}

fn in_secret(model: &Model) -> Suggestion {
    let is_checked = model.estate.as_ref().is_some_and(|estate| estate.survey.is_checked());
    match model.tree().and_then(|view| view.selected()).map(|branch| &branch.topic) {
        _ if !is_checked => step("{} asks the cloud for its versions. {} goes back.", &[Check, Back]),
        Some(Topic::Version { commands, .. }) if !commands.is_empty() => {
            step("{} copies the commands that restore this version. {} goes back.", &[Copy, Back])
        }
        Some(Topic::Use { .. }) => step("{} shows this instance. {} goes back.", &[Visit, Back]),
        _ => step("{} searches, {} folds. {} goes back.", &[Find, Fold, Back]),
    }
}

fn in_resources(model: &Model) -> Suggestion {
    let browser = &model.browser;
    match () {
        () if browser.revealed != Revealed::Nothing => step("moving, or {}, masks the values again.", &[Back]),
        () if !model.staging.is_empty() => to_review(model, &[Write]),
        () if browser.leaf.is_some() => step("{} reveals this value; {} opens its secret.", &[Reveal, Follow]),
        () if browser.is_visit => step("{} goes back to where you came from.", &[Back]),
        () => step("{} searches addresses and attributes; {} shows only what is stale.", &[Find, Filter]),
    }
}

fn in_review(model: &Model, OpenReview { reviewed, tab, .. }: &OpenReview) -> Suggestion {
    match tab {
        Tab::Commands if reviewed.undoes.is_none() => {
            step("{} saves this, {} copies it, {} shows the next format.", &[Save, Copy, Format])
        }
        _ if reviewed.joint.total(|review| review.repairs.refills.len()) > 0 && !reviewed.joint.has_work() => {
            step("{} saves the script. Run it; then {} checks again.", &[Save, Check])
        }
        Tab::Edits => step("{} writes this, after a yes. Or {} opens the file in your editor.", &[Write, Editor]),
        _ if !reviewed.joint.has_work() => step("{} copies the command. Run it; then {} checks again.", &[Copy, Check]),
        _ if model.options.readonly || reviewed.unwritable.is_some() => {
            step("this state cannot be written here. {} exports the repair.", &[Save])
        }
        _ if model.rehearsed().is_some_and(|rehearsed| matches!(rehearsed.decision(), Permission::Refused(_))) => {
            step("do not write. Correct the configuration; then {} reads it again.", &[Reload])
        }
        _ if !model.objections().is_empty() => {
            step("this repair needs a plan. {} tries again; {} writes without one.", &[Rehearse, Write])
        }
        _ if reviewed.undoes.is_some() => step("{} writes this undo, after a yes.", &[Write]),
        _ => step("{} writes this, after a yes. Or {} exports it as commands.", &[Write, Save]),
    }
}
