//! What a log proves about one state, and what to tell the operator.
//!
//! `placing` finds the instances and the object of each error, and `runs` decides which errors concern this state.
//! From those, `conclude` draws the facts and `remedy` decides what to do. `answer` puts the decisions into English.
//! `printed_plan` answers for the changes of a plan that no error is about.

mod answer;
mod aws;
mod azure;
mod changes;
mod collisions;
mod conclude;
mod conclusions;
mod context;
mod deletions;
mod facts;
mod general;
mod google;
mod index;
mod kubernetes;
mod neighbours;
mod phrasing;
mod placed;
mod placing;
mod printed_plan;
mod refused_write;
mod relevance;
mod remedy;
mod runs;
mod store_errors;
mod stores;
mod template;
mod terraform;
mod twins;
mod vault;
mod wording;

pub use conclude::{Background, conclude, is_about};
pub use conclusions::{
    Advice, Conclusions, Emptying, FailedInstance, HinderedInstance, IdChange, LogFact, Missing, Reversion,
};
