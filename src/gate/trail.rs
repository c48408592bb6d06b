//! The recent actions, each with the way back if it has one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use stt_common::system::lock;
use stt_protocol::UndoneCall;

use super::tool::{Done, Reversal};
use crate::language::replies::{Replies, say};

/// The tool that walks the trail back. Its own calls leave no mark on it.
pub const UNDO_TOOL: &str = "undo";

/// Actions remembered. An older one is forgotten.
const DEPTH: usize = 16;

struct Action {
    tool: String,
    args: Value,
    reversal: Option<Reversal>,
}

/// Newest first.
#[derive(Clone, Default)]
pub struct Trail(Arc<Mutex<VecDeque<Action>>>);

impl Trail {
    /// Notes an action before it runs. If it is then refused, fails or is cancelled, it stays one
    /// with no way back, and "undo that" does not quietly reverse an older one.
    pub fn begin(&self, tool: &str) {
        if tool != UNDO_TOOL {
            self.push(tool);
        }
    }

    fn push(&self, tool: &str) {
        let mut actions = lock(&self.0);
        actions.push_front(Action {
            tool: tool.into(),
            args: Value::Null,
            reversal: None,
        });
        actions.truncate(DEPTH);
    }

    /// Gives the action that was begun last its way back.
    pub fn complete(&self, tool: &str, args: &Value, reversal: Reversal) {
        let mut actions = lock(&self.0);
        if let Some(action) = actions.front_mut().filter(|action| action.tool == tool) {
            action.args = args.clone();
            action.reversal = Some(reversal);
        }
    }

    /// The call that `undo` would reverse now, if any.
    pub fn next_to_undo(&self) -> Option<UndoneCall> {
        let actions = lock(&self.0);
        let newest = actions.front().filter(|action| action.reversal.is_some())?;
        Some(UndoneCall {
            tool: newest.tool.clone(),
            args: newest.args.clone(),
        })
    }

    /// Reverses the newest action.
    pub async fn undo(&self, replies: &Replies) -> Done {
        let reversal = self.take(replies)?;
        // If this fails or is cancelled, a second "undo" must not quietly reverse an older action.
        self.push("a failed undo");
        let output = reversal.await?;
        lock(&self.0).pop_front();
        Ok(output)
    }

    /// After an action with no way back, reversing an earlier one unannounced would be a surprise.
    fn take(&self, replies: &Replies) -> Result<Reversal, String> {
        let mut actions = lock(&self.0);
        let last = actions
            .pop_front()
            .ok_or_else(|| say!(replies, "undo-nothing"))?;
        last.reversal.ok_or_else(|| {
            while actions
                .pop_front_if(|action| action.reversal.is_none())
                .is_some()
            {}
            let tool = last.tool.replace('_', " ");
            match actions
                .front()
                .map(|earlier| earlier.tool.replace('_', " "))
            {
                Some(earlier) => say!(
                    replies,
                    "undo-impossible-offer",
                    tool = tool,
                    earlier = earlier
                ),
                None => say!(replies, "undo-impossible", tool = tool),
            }
        })
    }
}
