//! What the assistant says, from the Fluent files of each language.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use super::files;

type Bundle = FluentBundle<FluentResource>;

/// `say!(replies, "timer-set", length = "5 minutes")`
macro_rules! say {
    ($replies:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $replies.say($id, vec![$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use say;

/// The replies of all languages.
#[derive(Clone)]
pub struct Catalogue(BTreeMap<String, Replies>);

/// One language's replies. Whatever it lacks is said in English.
#[derive(Clone)]
pub struct Replies {
    language: Arc<str>,
    /// The first that has a message words it.
    bundles: Vec<Arc<Bundle>>,
}

static SHIPPED: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut catalogue = Catalogue(BTreeMap::new());
    let mut codes = files::codes();
    codes.sort_by_key(|code| *code != "en");
    for code in codes {
        let sources = files::in_folder(code, "ftl");
        let sources = sources.into_iter().map(|(path, text)| (path, text.into()));
        catalogue
            .add(code, sources)
            .expect("the tests parse the shipped files");
    }
    catalogue
});

impl Catalogue {
    pub fn shipped() -> Self {
        SHIPPED.clone()
    }

    /// `sources` are files, each with its path. Their messages win over those that are there.
    pub fn add(
        &mut self,
        code: &str,
        sources: impl IntoIterator<Item = (String, String)>,
    ) -> Result<(), String> {
        let mut bundle = Bundle::new_concurrent(vec![code.parse().unwrap_or_default()]);
        // The marks that isolate a value's direction would show in terminals and bars.
        bundle.set_use_isolating(false);
        for (path, text) in sources {
            let resource = FluentResource::try_new(text).map_err(|(partial, errors)| {
                let before = partial.source().get(..errors[0].pos.start);
                let line = before.unwrap_or_default().split('\n').count();
                format!("{path}:{line}: {}", errors[0])
            })?;
            bundle.add_resource_overriding(resource);
        }
        let known = self.0.get(code).or(self.0.get("en"));
        let mut bundles = vec![Arc::new(bundle)];
        bundles.extend(known.into_iter().flat_map(|known| known.bundles.clone()));
        let language = code.into();
        self.0.insert(code.into(), Replies { language, bundles });
        Ok(())
    }

    pub fn get(&self, language: &str) -> Option<Replies> {
        self.0.get(language).cloned()
    }
}

impl Default for Replies {
    fn default() -> Self {
        SHIPPED.0["en"].clone()
    }
}

impl Replies {
    pub fn language(&self) -> &str {
        &self.language
    }

    /// A message that cannot be filled in, as a user's may not be, gives way to the next.
    pub fn say(&self, id: &str, values: Vec<(&str, FluentValue<'_>)>) -> String {
        let values = FluentArgs::from_iter(values);
        let worded = |bundle: &Arc<Bundle>| {
            let pattern = bundle.get_message(id)?.value()?;
            let mut errors = Vec::new();
            let text = bundle.format_pattern(pattern, Some(&values), &mut errors);
            errors.is_empty().then(|| text.into_owned())
        };
        self.bundles.iter().find_map(worded).unwrap_or_else(|| {
            debug_assert!(false, "no reply `{id}` takes {values:?}");
            id.to_owned()
        })
    }

    pub fn has(&self, id: &str) -> bool {
        self.bundles.iter().any(|bundle| bundle.has_message(id))
    }

    /// "tea, eggs and rice"
    pub fn list(&self, items: impl IntoIterator<Item = String>) -> String {
        let mut items: Vec<_> = items.into_iter().collect();
        let last = items.pop().unwrap_or_default();
        if items.is_empty() {
            return last;
        }
        say!(self, "list", others = items.join(", "), last = last)
    }

    /// A number in digits, with this language's mark for its point.
    pub fn decimal(&self, digits: &str) -> String {
        digits.replace('.', &say!(self, "decimal-mark"))
    }

    /// "1 hour 5 minutes"
    pub fn duration(&self, seconds: u64) -> String {
        let parts = [
            ("hours", seconds / 3600),
            ("minutes", seconds / 60 % 60),
            ("seconds", seconds % 60),
        ];
        let is_said =
            |(unit, count): &(&str, u64)| *count > 0 || (seconds == 0 && *unit == "seconds");
        let parts = parts.into_iter().filter(is_said);
        let parts: Vec<_> = parts
            .map(|(unit, count)| say!(self, unit, count = count))
            .collect();
        parts.join(" ")
    }
}
