//! Compiles the grammar of every language, from the shipped phrases and what the user adds to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use stt_common::config::{Config, Phrase};

use super::file::PhraseFile;
use super::grammar::Grammar;
use super::shipped::{ShippedGrammars, Tools};
use super::sources;
use crate::language;

pub struct Grammars {
    /// Of the configured language.
    pub own: Arc<Grammar>,
    /// What `own` was compiled from.
    pub own_file: PhraseFile,
    pub others: Vec<Arc<Grammar>>,
}

impl Grammars {
    /// `additions` are the user's, by language.
    pub fn compile(
        own_language: &str,
        mut additions: BTreeMap<String, PhraseFile>,
        tools: &Tools,
        shipped: &ShippedGrammars,
    ) -> Result<Self, String> {
        let own_additions = additions.remove(own_language).unwrap_or_default();
        let codes = language::files::codes();
        let mut others: BTreeMap<_, _> = (codes.iter())
            .filter(|code| **code != own_language)
            .map(|code| ((*code).to_owned(), None))
            .collect();
        others.extend(
            additions
                .into_iter()
                .map(|(code, added)| (code, Some(added))),
        );
        let mut others: Vec<_> = others.into_iter().collect();

        let compile_other = |(code, added): (String, Option<PhraseFile>)| match added {
            Some(added) => Ok(compile_with(&code, added, tools)?.0),
            None => shipped.get(&code, tools),
        };
        let compile_all = |languages: Vec<_>| -> Result<Vec<_>, String> {
            languages.into_iter().map(compile_other).collect()
        };
        // This is most of a start, so a second thread takes half.
        let later = others.split_off(others.len() / 3);
        let (own, earlier, later) = std::thread::scope(|scope| {
            let later = scope.spawn(|| compile_all(later));
            let own = compile_with(own_language, own_additions, tools);
            (own, compile_all(others), later.join())
        });
        let later = later.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let (own, own_file) = own?;
        Ok(Self {
            own,
            own_file,
            others: [earlier?, later?].concat(),
        })
    }
}

fn compile_with(
    language: &str,
    mut added: PhraseFile,
    tools: &Tools,
) -> Result<(Arc<Grammar>, PhraseFile), String> {
    let mut file = sources::shipped_file(language, |name| tools.is_users(name))?;
    file.make_way_for(&mut added);
    file.extend(added);
    let grammar = Grammar::compile(language, &file, &tools.schemas)?;
    Ok((Arc::new(grammar), file))
}

/// Those under `[phrases]`, and then those of the user's tools.
pub fn configured_phrases(config: &Config) -> PhraseFile {
    let of_tools = (config.tools.command.iter())
        .filter(|tool| !tool.phrases.is_empty() || !tool.examples.is_empty())
        .map(|tool| Phrase {
            say: tool.phrases.clone(),
            examples: tool.examples.clone(),
            tool: Some(tool.name.clone()),
            place: tool.place.clone(),
            ..Phrase::default()
        });
    let custom = config.phrases.custom.iter().cloned();
    PhraseFile {
        rules: config.phrases.rules.clone(),
        rule_places: config.phrases.rule_places.clone(),
        phrase: custom.chain(of_tools).collect(),
        ..PhraseFile::default()
    }
}
