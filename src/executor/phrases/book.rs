//! All phrases in force: taught, configured, from the user's files, and shipped, in that order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use stt_common::config::Config;
use stt_common::desktop::apps::Catalogue;
use stt_common::system::lock;
use stt_common::text::clip;
use stt_protocol::{PhraseListing, SideEffect};

use super::compiling::{Grammars, configured_phrases};
use super::file::PhraseFile;
use super::grammar::{Grammar, Remark, Schemas, check_tools};
use super::matcher::{Fit, Matcher, World};
use super::shipped::{self, ShippedGrammars};
use super::sources;
use crate::call::Call;
use crate::gate::Count;
use crate::gate::registry::{ArgumentError, Registry};
use crate::gate::tool::{Asks, Concern, Tool};
use crate::language;
use crate::language::replies::{self, Replies};

/// The part of a request that is searched for counts, since a typed one may be a whole document.
const COUNTED_CHARS: usize = 1000;

pub struct Phrasebook {
    /// The language of the phrases that are configured or taught, and all of it but the taught
    /// ones.
    own: (String, PhraseFile),
    others: Vec<Arc<Grammar>>,
    untaught: Arc<Grammar>,
    current: Mutex<Arc<Grammar>>,
    schemas: Schemas,
    apps: Catalogue,
    replies: replies::Catalogue,
}

/// The calls that an utterance asks for, and the language of the phrases that it matched.
pub struct Matched {
    pub calls: Vec<Call>,
    pub language: String,
}

impl Phrasebook {
    /// `folder` holds the user's files, each named after its language.
    pub fn new(
        config: &Config,
        folder: &Path,
        tools: &[Tool],
        apps: Catalogue,
        shipped: &ShippedGrammars,
    ) -> Result<Self, String> {
        let schemas: Schemas = tools
            .iter()
            .map(|tool| (tool.name.clone(), tool.parameters.clone()))
            .collect();
        let known_tools = shipped::Tools {
            schemas: schemas.clone(),
            own_names: config
                .tools
                .command
                .iter()
                .map(|own| own.name.clone())
                .collect(),
        };
        let mut additions = sources::user_files(folder)?;
        let spoken = stt_common::config::base_language(config.stt.language.first());
        let is_known = language::files::codes().contains(&spoken)
            || additions.iter().any(|(language, _)| language == spoken);
        let language = if is_known { spoken } else { "en" }.to_owned();
        additions.push((language.clone(), configured_phrases(config)));

        let mut users = BTreeMap::<_, PhraseFile>::new();
        for (language, file) in additions {
            file.phrase
                .iter()
                .try_for_each(|phrase| check_tools(phrase, &schemas))?;
            users.entry(language).or_default().extend(file);
        }
        let Grammars {
            own_file,
            own: untaught,
            others,
        } = Grammars::compile(&language, users, &known_tools, shipped)?;
        // Both are read on first use, which should not be the first command.
        let _ = (apps.apps(), crate::tools::clock::find_zone(""));
        Ok(Self {
            own: (language, own_file),
            others,
            current: Mutex::new(Arc::clone(&untaught)),
            untaught,
            schemas,
            apps,
            replies: sources::replies(folder)?,
        })
    }

    /// In `language` if there are any, and else in the configured one.
    pub fn replies(&self, language: &str) -> Replies {
        let language = stt_common::config::base_language(language);
        let found = self.replies.get(language);
        found.or(self.replies.get(&self.own.0)).unwrap_or_default()
    }

    pub(super) fn with_taught(&self, taught: PhraseFile) -> Result<Grammar, String> {
        let (language, mut file) = self.own.clone();
        file.extend(taught);
        Grammar::compile(&language, &file, &self.schemas)
    }

    pub(super) fn adopt(&self, grammar: Grammar) {
        *lock(&self.current) = Arc::new(grammar);
    }

    /// Those of `language` come first, and then those of the configured language.
    pub(super) fn grammars(&self, language: &str) -> Vec<Arc<Grammar>> {
        let mut grammars = vec![Arc::clone(&lock(&self.current))];
        grammars.extend(self.others.iter().cloned());
        grammars.sort_by_key(|grammar| grammar.language != language);
        grammars
    }

    /// Those of `language`, and of the configured one. In any other, a guess would be a chance hit.
    pub(super) fn spoken_grammars(&self, language: &str) -> Vec<Arc<Grammar>> {
        let mut grammars = self.grammars(language);
        grammars.retain(|grammar| grammar.language == language || grammar.language == self.own.0);
        grammars
    }

    pub(super) fn world<'a>(&'a self, registry: &'a Registry) -> impl World + 'a {
        Surroundings {
            registry,
            apps: &self.apps,
        }
    }

    /// A match whose calls lack values is taken only if no language has a complete one.
    pub fn find(&self, text: &str, language: &str, registry: &Registry) -> Option<Matched> {
        self.find_in(&self.grammars(language), text, registry)
    }

    /// What `text` would mean if nothing had been taught.
    pub(super) fn find_untaught(&self, text: &str, registry: &Registry) -> Option<Matched> {
        let grammars = [&[Arc::clone(&self.untaught)], &self.others[..]].concat();
        self.find_in(&grammars, text, registry)
    }

