//! What to do next, in the screen's own keys.

use crate::diagnosis::{Kind, Repair};
use crate::harm::ApplyStatus;
use crate::render::{Line, Tone};
use crate::tui::keys::Action::{self, *};
use crate::tui::model::{Model, Page, Revealed, Reviewing, Tab};
use crate::tui::scene::{Scene, recover_commands};
use crate::words::count;
use crate::workflow::Permission;

/// A sentence with `{}` for the key of each action.
type Suggestion = (String, &'static [Action]);

pub fn next(model: &Model) -> Line {
    let (sentence, actions) = match (&model.review, &model.scene, model.page) {
        (Some(review), ..) => in_review(model, review),
        (_, None, _) => step("{} reads the state again; {} quits.", &[Reload, Quit]),
        (_, Some(scene), Page::Findings) => in_findings(model, scene),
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
    match model.scene.as_ref().map_or(0, |scene| scene.ticked(&model.staging)) {
        0 => step("{} shows the commands that you must run.", key),
        ticked => {
            step(format!("{{}} shows the diff of {}. Nothing changes until you say yes.", count(ticked, "repair")), key)
        }
    }
}

fn in_findings(model: &Model, scene: &Scene) -> Suggestion {
    let findings = scene.findings();
    let wanting = |repair| findings.iter().any(|finding| finding.recommended().repair == repair);
    let is_planned = scene.session.evidence.planned.is_some();
    let can_plan = scene.session.invocation.can_plan && !model.options.readonly;
    let selected = model.findings.finding(scene);
    let copies_command =
        selected.is_none_or(|it| !recover_commands(&findings[it], model.staging.choice(it)).is_empty());
    let shows_edit = selected.is_some_and(|it| findings[it].recommended().repair == Repair::EditConfig);
    let (state, harms) = (scene.session.state(), &scene.session.diagnosis.outlook.harms);
    let harms_tainted = harms.iter().filter_map(|harm| state.find(&harm.address)).any(|it| state.instances[it].tainted);
    let label = scene.session.loaded.source.name();
    let has_next_stack = model.overview.as_ref().is_some_and(|it| it.position_of(&label) < Some(it.stacks.len()));
    match () {
        () if !model.staging.is_empty() => to_review(model, &[Review]),
        () if scene.awaits_check() && model.written.is_empty() => match scene.repairable {
            0 => step("{} asks the cloud. No access? {} reads a log, {} takes what you know.", &[Check, Log, Assume]),
            _ => step("{} asks the cloud, or {} stages the repairs on this evidence.", &[Check, StageAll]),
        },
        () if !scene.session.diagnosis.suggested_moves.is_empty() => {
            step("the configuration has a successor. {} moves the state to it.", &[Move])
        }
        () if scene.repairable > 0
            && model.findings.finding(scene).is_some_and(|it| findings[it].recommended().repair == Repair::Recover) =>
        {
            step("{} copies the recover command for you to run. {} stages the other repairs.", &[Copy, StageAll])
        }
        () if scene.repairable > 0 || scene.has_cures => {
            step("{} stages all recommended repairs, {} only this one.", &[StageAll, Stage])
        }
        () if harms_tainted => step("{} stages removing the taint, so that the apply keeps the object.", &[Untaint]),
        () if has_next_stack && !model.written.is_empty() => {
            step("{} goes on to the next stack. Apply in the same order.", &[Stacks])
        }
        () if wanting(Repair::Recover) && copies_command => {
            step("{} copies the recover command. Run it yourself; then {} checks again.", &[Copy, Check])
        }
        () if wanting(Repair::Recover) => step("{} shows the recover commands, for you to run.", &[Top]),
        () if shows_edit => step("{} opens the file in your editor. Make the edit as shown.", &[Editor]),
        () if wanting(Repair::EditConfig) => {
            step("select an edit-config finding, and make its edit; then {} reads it.", &[Reload])
        }
        () if is_planned && scene.session.diagnosis.outlook.status() != ApplyStatus::Safe => {
            step("correct what the verdict shows; then {} reads again, and {} plans.", &[Reload, Guard])
        }
        () if is_planned && model.next_commands(scene).next().is_some() => {
            step("{} quits, and prints the command that applies this plan.", &[Quit])
        }
        () if findings.iter().any(|finding| finding.kind == Kind::Unverified) => {
            step("do what the finding says. Then {} checks again.", &[Check])
        }
        () if !is_planned
            && can_plan
            && findings.iter().all(|finding| finding.recommended().repair == Repair::Apply) =>
        {
            step("{} runs a plan, which shows whether an apply is safe.", &[Guard])
        }
        () if findings.is_empty() && model.written.is_empty() && !is_planned => {
            step("does a plan still fail? {} reads its log, {} an earlier state.", &[Log, Snapshot])
        }
        () if findings.iter().all(|finding| finding.recommended().repair == Repair::Apply) => {
            step("{} quits, and leaves the verdict and its commands on the terminal.", &[Quit])
        }
        () => step("each finding says what it needs. {} lists its other repairs.", &[Choose]),
    }
}

fn in_resources(model: &Model) -> Suggestion {
    let browser = &model.browser;
    match () {
        () if browser.revealed != Revealed::Nothing => step("moving, or {}, masks the values again.", &[Back]),
        () if !model.staging.is_empty() => to_review(model, &[Write]),
        () if browser.leaf.is_some() => {
            step("{} reveals this value; {} lists what uses its reference.", &[Reveal, Follow])
        }
        () if browser.query.uses.is_some() => step("{} goes back to where you came from.", &[Back]),
        () => step("{} searches addresses and references; {} shows only what is stale.", &[Find, Filter]),
    }
}

fn in_review(model: &Model, Reviewing { reviewed, tab, .. }: &Reviewing) -> Suggestion {
    match tab {
        Tab::Commands if reviewed.undoes.is_none() => {
            step("{} saves this, {} copies it, {} shows the next format.", &[Save, Copy, Format])
        }
        _ if !reviewed.review.repairs.refills.is_empty() && !reviewed.review.has_work() => {
            step("{} saves the script. Run it; then {} checks again.", &[Save, Check])
        }
        Tab::Edits => step("{} writes this, after a yes. Or {} opens the file in your editor.", &[Write, Editor]),
        _ if !reviewed.review.has_work() => {
            step("{} copies the command. Run it; then {} checks again.", &[Copy, Check])
        }
        _ if model.options.readonly || reviewed.unwritable.is_some() => {
            step("this state cannot be written here. {} exports the repair.", &[Save])
        }
        _ if model.rehearsed().is_some_and(|rehearsed| matches!(rehearsed.decision, Permission::Refused(_))) => {
            step("do not write. Correct the configuration; then {} reads it again.", &[Reload])
        }
        _ if model.objection().is_some() => {
            step("this repair needs a plan. {} tries again; {} writes without one.", &[Rehearse, Write])
        }
        _ if reviewed.undoes.is_some() => step("{} writes this undo, after a yes.", &[Write]),
        _ => step("{} writes this, after a yes. Or {} exports it as commands.", &[Write, Save]),
    }
}
