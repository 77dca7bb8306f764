//! What the operator must be told at once, while work goes on.

use std::sync::{Arc, Mutex, PoisonError};

type Listener = Box<dyn Fn(&str) + Send>;

/// Clones share the one listener. Without a listener, nothing is told.
#[derive(Clone, Default)]
pub struct Notices(Arc<Mutex<Option<Listener>>>);

impl Notices {
    pub fn listen(&self, listener: impl Fn(&str) + Send + 'static) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(listener));
    }

    pub fn tell(&self, text: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|listener| listener(text));
    }
}
