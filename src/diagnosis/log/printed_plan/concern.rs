//! Which changes of a printed plan the operator must hear of, and why.

use crate::diagnosis::log::context::LogContext;
use crate::diagnosis::log::twins::twin_of;
use crate::evidence::log::{Activity, PrintedAction, PrintedChange, ReplaceReason};
use crate::state::{Address, Mode};
use crate::stores::{Credential, Valuable, find_resource_type, find_valuable};

pub struct PlanConcern<'a> {
    pub change: &'a PrintedChange,
    pub instance: usize,
    pub kind: PlanConcernKind<'a>,
}

pub enum PlanConcernKind<'a> {
    /// Another instance manages the same object.
    Shares {
        twin: usize,
    },
    /// It is destroyed, and this address gets a new one of its type.
    MayBeRenamed {
        to: &'a Address,
        loss: Option<&'static str>,
    },
    /// `loss` is the noun of the secret or key that is lost without anyone having asked for that.
    Replaces {
        loss: Option<&'static str>,
    },
    /// A new value takes the place of one immutable version, which is destroyed.
    DestroysVersion,
    Destroys {
        noun: &'static str,
    },
    DestroysDeposed,
    /// The apply in the same log has already lost it.
    HasReplaced {
        noun: &'static str,
    },
}

impl PlanConcernKind<'_> {
    /// The worst comes first.
    pub fn rank(&self) -> usize {
        match self {
            Self::MayBeRenamed { .. } => 0,
            Self::Replaces { loss: Some(_) } => 1,
            Self::HasReplaced { .. } => 2,
            Self::Destroys { .. } => 3,
            Self::DestroysVersion => 4,
            Self::Shares { .. } => 5,
            Self::Replaces { loss: None } => 6,
            Self::DestroysDeposed => 7,
        }
    }
}

impl<'a> PlanConcern<'a> {
    pub fn of(context: &LogContext<'a>, change: &'a PrintedChange) -> Option<Self> {
        let (address, state) = (&change.at.address, context.state);
        let is_deposed = |&object: &usize| state.instances[object].deposed.is_some();
        let instance = match change.action {
            _ if address.mode != Mode::Managed => return None,
            PrintedAction::Drift | PrintedAction::Create => return None,
            PrintedAction::DestroyDeposed => state.objects_at(address).find(is_deposed)?,
            _ => *context.instances_at(&change.at).first()?,
        };
        let has = |activity| context.progress_at(change.unit, address, activity).next().is_some();
        let is_done = has(Activity::Destroyed) || has(Activity::Created);
        let noun = precious_noun(context, instance);
        let kind = match (change.action, twin_of(context, instance)) {
            (PrintedAction::DestroyDeposed, _) if has(Activity::DestroyedDeposed) => return None,
            (PrintedAction::DestroyDeposed, _) => PlanConcernKind::DestroysDeposed,
            (_, Some(twin)) => PlanConcernKind::Shares { twin },
            (PrintedAction::Replace(_), _) if is_done => {
                PlanConcernKind::HasReplaced { noun: noun.filter(|_| !is_meant(change))? }
            }
            (PrintedAction::Replace(_), _) if destroys_version(context, instance) => PlanConcernKind::DestroysVersion,
            (PrintedAction::Replace(_), _) => PlanConcernKind::Replaces { loss: noun.filter(|_| !is_meant(change)) },
            (PrintedAction::Destroy, _) if !is_done => match new_address(context, change) {
                Some(to) => PlanConcernKind::MayBeRenamed { to, loss: noun },
                // A destroy that has begun was asked for, and its errors have their own answers.
                None if !context.log.errors.is_empty() => return None,
                None => PlanConcernKind::Destroys { noun: noun? },
            },
            _ => return None,
        };
        Some(Self { change, instance, kind })
    }

    /// Concerns that agree in this share one answer.
    pub fn likeness(&self) -> (usize, &'a str, &'a [String], Option<usize>) {
        let (change, rank) = (self.change, self.kind.rank());
        let own = match self.kind {
            PlanConcernKind::Shares { twin } => Some(twin.min(self.instance)),
            PlanConcernKind::MayBeRenamed { .. } | PlanConcernKind::DestroysDeposed => Some(self.instance),
            // With no argument to blame, each can have another reason.
            PlanConcernKind::Replaces { .. } if change.forcing.is_empty() => Some(self.instance),
            _ => None,
        };
        (rank, &change.at.address.type_name, &change.forcing, own)
    }
}

pub fn credential(address: &Address) -> Option<&'static Credential> {
    find_valuable(&address.type_name).and_then(Valuable::credential)
}

/// Whether the operator asked for a new one.
pub fn is_meant(change: &PrintedChange) -> bool {
    let Some(credential) = credential(&change.at.address) else {
        return change.action == PrintedAction::Replace(ReplaceReason::Requested);
    };
    let is_rotation = change.forcing.iter().any(|name| credential.triggers.contains(&name.as_str()));
    is_rotation || change.action != PrintedAction::Replace(ReplaceReason::Arguments)
}

/// What the instance manages, if a delete loses that.
fn precious_noun(context: &LogContext, instance: usize) -> Option<&'static str> {
    let (address, values) = (context.state.address(instance), context.state.attributes(instance));
    if let Some(valuable) = find_valuable(&address.type_name) {
        let may_be_name = valuable.credential().is_some_and(|credential| credential.may_be_name);
        return (!may_be_name && !valuable.is_abandoned(&values)).then_some(valuable.noun);
    }
    let row = find_resource_type(&address.type_name)?;
    if !row.applying.is_precious || row.is_one_version() || row.applying.is_abandoned(&values) {
        return None;
    }
    Some(context.inventory.produced_by(instance)?.reference.target.noun())
}

fn destroys_version(context: &LogContext, instance: usize) -> bool {
    let row = find_resource_type(&context.state.resource_of(instance).type_name);
    row.is_some_and(|row| row.destroys_version(&context.state.attributes(instance)))
}

/// The one address that the plan creates in place of the one that it destroys: of its type, or also of its name.
fn new_address<'a>(context: &LogContext<'a>, destroyed: &PrintedChange) -> Option<&'a Address> {
    let old = &destroyed.at.address;
    [None, Some(&*old.name)].into_iter().find_map(|name| {
        let alike = |action| context.printed_of_type(destroyed.unit, action, &old.type_name, name);
        let ([_], [created]) = (alike(PrintedAction::Destroy), alike(PrintedAction::Create)) else { return None };
        Some(&created.at.address)
    })
}
