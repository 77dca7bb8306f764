//! One finder for the secrets of all stacks, so that the screen hides one stack's secret in every other.

use std::panic::resume_unwind;
use std::sync::Arc;

use rayon::ThreadPoolBuilder;

use super::{Loaded, Session};
use crate::diagnosis::Diagnosis;
use crate::evidence::Planned;
use crate::values::{GatheredSecrets, OldValue, RecognisedSecrets, RunSecrets};

/// The parts of a session that the finder needs. Keeping the whole session would keep every earlier finder alive.
struct SecretSources {
    loaded: Arc<Loaded>,
    planned: Option<Arc<Planned>>,
    diagnosis: Arc<Diagnosis>,
    old_elsewhere: Arc<[OldValue]>,
}

/// Nothing is worked out here. The finder is in the evidence, so a session that is derived from one of these keeps it.
pub fn share_among(sessions: &mut [Session]) {
    if sessions.len() < 2 {
        return;
    }
    let sources = |session: &Session| SecretSources {
        loaded: session.loaded.clone(),
        planned: session.evidence.planned.clone(),
        diagnosis: session.diagnosis.clone(),
        old_elsewhere: session.evidence.old_elsewhere.clone(),
    };
    let stacks = Vec::from_iter(sessions.iter().map(sources));
    let secrets = Arc::new(RunSecrets::lazily(move || gather_in_own_pool(&stacks)));
    for session in sessions {
        session.evidence.run_secrets = Some(secrets.clone());
    }
}

/// A thread of the shared pool takes other work while it waits, and that work could ask for this finder again.
/// So a plain thread does the waiting.
fn gather_in_own_pool(stacks: &[SecretSources]) -> RecognisedSecrets {
    let work = || {
        // If the system refuses more threads, do the work on this thread alone.
        let alone = |_| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        match ThreadPoolBuilder::new().build().or_else(alone) {
            Ok(pool) => pool.install(|| gather(stacks)),
            Err(_) => gather(stacks),
        }
    };
    std::thread::scope(|scope| scope.spawn(work).join().unwrap_or_else(|panic| resume_unwind(panic)))
}

fn gather(stacks: &[SecretSources]) -> RecognisedSecrets {
    let (mut all, mut lists_taken) = (GatheredSecrets::default(), foldhash::HashSet::default());
    for SecretSources { loaded, planned, diagnosis, old_elsewhere } in stacks {
        all.add_stack(&loaded.state, &loaded.inventory, planned.as_ref().map(|planned| &planned.plan));
        all.add_marked_in(&loaded.state);
        all.add_old_values(&diagnosis.old_values);
        // The stacks usually share one such list.
        if lists_taken.insert(old_elsewhere.as_ptr()) {
            all.add_old_values(old_elsewhere);
        }
    }
    all.finish_for_run()
}
