//! Removes the `<think>` block that some servers leave at the start of a reply.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub struct ThinkingFilter {
    /// The start of the reply, until it is known to be more than reasoning and white space.
    held: String,
    passing: bool,
}

impl ThinkingFilter {
    /// The part of `delta` that belongs to the reply.
    pub fn push(&mut self, delta: &str) -> String {
        if self.passing {
            return delta.to_owned();
        }
        self.held.push_str(delta);
        let start = self.held.trim_start();
        let reply = match start.strip_prefix(OPEN) {
            Some(reasoning) => reasoning.split_once(CLOSE).map_or("", |(_, after)| after.trim_start()),
            None if OPEN.starts_with(start) => "",
            None => start,
        };
        self.passing = !reply.is_empty();
        reply.to_owned()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reasoning_never_passes_however_it_is_split() {
        for (reply, expected) in
            [("\n<think>a < b</think>\n\nYes <think>", "Yes <think>"), ("<b>hi", "<b>hi"), ("<think>cut", "")]
        {
            let mut filter = super::ThinkingFilter::default();
            assert_eq!(reply.chars().map(|c| filter.push(&c.to_string())).collect::<String>(), expected);
        }
    }
}
