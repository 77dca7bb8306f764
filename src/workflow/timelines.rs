//! A secret's timeline, with the holders in every state of the run.

use super::{MultiStateScan, Say, Session};
use crate::diagnosis::Timeline;
use crate::evidence::{Presence, Status};
use crate::stores::{Reference, Target};

impl Session {
    /// With this state's holders, under the index `state`. It may ask the store once more, for metadata.
    pub fn timeline(&self, state: usize, target: &Target, say: Say) -> Option<Timeline> {
        let (mut presence, mut gap) = (self.presence_of(target)?, None);
        // A check asks only for what a diagnosis needs, which may be the labelled versions without their dates.
        if presence.versions.iter().any(|version| version.created.is_none()) {
            match self.inputs.ask_for_all_versions(&self.loaded, &self.evidence, target, say) {
                Some(Status::Present(fuller)) => presence = fuller,
                Some(Status::Unknown { why, next_step, .. }) => gap = Some(format!("{why}. Next: {next_step}")),
                Some(_) => gap = Some("the secret was deleted during the check".to_owned()),
                None => gap = Some("saved evidence does not have them all. Next: add --live".to_owned()),
            }
        }
        let mut timeline = Timeline::new(self.case(), target, presence);
        timeline.gap = gap;
        timeline.add_holders(state, self.case(), &self.diagnosis.statuses);
        Some(timeline)
    }

    fn presence_of(&self, target: &Target) -> Option<Presence> {
        Timeline::presence(self.case(), &self.diagnosis.statuses, target)
    }
}

impl MultiStateScan {
    /// `wanted` has, for each state, the secret that is meant there. One name can mean several, on several servers.
    pub fn timelines(&self, wanted: &[Option<Reference>], say: Say) -> Vec<Timeline> {
        let mut found: Vec<(Presence, Timeline)> = Vec::new();
        for (state, (session, wanted)) in self.sessions.iter().zip(wanted).enumerate() {
            let Some(Reference { target, .. }) = wanted else { continue };
            let Some(presence) = session.presence_of(target) else { continue };
            match found.iter_mut().find(|(known, timeline)| timeline.target == *target && *known == presence) {
                Some((_, timeline)) => timeline.add_holders(state, session.case(), &session.diagnosis.statuses),
                None => found.extend(session.timeline(state, target, say).map(|timeline| (presence, timeline))),
            }
        }
        found.into_iter().map(|(_, timeline)| timeline).collect()
    }
}
