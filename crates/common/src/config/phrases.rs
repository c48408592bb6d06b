//! Phrases as users write them, in the config and in phrase files.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Place;

/// The `[phrases]` section.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Phrases {
    pub rules: BTreeMap<String, String>,
    pub custom: Vec<Phrase>,
    #[serde(skip)]
    pub rule_places: BTreeMap<String, Place>,
}

/// Ways to say something, and either the one `tool` or the several `calls` that it leads to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrase {
    #[serde(deserialize_with = "one_or_many")]
    pub say: Vec<String>,
    /// Words that rule the phrase out, wherever they stand in the command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unless: Option<String>,
    /// What `sttctl phrases` shows. Those of a user's phrase are also matched by their meaning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    pub tool: Option<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map<String, Value>,
    #[serde(default)]
    pub calls: Vec<PhraseCall>,
    /// Where the user wrote it.
    #[serde(skip)]
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PhraseCall {
    pub tool: String,
    #[serde(default)]
    pub args: Map<String, Value>,
}

pub fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "give a text, or a list of texts")]
    enum Either {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Either::deserialize(deserializer)? {
        Either::One(one) => vec![one],
        Either::Many(many) => many,
    })
}
