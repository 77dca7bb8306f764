//! Whether an apply is safe in one stack, and the one line that says so for all of them.

use std::sync::Arc;

use super::scene::Scene;
use crate::evidence::PlanLapse;
use crate::harm::{ApplyStatus, Basis};
use crate::problem::Problem;
use crate::render::report::Scanned;
use crate::render::{Line, Tone, apply, verdict};
use crate::words::{count, sentence};
use crate::workflow::Session;

const MOST_ROWS: usize = 12;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Harmful,
    /// An apply destroys what seems to have only a new address.
    Renamed,
    Fails,
    Doubted,
    /// A plan was wanted, but none could be made.
    Unplannable,
    Lapsed,
    NotPlanned,
    Safe,
}

impl Standing {
    pub fn of(Scanned { diagnosis, evidence, unplanned, .. }: &Scanned) -> Self {
        match (diagnosis.outlook.status(), diagnosis.outlook.basis) {
            _ if verdict::banner(diagnosis).is_some() => Self::Harmful,
            _ if unplanned.is_some() => Self::Unplannable,
            (ApplyStatus::Safe, _) | (_, Basis::Prediction) if diagnosis.awaits_rename() => Self::Renamed,
            (ApplyStatus::Safe, _) => Self::Safe,
            (ApplyStatus::Fails, _) => Self::Fails,
            (_, Basis::Prediction) if evidence.plan_lapse.is_some() => Self::Lapsed,
            (_, Basis::Prediction) => Self::NotPlanned,
            _ => Self::Doubted,
        }
    }

    /// Its sign, its word and their tone.
    pub fn shown(self) -> (&'static str, &'static str, Tone) {
        match self {
            Self::Harmful | Self::Renamed => ("✗", "do not apply", Tone::Danger),
            Self::Fails => ("✗", "apply fails", Tone::Danger),
            Self::Doubted => ("?", "may do harm", Tone::Warning),
            Self::Unplannable => ("?", "no verdict", Tone::Warning),
            Self::Lapsed => ("?", "plan is old", Tone::Warning),
            Self::NotPlanned => ("?", "not planned", Tone::Muted),
            Self::Safe => ("✓", "safe", Tone::Good),
        }
    }
}

/// The verdict in one line. It is about the worst stacks, and names `leading` first if that is one of them. `names` is
/// empty if there is only one stack.
pub fn headline(scenes: &[Arc<Scene>], names: &[String], leading: Option<usize>, unreadable: usize) -> Line {
    let worst = scenes.iter().map(|scene| scene.standing).min().unwrap_or(Standing::NotPlanned);
    let places = Vec::from_iter((0..scenes.len()).filter(|&place| scenes[place].standing == worst));
    let Some(place) = leading.filter(|it| places.contains(it)).or(places.first().copied()) else {
        return Line::default();
    };
    let first = &scenes[place];
    let within = match (names.get(place), places.len()) {
        (None, _) => String::new(),
        (Some(name), 1) => format!(" in {name}"),
        (Some(_), number) => format!(" in {}", count(number, "stack")),
    };
    let (tone, text) = match worst {
        Standing::Harmful => {
            let whose = names.get(place).filter(|_| places.len() > 1).map(|it| format!(" {it}:")).unwrap_or_default();
            let why = verdict::why_not_to_apply(&first.session.diagnosis).unwrap_or_default();
            (Tone::Plain, format!("DO NOT APPLY{within}.{whose} {why}"))
        }
        Standing::Renamed => {
            (Tone::Warning, format!("Do not apply{within} yet. An apply destroys what seems only renamed."))
        }
        Standing::Fails => (Tone::Danger, format!("Do not apply{within} yet. The plan or the apply fails.")),
        Standing::Doubted if first.session.evidence.late_objection.is_some() => {
            (Tone::Danger, format!("Do not apply{within}. The whole plan has objected to the last write."))
        }
        Standing::Doubted => {
            (Tone::Warning, format!("Do not apply{within} yet. tfmend could not check all that the plan changes."))
        }
        Standing::Unplannable => {
            let why = first.session.unplanned.as_ref().map_or("", |problem| &problem.what);
            (Tone::Warning, format!("Do not apply{within} yet: {why}"))
        }
        Standing::Lapsed => {
            let why = first.session.evidence.plan_lapse.map_or("", PlanLapse::why);
            (Tone::Warning, format!("The plan{within} no longer counts: {why}"))
        }
        Standing::NotPlanned | Standing::Safe if unreadable > 0 => {
            (Tone::Warning, format!("Do not apply yet. tfmend could not read {}.", count(unreadable, "stack")))
        }
        Standing::NotPlanned if places.len() == scenes.len() => {
            (Tone::Warning, "Not known whether an apply is safe: no plan has run yet".to_owned())
        }
        Standing::NotPlanned => {
            let others = if scenes.len() - places.len() == 1 { "other" } else { "others" };
            (Tone::Warning, format!("No plan has run{within}. No secret or key is harmed in the {others}"))
        }
        Standing::Safe => return all_clear(scenes, &within),
    };
    Line::new(tone, text)
}

