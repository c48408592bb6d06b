//! How a tool reaches the phrases and the gate, which are built from all tools and so after it.

use std::sync::{Arc, OnceLock, Weak};

use super::Phrasebook;
use crate::gate::Gate;

#[derive(Clone, Default)]
pub struct Built(Arc<OnceLock<(Weak<Phrasebook>, Weak<Gate>)>>);

impl Built {
    pub fn set(&self, book: &Arc<Phrasebook>, gate: &Arc<Gate>) {
        let _ = self.0.set((Arc::downgrade(book), Arc::downgrade(gate)));
    }

    pub(super) fn get(&self) -> Result<(Arc<Phrasebook>, Arc<Gate>), String> {
        let both = |(book, gate): &(Weak<_>, Weak<_>)| book.upgrade().zip(gate.upgrade());
        let found = self.0.get().and_then(both);
        found.ok_or("The config was reloaded meanwhile; try again.".into())
    }
}