    fn find_in(
        &self,
        grammars: &[Arc<Grammar>],
        text: &str,
        registry: &Registry,
    ) -> Option<Matched> {
        let world = self.world(registry);
        let search = |grammar: &Grammar, matcher: &Matcher<'_>, may_ask| {
            Some(Matched {
                calls: matcher.commands(may_ask)?,
                language: grammar.language.clone(),
            })
        };
        let mut could_ask = Vec::new();
        for (grammar, matcher) in self.likely_languages(grammars, text, &world) {
            if let Some(complete) = search(grammar, &matcher, false) {
                return Some(complete);
            }
            // "Google no funciona" is no search in English either.
            let is_ruled_out = matcher.has_ruled_out();
            if matcher.could_ask() {
                could_ask.push((grammar, matcher));
            }
            if is_ruled_out {
                break;
            }
        }
        could_ask
            .iter()
            .find_map(|(grammar, matcher)| search(grammar, matcher, true))
    }

    /// To one language, the little words of another are names like any other: Dutch would cancel a
    /// timer called "the other". So a language that was neither heard nor configured must know more
    /// of the words than the first, or all of them, and about as many as any.
    fn likely_languages<'a>(
        &'a self,
        grammars: &'a [Arc<Grammar>],
        text: &'a str,
        world: &'a dyn World,
    ) -> impl Iterator<Item = (&'a Grammar, Matcher<'a>)> {
        let with_matcher = move |grammar: &'a Arc<Grammar>| {
            Some((&**grammar, Matcher::new(grammar, text, world)?))
        };
        let others = move || {
            let mut all: Vec<_> = grammars.iter().filter_map(with_matcher).collect();
            let unknown: Vec<_> = all
                .iter()
                .map(|(_, matcher)| matcher.unknown_words())
                .collect();
            let most = unknown
                .iter()
                .min()
                .map_or(0, |fewest| unknown[0].saturating_sub(1).min(fewest + 1));
            all.retain(|(grammar, matcher)| {
                let is_own = grammar.language == self.own.0 || grammar.users_phrases > 0;
                grammar.language != grammars[0].language
                    && (is_own || matcher.unknown_words() <= most)
            });
            all
        };
        // Most commands match in the first, and then the others are never looked at.
        with_matcher(&grammars[0])
            .into_iter()
            .chain(std::iter::once_with(others).flatten())
    }

    /// All that `text` may be, in any language.
    pub fn remarks(&self, text: &str, registry: &Registry) -> Vec<Remark> {
        let world = self.world(registry);
        let grammars = self.grammars("");
        let matchers = grammars
            .iter()
            .filter_map(|grammar| Matcher::new(grammar, text, &world));
        matchers.flat_map(|matcher| matcher.remarks()).collect()
    }

    /// The first value that `call` lacks, if nothing else is wrong with it, and the value can be
    /// said.
    pub fn missing_parameter(call: &Call, registry: &Registry) -> Option<String> {
        let entry = registry.get(&call.tool)?;
        let Err(ArgumentError::Missing { first, .. }) = entry.validate(&call.args) else {
            return None;
        };
        let kind = &entry.tool.parameters["properties"][&first]["type"];
        (kind != "array" && kind != "object").then_some(first)
    }

    /// The numbers in `text` that may say how often to do something. With no phrases in `language`,
    /// all are tried.
    pub fn counts(&self, text: &str, language: &str) -> Vec<Count> {
        let mut grammars = self.grammars(language);
        if grammars[0].language == language {
            grammars.truncate(1);
        }
        let text = clip(text, COUNTED_CHARS);
        grammars
            .iter()
            .flat_map(|grammar| grammar.counting.repeats(&grammar.speller.spell(&text)))
            .collect()
    }

    pub fn listing(&self) -> Vec<PhraseListing> {
        self.grammars("")
            .iter()
            .flat_map(|grammar| grammar.listing.clone())
            .collect()
    }
}

struct Surroundings<'a> {
    registry: &'a Registry,
    apps: &'a Catalogue,
}

impl World for Surroundings<'_> {
    fn is_app(&self, name: &str) -> bool {
        self.apps.find(name).is_some()
    }

    fn app_names(&self) -> Vec<String> {
        let apps = self.apps.apps();
        let shown = apps.iter().filter(|app| app.is_shown());
        shown.map(|app| app.name.clone()).collect()
    }

    /// A tool that has gone since its phrase was taught is left for the gate to report.
    fn fit(&self, call: &Call) -> Fit {
        if self
            .registry
            .get(&call.tool)
            .is_none_or(|entry| entry.validate(&call.args).is_ok())
        {
            Fit::Complete
        } else if Phrasebook::missing_parameter(call, self.registry).is_some() {
            Fit::Incomplete
        } else {
            Fit::Refused
        }
    }

    fn needs_exact_words(&self, call: &Call) -> bool {
        self.registry.get(&call.tool).is_some_and(|entry| {
            matches!(entry.tool.asks, Asks::ForcedForModels(_))
                || matches!(entry.tool.concern(&call.args), Some(Concern::Irreversible))
        })
    }

    fn mutates(&self, call: &Call) -> bool {
        self.registry
            .get(&call.tool)
            .is_none_or(|entry| entry.tool.side_effect_of(&call.args) == SideEffect::Mutating)
    }
}