fn all_clear(scenes: &[Arc<Scene>], within: &str) -> Line {
    let outlooks = || scenes.iter().map(|scene| &scene.session.diagnosis.outlook);
    let not_judged: usize = outlooks().map(|outlook| outlook.not_judged.len()).sum();
    let assumptions: usize = outlooks().map(|outlook| outlook.assumptions.len()).sum();
    let plans = if scenes.len() == 1 { "The plan shows" } else { "The plans show" };
    let what = match (outlooks().any(|outlook| outlook.has_allowance_in_use()), not_judged) {
        (true, _) => "No harm but what you allowed".to_owned(),
        (false, 0) => format!("{plans} no harm"),
        (false, _) => "No secret or key is harmed".to_owned(),
    };
    let line = Line::new(Tone::Good, format!("{what}: safe to apply{within}"));
    match (not_judged, assumptions) {
        (0, 0) => line,
        (0, _) => line.with(Tone::Warning, format!(", with {}", count(assumptions, "assumption"))),
        _ => line.with(Tone::Warning, format!(". Not judged: {}", count(not_judged, "change"))),
    }
}

/// A row for each stack that has anything to say, in their order. Of many, only the worst have one.
pub fn table(scenes: &[Arc<Scene>], names: &[String]) -> Vec<Line> {
    let mut rows = Vec::from_iter(
        scenes
            .iter()
            .zip(names)
            .enumerate()
            .filter_map(|(place, (scene, name))| Some((scene.standing, place, name, prospect(scene)?))),
    );
    rows.sort_by_key(|(standing, ..)| *standing);
    let rest = rows.split_off(rows.len().min(MOST_ROWS)).len();
    rows.sort_by_key(|(_, place, ..)| *place);
    let width = rows.iter().map(|(.., name, _)| name.len()).max().unwrap_or(0).clamp(8, 24);
    let row = |(standing, _, name, text): (Standing, _, &String, Line)| {
        let (sign, _, tone) = standing.shown();
        Line::new(tone, format!("{sign} {name:<width$}  ")).joined(&text)
    };
    let rest = (rest > 0).then(|| Line::new(Tone::Muted, format!("The list of stacks has {rest} more.")));
    rows.into_iter().map(row).chain(rest).collect()
}

/// What an apply in this stack would do, as far as that is known.
fn prospect(scene: &Scene) -> Option<Line> {
    let Session { diagnosis, evidence, unplanned, .. } = &scene.session;
    if let Some(Problem { what, next, .. }) = unplanned {
        return Some(Line::new(Tone::Warning, sentence(what)).with(Tone::Plain, format!(" {}", sentence(next))));
    }
    if diagnosis.awaits_push() || (evidence.planned.is_none() && scene.standing == Standing::Harmful) {
        return Some(Line::new(Tone::Danger, verdict::why_not_to_apply(diagnosis)?));
    }
    if evidence.planned.is_none() {
        let why = evidence.plan_lapse.map(|lapse| format!("Its plan no longer counts: {}.", lapse.why()));
        return why
            .or((!diagnosis.is_quiet()).then(|| "No plan has run.".to_owned()))
            .map(|it| Line::new(Tone::Muted, it));
    }
    let line = apply::outcome(&diagnosis.outlook);
    let awaited = Some(&diagnosis.awaited_stacks).filter(|it| !it.is_empty() && scene.standing == Standing::Fails);
    Some(line.with(Tone::Plain, awaited.map(|it| format!(" Apply {} first.", it.join(" and "))).unwrap_or_default()))
}
