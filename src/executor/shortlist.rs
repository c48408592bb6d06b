//! Chooses the tools that fit a prompt: a core that never changes, and others by the words and the
//! meaning of the command.

use std::collections::HashSet;

use stt_common::system::blocking;
use stt_common::text::clip;

use super::ToolSpec;
use super::embedder::Embedder;
use crate::language;

/// Words are compared by their start, so that "notes" finds "note".
const STEM_CHARS: usize = 5;

/// A tool that is closer in meaning by 0.1 gains as much as by one fairly rare word.
const MEANING_WEIGHT: f64 = 25.0;

/// The model reads no more than this anyway.
const EMBEDDED_CHARS: usize = 400;

const MOST_CUED: usize = 4;

pub struct Shortlist {
    /// The same for every command, so it stays in the server's cache.
    pub core: Vec<ToolSpec>,
    pub chosen: Vec<ToolSpec>,
}

/// Sets each tool's closeness to `command`. Without MCP tools all fit, so that time is saved.
pub async fn rate(mut tools: Vec<ToolSpec>, command: &str, embedder: &Embedder) -> Vec<ToolSpec> {
    if command.trim().is_empty() || tools.iter().all(|tool| tool.server.is_none()) {
        return tools;
    }
    let command = clip(command, EMBEDDED_CHARS).to_string();
    let embedder = embedder.clone();
    blocking(move || {
        let sentence = |tool: &ToolSpec| {
            let name = tool.name.replace('_', " ");
            format!("{name}: {}", clip(&tool.description, EMBEDDED_CHARS))
        };
        let sentences: Vec<_> = tools.iter().map(sentence).collect();
        let sentences: Vec<_> = sentences.iter().map(String::as_str).collect();
        let closeness = embedder.compare(&command, &sentences).unwrap_or_default();
        for (tool, closeness) in tools.iter_mut().zip(closeness) {
            tool.closeness = closeness;
        }
        tools
    })
    .await
}

fn stems(text: &str) -> HashSet<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words
        .map(|word| {
            word.to_lowercase()
                .trim_end_matches('s')
                .chars()
                .take(STEM_CHARS)
                .collect()
        })
        .collect()
}

struct ToolStems {
    name: HashSet<String>,
    /// From the signature and the description.
    all: HashSet<String>,
}

/// A word of the command counts for more the fewer tools have it, and double in a tool's name.
fn most_relevant_first(tools: Vec<ToolSpec>, command: &str) -> Vec<ToolSpec> {
    let stems_of = |tool: &ToolSpec| ToolStems {
        name: stems(&tool.name),
        all: stems(&format!("{} {}", tool.signature, tool.description)),
    };
    let tool_stems: Vec<_> = tools.iter().map(stems_of).collect();
    let mut asked: Vec<_> = stems(command).into_iter().collect();
    // A fixed order keeps the same words, and makes the sums round the same way, each time.
    asked.sort();
    asked.truncate(200);

    let by_meaning = |tool: &ToolSpec| MEANING_WEIGHT * f64::from(tool.closeness);
    let mut scores: Vec<_> = tools.iter().map(by_meaning).collect();
    for stem in &asked {
        let tools_with_stem = tool_stems
            .iter()
            .filter(|tool| tool.all.contains(stem))
            .count();
        let rarity = (tools.len() as f64 / tools_with_stem.max(1) as f64).ln();
        for (score, tool) in scores.iter_mut().zip(&tool_stems) {
            let hits = u8::from(tool.name.contains(stem)) + u8::from(tool.all.contains(stem));
            *score += rarity * f64::from(hits);
        }
    }
    let mut ranked: Vec<(f64, ToolSpec)> = scores.into_iter().zip(tools).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    ranked.into_iter().map(|(_, tool)| tool).collect()
}

impl Shortlist {
    /// `budget` is in the units of `size`. A tool that needs a cue comes on top of it, and only if
    /// `command` has one: each tool in the prompt makes a small model less sure of the others.
    pub fn new(
        tools: Vec<ToolSpec>,
        command: &str,
        budget: usize,
        size: impl Fn(&ToolSpec) -> usize,
    ) -> Self {
        let (mut cued, usual): (Vec<_>, Vec<_>) =
            tools.into_iter().partition(|tool| tool.needs_cue);
        cued.retain(|tool| language::has_cue_for(&tool.name, command));
        let mut shortlist = Self::within(usual, command, budget, size);
        shortlist.chosen.extend(
            most_relevant_first(cued, command)
                .into_iter()
                .take(MOST_CUED),
        );
        shortlist
    }

    fn within(
        mut tools: Vec<ToolSpec>,
        command: &str,
        budget: usize,
        size: impl Fn(&ToolSpec) -> usize,
    ) -> Self {
        if tools.iter().map(&size).sum::<usize>() <= budget {
            return Self {
                core: tools,
                chosen: Vec::new(),
            };
        }
        let mut used = 0;
        let mut core_count = 0;
        for tool in &tools {
            if tool.server.is_some() || used + size(tool) > budget * 2 / 3 {
                break;
            }
            used += size(tool);
            core_count += 1;
        }
        let others = tools.split_off(core_count);

        let mut chosen = Vec::new();
        for tool in most_relevant_first(others, command) {
            if used + size(&tool) <= budget {
                used += size(&tool);
                chosen.push(tool);
            }
        }
        Self {
            core: tools,
            chosen,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &ToolSpec> {
        self.core.iter().chain(&self.chosen)
    }
}
