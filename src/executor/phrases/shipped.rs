//! The grammars of the languages that the user has added nothing to. They outlive a reload.
//!
//! Compiling them is most of a start. Each thread that did it would also keep that much memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use stt_common::system::lock;

use super::grammar::{Grammar, Schemas};
use super::sources;

/// All that such a grammar depends on.
#[derive(Clone, Default, PartialEq)]
pub struct Tools {
    pub schemas: Schemas,
    /// The names of the user's own tools.
    pub own_names: Vec<String>,
}

impl Tools {
    pub fn is_users(&self, name: &str) -> bool {
        self.own_names.iter().any(|own| own == name)
    }
}

#[derive(Clone, Default)]
pub struct ShippedGrammars(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    tools: Tools,
    by_language: HashMap<String, Arc<Grammar>>,
}

impl ShippedGrammars {
    pub(super) fn get(&self, code: &str, tools: &Tools) -> Result<Arc<Grammar>, String> {
        if let Some(grammar) = lock(&self.0).compiled_for(tools).get(code) {
            return Ok(Arc::clone(grammar));
        }
        let file = sources::shipped_file(code, |name| tools.is_users(name))?;
        let grammar = Arc::new(Grammar::compile(code, &file, &tools.schemas)?);
        let mut kept = lock(&self.0);
        kept.compiled_for(tools)
            .insert(code.to_owned(), Arc::clone(&grammar));
        Ok(grammar)
    }
}

impl Kept {
    fn compiled_for(&mut self, tools: &Tools) -> &mut HashMap<String, Arc<Grammar>> {
        if self.tools != *tools {
            self.tools = tools.clone();
            self.by_language.clear();
        }
        &mut self.by_language
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grammar_is_kept_until_the_tools_change() {
        let (shipped, mut tools) = (ShippedGrammars::default(), Tools::default());
        let first = shipped.get("unshipped", &tools).unwrap();
        assert!(Arc::ptr_eq(
            &first,
            &shipped.get("unshipped", &tools).unwrap()
        ));
        tools.own_names.push("volume_set".into());
        assert!(!Arc::ptr_eq(
            &first,
            &shipped.get("unshipped", &tools).unwrap()
        ));
    }
}
