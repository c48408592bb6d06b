//! Whether a call runs, asks or is refused, and by which rule.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use globset::{Glob, GlobMatcher};
use stt_common::config::{self, Permission};
use stt_common::system::lock;
use stt_protocol::wire_name;

use super::tool::{Asks, Concern, Tool};

/// Tools approved until the daemon restarts. Never saved.
pub type Grants = Arc<Mutex<HashSet<String>>>;

/// Who chose the arguments of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller {
    Model,
    /// They are the user's own words.
    Phrase,
}

pub struct Policy {
    rules: Vec<Rule>,
    auto_approve: bool,
    grants: Grants,
}

struct Rule {
    pattern: String,
    matcher: GlobMatcher,
    permission: Permission,
}

#[derive(Debug, PartialEq)]
pub struct Decision {
    pub permission: Permission,
    pub rule: String,
}

impl Policy {
    pub fn new(settings: &config::Tools, grants: Grants) -> Result<Self, String> {
        let rules = settings.policy.iter().map(|(pattern, entry)| {
            let matcher = Glob::new(pattern)
                .map_err(|error| format!("tools.policy: {error}"))?
                .compile_matcher();
            Ok(Rule {
                pattern: pattern.clone(),
                matcher,
                permission: entry.0,
            })
        });
        Ok(Self {
            rules: rules.collect::<Result<_, String>>()?,
            auto_approve: settings.auto_approve,
            grants,
        })
    }

    pub fn grant(&self, tool: &str) {
        lock(&self.grants).insert(tool.to_owned());
    }

    /// Undoing a call needs leave for both tools, since it changes all that the call did.
    /// `reversed` is `None` if that tool has gone.
    pub fn decide_undo(&self, undo: &Tool, reversed: Option<&Tool>, caller: Caller) -> Decision {
        let own = self.decide(undo, None, caller);
        let Some(reversed) = reversed else {
            return Decision {
                permission: Permission::Deny,
                rule: "the config, which no longer has the tool that it would reverse".into(),
            };
        };
        let inherited = self.decide(reversed, None, caller);
        let is_granted = inherited.permission == Permission::Ask
            && lock(&self.grants).contains(&undo_grant(&reversed.name));
        if inherited.permission <= own.permission || is_granted {
            return own;
        }
        Decision {
            permission: inherited.permission,
            rule: format!("{}, as for {}", inherited.rule, reversed.name),
        }
    }

    /// Lets calls of `reversed` be undone unasked, and not made.
    pub fn grant_undo(&self, reversed: &str) {
        self.grant(&undo_grant(reversed));
    }

    pub fn decide(&self, tool: &Tool, concern: Option<&Concern>, caller: Caller) -> Decision {
        let decision = |permission, rule: String| Decision { permission, rule };
        let stated = self.stated(tool, concern, caller);
        match (stated.permission, concern, &tool.asks) {
            (Permission::Deny, ..) => stated,
            (_, Some(Concern::Forbidden(rule)), _) => decision(Permission::Deny, rule.clone()),
            (_, Some(Concern::Dangerous(reason)), _) | (_, _, Asks::Forced(reason)) => {
                decision(Permission::Ask, format!("always asks: {reason}"))
            }
            (_, _, Asks::ForcedForModels(reason)) if caller == Caller::Model => {
                decision(Permission::Ask, format!("always asks: {reason}"))
            }
            (Permission::Ask, ..) if lock(&self.grants).contains(&tool.name) => {
                decision(Permission::Allow, "approved for this session".into())
            }
            (Permission::Ask, ..) if self.auto_approve => {
                decision(Permission::Allow, "tools.auto_approve".into())
            }
            _ => stated,
        }
    }

    /// An exact name beats a glob, and among globs the strictest wins.
    fn stated(&self, tool: &Tool, concern: Option<&Concern>, caller: Caller) -> Decision {
        let matching = self
            .rules
            .iter()
            .filter(|rule| rule.matcher.is_match(&tool.name));
        if let Some(rule) = matching.max_by_key(|rule| (rule.pattern == tool.name, rule.permission))
        {
            return Decision {
                permission: rule.permission,
                rule: format!(
                    "tools.policy \"{}\" = \"{}\"",
                    rule.pattern,
                    wire_name(&rule.permission)
                ),
            };
        }
        let permission = match (&tool.asks, caller) {
            (_, Caller::Model) if concern == Some(&Concern::Irreversible) => Permission::Ask,
            (Asks::Never, _) | (Asks::ForModels | Asks::ForcedForModels(_), Caller::Phrase) => {
                Permission::Allow
            }
            _ => Permission::Ask,
        };
        Decision {
            permission,
            rule: format!("default: {}", wire_name(&permission)),
        }
    }
}

/// No tool has a space in its name.
fn undo_grant(reversed: &str) -> String {
    format!("undo {reversed}")
}

#[cfg(test)]
mod tests {
    use Permission::{Allow, Ask, Deny};

    use super::*;

    fn decide(settings: &str, name: &str, asks: Asks, caller: Caller) -> Permission {
        let policy = Policy::new(&toml::from_str(settings).unwrap(), Grants::default()).unwrap();
        policy.grant("granted");
        policy
            .decide(
                &Tool::new(name, "", &(), |(), _| async { Ok("".into()) }).asks(asks),
                None,
                caller,
            )
            .permission
    }

    #[test]
    fn an_exact_name_beats_globs_and_the_strictest_glob_wins() {
        let rules = concat!(
            r#"policy = { "*" = "ask", "file_*" = "deny", "#,
            r#""file_r*" = "allow", file_list = "allow" }"#,
        );
        let decisions = ["file_list", "file_read", "other"]
            .map(|name| decide(rules, name, Asks::Never, Caller::Model));
        assert_eq!(decisions, [Allow, Deny, Ask]);
    }

    #[test]
    fn a_forced_prompt_overrides_every_leniency_but_not_a_denial() {
        let forced = |settings| {
            decide(
                settings,
                "granted",
                Asks::Forced("power".into()),
                Caller::Phrase,
            )
        };
        assert_eq!(forced("auto_approve = true\npolicy.granted = 'allow'"), Ask);
        assert_eq!(forced("policy.granted = 'deny'"), Deny);
    }

    #[test]
    fn a_prompt_forced_for_models_spares_only_phrases() {
        let both = |settings| {
            let asks = Asks::ForcedForModels("keys".into());
            [Caller::Model, Caller::Phrase]
                .map(|caller| decide(settings, "granted", asks.clone(), caller))
        };
        assert_eq!(both(""), [Ask, Allow]);
        assert_eq!(
            both("auto_approve = true\npolicy.granted = 'allow'"),
            [Ask, Allow]
        );
        assert_eq!(both("policy.granted = 'deny'"), [Deny, Deny]);
    }

    #[test]
    fn some_tools_ask_only_when_a_model_calls() {
        assert_eq!(
            [Caller::Model, Caller::Phrase].map(|caller| decide(
                "",
                "url_open",
                Asks::ForModels,
                caller
            )),
            [Ask, Allow]
        );
        assert_eq!(
            decide(
                "auto_approve = true",
                "url_open",
                Asks::Always,
                Caller::Model
            ),
            Allow
        );
    }
}
